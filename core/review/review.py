"""Open a review folder and change it. Each change is written to the log before it is shown."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, Self

from ..attachments import AttachmentChange
from ..events import Definitions, Event
from ..eyes import EyeState, ModelStates, is_clearly_closed
from ..eyes.classifiers import ImageClassifier
from ..signals import Interval, Intervals, Signals
from ..sleepiness import (
    LEVEL_DESCRIPTIONS,
    Findings,
    Rating,
    RatingRecord,
    RatingScale,
    resolve_ratings,
)
from ..utils import LidwatchError, wrap_os_error
from ..video import Recording
from . import edits
from .blind import find_blind_folder, name_rater
from .changes import EventChanges, RerunSummary, summarise_rerun
from .corrections import Edit, Note
from .log_replay import MEASURED_AGAIN, HistoryStep, LogReplay
from .model_store import ModelStore
from .predictors import ORS_COLUMN, LoadedModel
from .records import (
    RATING_INTERVAL_RANGE_S,
    AttachmentStep,
    Clock,
    Conclusion,
    RatingInterval,
    Record,
    RecordKey,
)
from .settings import AnalysisSettings
from .state import ReviewState
from .state_builder import StateBuilder
from .storage.edit_format import encode_edit
from .storage.folder import EditLock, claim_folder, find_superseded_reviews, relative_path
from .storage.log import LOG_FILE, LogAction, LogEntry, ReviewLog
from .storage.results import AnalysisResults, refuse_newer_results, restore_results
from .storage.reviewer import reviewer_name
from .storage.staging import set_aside_new_signals, swap_in_staged
from .storage.trusted_hosts import trust_host_of
from .tags import find_tag
from .trim import fill_outside

NO_ANALYSIS_WHEN_BLIND = "the analysis is fixed while labelling blind; open the main review"


class Review:
    """An open review: its current `state`, its log, and the lock that admits one editor.

    Read everything from `state`, which each change replaces. Frames count from 0, and a range
    includes its last frame. Edits can be undone, and return the range that they changed. Settings,
    the trim, the driver id and the choice of models are logged but cannot be undone.

    Open a review on any thread, then use it from one. Close it to release the lock.
    """

    def __init__(self, folder: Path, read_only: bool) -> None:
        """Use `open` or `for_recording`."""
        blind_folder = find_blind_folder(folder)
        blind = blind_folder is not None
        self.folder = folder = blind_folder or folder
        self.reviewer = (name_rater(folder) if blind else "") or reviewer_name()
        """The name that changes are logged under from now on."""
        self._log, self._lock = ReviewLog(folder), EditLock(folder)
        self._flushes: list[Callable[[], None]] = []
        with wrap_os_error(folder, "open the review"):
            info = self._log.recording_info()
        if info is None:
            raise LidwatchError(f"{folder}: not a review: there is no {LOG_FILE} in it")
        if not read_only:  # Before the lock file is written. A reader is refused on loading.
            refuse_newer_results(folder.parent if blind else folder)
        self.read_only_reason = (
            "it was opened for reading only" if read_only else self._lock.acquire()
        )
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            times = self._log.times()
            self._replay = LogReplay(self._log, len(times))
            self._builder = StateBuilder(folder, info, times, self._replay, blind)
            # Both can be slow, and the caller is still off the interface thread.
            _ = self.state.events
            self.state.check_predictors()
            on_failure.pop_all()

    @property
    def state(self) -> ReviewState:
        """The review as it is now. The value is immutable, so it can go to another thread."""
        return self._builder.state

    # Opening and closing

    @classmethod
    def open(cls, folder: Path, read_only: bool = False) -> Self:
        """Open a review folder, whether or not its recording is there.

        A review that cannot be edited opens read-only, with `read_only_reason` set.
        The folder of a second reviewer or a rater opens blind.
        """
        return cls(folder, read_only)

    @classmethod
    def for_recording(cls, recording: Recording, out: Path | None = None) -> Self:
        """Open the recording's review, or create one beside it or under `out`."""
        trust_host_of(recording.path.resolve())
        with ExitStack() as on_failure:
            review = on_failure.enter_context(cls.open(claim_folder(recording, out)))
            review.relink(recording)
            if not review.read_only:
                review._import_metadata(recording)
            superseded = tuple(find_superseded_reviews(recording, out))
            review._builder.refresh(superseded_reviews=superseded)
            on_failure.pop_all()
        return review

    def relink(self, recording: Recording) -> None:
        """Record where the recording is now. Other footage is refused."""
        self.state.check_footage(recording)
        if not (self.state.has_video or recording.path.exists()):
            return  # A table's review opens without the table, so nothing has been found.
        trust_host_of(recording.path.resolve())
        info, path = self.state.recording_info, relative_path(recording.path, self.folder)
        if path != info.path and not self.read_only:
            self._append(LogAction.LOCATE, {"path": path})
        self._builder.refresh(
            name=recording.path.name,
            recording_path=recording.path,
            recording_info=replace(info, path=path),
        )

    def register_flush(self, flush: Callable[[], None]) -> None:
        """Register a callback that stores unsaved input, such as a half-typed note."""
        self._flushes.append(flush)

    def flush(self) -> None:
        """Run the callbacks given to `register_flush`."""
        for flush in self._flushes:
            flush()

    def close(self) -> None:
        """Store unsaved input and release the lock. `state` stays readable."""
        with suppress(LidwatchError):  # A full disk must not keep the review locked.
            self.flush()
        self._flushes.clear()
        self.read_only_reason = self.read_only_reason or "it has been closed"
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        return self.read_only_reason is not None

    def require_editable(self, action: str = "change the review") -> None:
        """Raise `LidwatchError` if the review is read-only. `action` follows "cannot"."""
        if self.read_only:
            raise LidwatchError(f"{self.folder}: cannot {action}: {self.read_only_reason}")

    # Edits

    def apply(self, make_edit: Callable[[Findings], Edit]) -> Interval:
        """Make any edit, computed from the current findings, as one undo step."""
        edit = make_edit(self.state.findings)
        if edit.is_empty:
            raise self._error("there is nothing to change")
        for interval in edit.intervals:
            self._checked_range(*interval)
        for scale, _, _, value in edit.ratings:
            levels = LEVEL_DESCRIPTIONS[scale]
            if value is not None and value not in levels:
                raise self._error(f"{scale} is a whole number from {min(levels)} to {max(levels)}")
        return self._commit(edit)

    def store(self, text: str, *records: Record, remove: Iterable[RecordKey] = ()) -> None:
        """Store and remove records as one undo step, named `text`."""
        self.apply(lambda _: Edit(text, records=records, removed=tuple(remove)))

    def set_eye_state(self, first: int, last: int, state: EyeState) -> Interval:
        """Label a range of frames with one eye state."""
        state = EyeState(state)
        return self._label(first, last, state, f"Set {state.label}")

    def add_blink(self, first: int, last: int) -> Interval:
        """Label a range of frames as closed."""
        return self._label(first, last, EyeState.CLOSED, "Add blink")

    def label_rest_open(self, first: int, last: int) -> Interval:
        """Label as open every frame in the range that has no label yet."""
        first, last = self._checked_range(first, last)
        unlabelled = fill_outside(~self.state.labelled, self.state.trim_range, False)
        edit = edits.set_open(fill_outside(unlabelled, (first, last), False), "Set the rest open")
        if not edit.labels:
            raise self._error(f"frames {first} to {last} all have a label already")
        return self._commit(edit)

    def resize(self, event: Event, first: int, last: int) -> Interval:
        """Move an event's edges to these frames."""
        first, last = self._checked_range(first, last)
        return self._commit(edits.resize(self.state.findings, event, first, last))

    def confirm(self, events: Iterable[Event]) -> Interval:
        """Confirm events, so that no re-run changes them.

        A rejected event is restored, and a possible microsleep becomes a microsleep.
        """
        return self._commit(edits.confirm(self.state.findings, self.check_events(events)))

    def reject(self, events: Iterable[Event], reason: str = "") -> Interval:
        """Reject events. Rejecting one again changes its reason."""
        checked, visible = self.check_events(events), self.state.signals.visible
        return self._commit(edits.reject(self.state.findings, checked, str(reason), visible))

    def rate(self, scale: RatingScale, first: int, last: int, value: int | None) -> Interval:
        """Rate the driver's sleepiness over a range. None removes the rating ending on `last`.

        An ORS covers exactly the range. A KSS is given at `last`, so it yields to any before it.
        """
        rating = RatingRecord(RatingScale(scale), *self._checked_range(first, last), value)
        text = f"Remove {scale} rating" if value is None else f"Rate {scale} {value}"
        self._refuse_trimmed(first, last)
        if rating.scale is RatingScale.ORS and value is not None:
            old, new = self.untrimmed_ratings, [(rating.first, rating.last, value)]
            self.apply(lambda _: edits.rate_ors(old, new, text))
        else:
            self.apply(lambda _: Edit(text, ratings=(rating,)))
        return rating.first, rating.last

    @property
    def untrimmed_ratings(self) -> tuple[Rating, ...]:
        """The ratings in force, with those that the trim hides from `state`."""
        return resolve_ratings(self._replay.corrections.ratings.values(), self.state.times)

    def add_note(self, first: int, last: int, text: str) -> Interval:
        if not text.strip():
            raise self._error("the note is empty; type some text")
        number = max(self._replay.corrections.notes, default=0) + 1
        note = Note(*self._checked_range(first, last), text, self.reviewer, number)
        return self._commit(Edit("Add note", notes=(note,)))

    def edit_note(self, note: Note, text: str) -> Interval:
        """Replace a note's text. Blank text removes the note."""
        note = note._replace(text=text if text.strip() else "", who=self.reviewer)
        return self.apply(
            lambda _: Edit("Edit note" if note.text else "Remove note", notes=(note,))
        )

    def add_tag(self, name: str, first: int, last: int) -> Interval:
        """Mark a range of frames with one of the study's tags."""
        if not (tag := find_tag(self.state.tags, name)):
            known = ", ".join(each.name for each in self.state.tags)
            remedy = f"choose from {known}" if known else "define it first"
            raise self._error(self.state.tags_error or f"there is no tag named {name}; {remedy}")
        first, last = self._checked_range(first, last)
        start, end = self.state.trim_range
        if first <= end and start <= last:  # The trim would hide a mark that crosses it.
            first, last = max(first, start), min(last, end)
        return self._commit(edits.add_tag(self.state.findings, tag.kind, first, last))

    def remove_tags(self, events: Iterable[Event]) -> Interval:
        """Take marks of tags away. Unlike rejected ones, they are no longer listed."""
        keys = tuple(edits.event_key(event) for event in events if event.kind.is_tag)
        name = f"the tag {keys[0][0].label}" if len(keys) == 1 else f"{len(keys)} tags"
        return self.apply(lambda _: Edit(f"Remove {name}", withdrawn=keys))

    def reload_tags(self) -> None:
        """Show the study's tags as they are defined now."""
        self._builder.reload_tags()

    def change_attachments(self, change: AttachmentChange) -> None:
        """Add, realign or remove an attachment, or change the rules on warnings and speed."""
        self._refuse_if_blind("the attachments are the first review's, so change them there")
        self.store(change.text, AttachmentStep(self.state.revision + 1, change))

    def set_conclusion(self, text: str) -> None:
        """Store what the analyst concludes about the drive. Blank text removes it."""
        old, text = self.state.conclusion, text.strip()
        if text and text != (old and old.text):
            self.store("Write the conclusion", Conclusion(text, self.reviewer))
        elif old and not text:
            self.store("Remove the conclusion", remove=[old.key])

    def set_rating_interval(self, seconds: float) -> None:
        """Set the length of the periods in which everyone rates ORS."""
        self._refuse_if_blind("the rating interval is the first review's, so change it there")
        shortest, longest = RATING_INTERVAL_RANGE_S
        if not shortest <= seconds <= longest:
            raise self._error(f"the rating interval must be from {shortest} to {longest} seconds")
        if seconds != self.state.rating_interval_s:
            self.store(f"Rate every {seconds:g} s", RatingInterval(float(seconds)))

    def set_clock(self, start: datetime | None) -> None:
        """Confirm this as the date and time of frame 0. None restores the recording's own."""
        self._refuse_if_blind("the clock is the first review's, so change it there")
        start = start and start.replace(tzinfo=None)
        if start and start.year == datetime.max.year:
            raise self._error(f"{start} is too late a clock time; check the year")
        if start != self.state.confirmed_clock_start:
            verb = "Confirm" if start == self.state.clock_start else "Start"
            text = f"{verb} the clock at {start}" if start else "Clear the clock time"
            self.store(text, Clock(start))

    # Undo and history

    @property
    def undo_text(self) -> str | None:
        """The name of the edit that `undo` would take back."""
        return edit.text if (edit := self._replay.corrections.next_undo) else None

    @property
    def redo_text(self) -> str | None:
        """The name of the edit that `redo` would make again."""
        return edit.text if (edit := self._replay.corrections.next_redo) else None

    def undo(self) -> Interval | None:
        """Take back the last edit, if there is one. Return its frames, if it has any."""
        return self._undo_or_redo(LogAction.UNDO, self._replay.corrections.next_undo)

    def redo(self) -> Interval | None:
        """Make the last undone edit again, if there is one. Return its frames, if it has any."""
        return self._undo_or_redo(LogAction.REDO, self._replay.corrections.next_redo)

    def history(self) -> list[LogEntry]:
        """Read the whole log from disk, oldest entry first."""
        return list(self._log.entries())

    @property
    def history_steps(self) -> Sequence[HistoryStep]:
        """The log in plain words, oldest first. The sequence grows with each change."""
        return self._replay.steps

    @property
    def last_edit(self) -> Interval | None:
        """The frames that were last edited, undone or redone."""
        return self._replay.last_edit

    # Settings of the whole drive

    def trim(self, first: int = 0, last: int | None = None) -> None:
        """Count only these frames. With no arguments, restore the whole drive."""
        self._refuse_if_blind("the trim is the first review's, so change it there")
        last = len(self.state.times) - 1 if last is None else last
        first, last = self._checked_range(first, last)
        if (first, last) != self.state.trim_range:
            self._append(LogAction.TRIM, {"first": first, "last": last})

    def set_driver_id(self, text: str) -> None:
        """Record who was driving. Blank text removes the id."""
        driver_id = " ".join(text.split())
        if driver_id != self.state.driver_id:
            self._append(LogAction.IDENTIFY, {"driver_id": driver_id})

    def set_definitions(self, definitions: Definitions) -> None:
        """Change what counts as a microsleep and as PERCLOS."""
        if definitions != self.state.definitions:
            self._append(LogAction.DEFINE, asdict(definitions))

    def use_predictor(self, model: LoadedModel) -> None:
        """Predict with a trained model, in place of any other of the same target."""
        self._refuse_if_blind("no model can be used while labelling blind; open the main review")
        if model.ref != self._replay.predictors.get(model.ref.column):
            self._append(LogAction.PREDICT, {"model": model.ref.to_json(), "used": True})
        self._builder.add_prediction(model)

    def drop_predictor(self, column: str = ORS_COLUMN) -> None:
        """Stop using the model of an export column. ORS goes back to the built-in estimate."""
        if dropped := self.state.prediction(column):
            self._append(LogAction.PREDICT, {"model": dropped.ref.to_json(), "used": False})
            others = (each for each in self.state.predictions if each.ref.column != column)
            self._builder.refresh(predictions=tuple(others))

    # The analysis

    def configure(self, settings: AnalysisSettings) -> None:
        """Store the settings that the next analysis or re-run is to use."""
        self._refuse_if_blind(NO_ANALYSIS_WHEN_BLIND)
        if settings != self.state.settings:
            if self.state.signals.table_measure:
                self._check_table_settings(settings)
            self._append(LogAction.CONFIGURE, settings.to_json())

    def mark_fully_open(self, first: int, last: int) -> None:
        """Add frames in which the eyes are fully open, to calibrate the next re-run on."""
        self._refuse_if_blind(NO_ANALYSIS_WHEN_BLIND)
        signals, settings = self.state.signals, self.state.settings
        interval = self._checked_range(first, last)
        if not signals.visible[first : last + 1].any():
            raise self._error(
                "no eye is visible in this range; select frames with the eyes in view"
            )
        if is_clearly_closed(signals, interval):
            raise self._error(
                "the eyes are closed in this range; select frames where they are fully open"
            )
        intervals = tuple(sorted({*settings.fully_open, interval}))
        self.configure(replace(settings, fully_open=intervals))

    def adopt_measurements(self, settings: AnalysisSettings) -> None:
        """Use the results that `measure_again` made with these settings. Then call `reload`."""
        self._refuse_if_blind(NO_ANALYSIS_WHEN_BLIND)
        self.require_editable()
        swap_in_staged(self.folder)
        self._append(LogAction.CONFIGURE, settings.to_json() | {MEASURED_AGAIN: True})

    def reload(self) -> None:
        """Show what an analysis or a re-run has stored."""
        self._builder.reload()

    def show_results(
        self, signals: Signals, model: ModelStates, earlier: ModelStates | None = None
    ) -> None:
        """Show newer results under the same corrections, without writing anything.

        `earlier` holds the eye states from before the last re-run.
        """
        self._builder.set_results(AnalysisResults(signals, model, earlier))

    def rerun_changes(self) -> EventChanges | None:
        """List the events that the last finished re-run changed, or None if there was none.

        The current corrections apply to both sides of the comparison.
        """
        before = self.state_before_rerun
        return before and EventChanges(before.events, self.state.events)

    def rerun_summary(self) -> RerunSummary | None:
        """Say what the last finished re-run changed in the figures, or None if there was none."""
        before = self.state_before_rerun
        return before and summarise_rerun(before, self.state)

    @property
    def state_before_rerun(self) -> ReviewState | None:
        """The current corrections over the eye states from before the last finished re-run."""
        earlier = self._builder.earlier_model
        if not (earlier and self.state.signals.is_complete):
            return None
        return replace(self.state, findings=self._builder.findings_with(earlier), predictions=())

    @property
    def previous_settings(self) -> AnalysisSettings | None:
        """The settings that `revert_rerun` would restore, if there is anything to revert."""
        earlier = self._builder.earlier_model
        return self._outdated_settings or (earlier and AnalysisSettings.from_provenance(earlier))

    def revert_rerun(self) -> None:
        """Take back the last re-run, or settings that no re-run has applied. Then call `reload`."""
        settings, applied = self.previous_settings, self._outdated_settings is None
        if settings is None:
            raise LidwatchError(f"{self.folder}: there is no re-run to go back on")
        self._append(LogAction.CONFIGURE, settings.to_json())
        if applied:
            set_aside_new_signals(self.folder)
            restore_results(self.folder)
            self._builder.drop_earlier_model()

    @property
    def _outdated_settings(self) -> AnalysisSettings | None:
        """The settings behind the finished eye states, if others have been chosen since."""
        state = self.state
        used = AnalysisSettings.from_provenance(state.model)
        return used if state.signals.is_complete and used != state.settings else None

    # Writing to the log

    def _append(self, action: LogAction, details: dict[str, Any], edit: Edit | None = None) -> None:
        """Write an entry to the log, and only then show its effect. All changes come here."""
        self.require_editable()
        self._replay.append(self.reviewer, action, details, edit)
        self._builder.refresh(edit)

    def _commit(self, edit: Edit) -> Interval:
        first, last = edit.extent or self.state.trim_range
        if edit.changes_frames or edit.ratings:
            self._refuse_trimmed(first, last)
        if edit.changes_frames and Intervals.from_pairs([(first, last)]).within(
            self.state.left_out
        ):
            raise self._error("that time is left out for its low speed; lower the limit first")
        self._append(LogAction.EDIT, encode_edit(edit), edit)
        return first, last

    def _undo_or_redo(self, action: LogAction, edit: Edit | None) -> Interval | None:
        if edit is None:
            return None
        self._append(action, {"text": edit.text}, edit)
        return edit.extent

    def _label(self, first: int, last: int, state: EyeState, text: str) -> Interval:
        first, last = self._checked_range(first, last)
        return self._commit(edits.set_eye_state(self.state.findings, first, last, state, text))

    def _import_metadata(self, recording: Recording) -> None:
        """Take the ratings and driver id in a recording, unless the review has its own."""
        if recording.ratings and not self.state.revision:
            ratings = tuple(
                RatingRecord(RatingScale(scale), first, last, value)
                for scale, first, last, value in recording.ratings
            )
            self._commit(Edit("Take the ratings in the recording", ratings=ratings))
        if not self._replay.driver_id_was_set:
            self.set_driver_id(recording.driver_id)

    # Checks

    def _checked_range(self, first: int, last: int) -> Interval:
        frames = len(self.state.times)
        if not 0 <= first <= last < frames:
            raise self._error(f"frames {first} to {last} are not a range within 0 to {frames - 1}")
        return index(first), index(last)

    def check_events(self, events: Iterable[Event]) -> list[Event]:
        """Return the events as a list. Raise `LidwatchError` if they cannot take a verdict yet."""
        checked, signals = list(events), self.state.signals
        if not checked:
            raise self._error("no event is chosen; select one first")
        for event in checked:
            self._checked_range(event.start_frame, event.end_frame)
            around = signals.is_measured[max(event.start_frame - 1, 0) : event.end_frame + 2]
            if around.any() and not around.all():
                end = "start" if around[-1] else "end"
                raise self._error(
                    f"the analysis has not reached the {end} of this {event.kind.label};"
                    " wait for it"
                )
        return checked

    def _check_table_settings(self, settings: AnalysisSettings) -> None:
        """Refuse settings that signals from a table cannot honour."""
        if settings.driver:
            raise self._error("its signals come from a table, so there is no face to choose")
        classifier = ModelStore().classifier(settings.classifier)
        if isinstance(classifier, ImageClassifier) and not self.state.has_video:
            raise self._error(
                f"has no video, which {settings.classifier} needs; choose another classifier"
            )

    def _refuse_trimmed(self, first: int, last: int) -> None:
        if last < self.state.trim_range[0] or first > self.state.trim_range[1]:
            raise self._error("that part of the drive is trimmed; restore it first")

    def _refuse_if_blind(self, cause: str) -> None:
        if self.state.blind:
            raise self._error(cause)

    def _error(self, cause: str) -> LidwatchError:
        return LidwatchError(f"{self.state.name}: {cause}")
