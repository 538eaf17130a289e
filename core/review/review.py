"""A review folder held open: its lock and log, and what is shown of them and of the analysis.

Steering the analysis of a review: its settings, what a re-run changed, and going back.

Opening a review, and setting what holds for its whole drive and is no step to undo.

A review that is open for editing. Each edit reaches the disk before anything shows it.
"""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ..events.definitions import Definitions
from ..events.events import Event
from ..events.listing import EventKey, EventRecord, ModelConfidence
from ..eyes.calibration import is_clearly_closed
from ..eyes.classifiers.interface import ImageClassifier
from ..eyes.states import EyeState, Interval, ModelStates
from ..signals.signals import Signals
from ..sleepiness.findings import Findings
from ..sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingRecord, RatingScale, resolve_ratings
from ..utils.errors import LidwatchError, wrap_os_error
from ..video.recording import Recording
from . import edits
from .changes import EventChange, compare_events
from .corrections import Edit, Note
from .log_replay import HistoryStep, LogReplay
from .model_store import ModelStore
from .prediction import Prediction
from .predictors import ORS_COLUMN, LoadedModel
from .settings import AnalysisSettings
from .state import ReviewState
from .storage.edit_format import encode_edit
from .storage.folder import (
    EditLock,
    claim_folder,
    find_superseded_reviews,
    locate_recording,
    relative_path,
)
from .storage.log import LogAction, LogEntry, ReviewLog, login_name
from .storage.results import load_backup, load_results, refuse_newer_results, restore_results
from .storage.trusted_hosts import trust_host_of
from .trim import fill_outside, trim_model, trim_scores, trim_verdicts


class HeldReview(ReviewState):
    """Every change goes through `_store`, and is shown only after that."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.reviewer = login_name()
        """The name that changes are logged under from now on."""
        self._log = ReviewLog(folder)
        with wrap_os_error(folder, "open the review"):
            about = self._log.recording_info()
        if about is None:
            raise LidwatchError(f"{folder}: not a review: there is no {self._log.path.name} in it")
        if not read_only:  # A reader is refused as it loads them.
            refuse_newer_results(folder)
        self._lock = EditLock(folder)
        self._in_hand: list[Callable[[], None]] = []
        self.read_only_reason = (
            "it was opened for reading only" if read_only else self._lock.acquire()
        )
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            times = self._log.times()
            self._ledger = ledger = LogReplay(self._log, len(times))
            self._corrections = ledger.corrections
            signals, model, damage = load_results(folder, times)
            self._whole_model, model = model, trim_model(model, ledger.trim_range)
            codes, verdicts = self._kept_corrections()
            super().__init__(
                folder,
                locate_recording(folder, about),
                about,
                signals,
                Findings(times, model, ModelConfidence(model), codes, verdicts, ledger.definitions),
                ledger.settings,
                ledger.revision,
                damage,
                kept=ledger.trim_range,
                driver_id=ledger.driver_id,
            )
            self._show_clock()
            self._adopt_earlier(load_backup(folder))
            self._show_ratings_and_notes()
            _ = self.events  # Worked out now, while the caller is still off the interface thread.
            for chosen in ledger.predictors.values():
                self._predict_with(LoadedModel.from_ref(chosen))
            self.check_predictors()
            on_failure.pop_all()

    def register_flush(self, finish: Callable[[], None]) -> None:
        """Have work in hand, such as a half-typed note, stored while it still can be."""
        self._in_hand.append(finish)

    def flush(self) -> None:
        for finish in self._in_hand:
            finish()

    def close(self) -> None:
        with suppress(LidwatchError):  # A full disk must not keep the review locked.
            self.flush()
        self._in_hand.clear()
        self.read_only_reason = self.read_only_reason or "it has been closed"
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        return self.read_only_reason is not None

    def require_editable(self, doing: str = "change the review") -> None:
        if self.read_only:
            raise LidwatchError(f"{self.folder}: cannot {doing}: {self.read_only_reason}")

    def history(self) -> list[LogEntry]:
        """Who changed what and when, oldest first."""
        return list(self._log.entries())

    @property
    def history_steps(self) -> Sequence[HistoryStep]:
        """The history in plain words, oldest first. It grows as the review is changed."""
        return self._ledger.steps

    @property
    def last_edit(self) -> Interval | None:
        """Where something was last edited, undone or redone."""
        return self._ledger.last_edit

    def show_results(
        self, signals: Signals, model: ModelStates, earlier: ModelStates | None = None
    ) -> None:
        """Show newer machine output under the same corrections. Nothing is written."""
        if not len(signals.times) == len(model.state) == len(self.times):
            raise LidwatchError(f"{self.folder}: the analysis is of a recording of another length")
        self._whole_model = model
        self._show_model()
        self.signals, self._damage = signals, ()
        self._adopt_earlier(earlier)

    def reload(self) -> None:
        """Adopt what an analysis or a re-run has stored."""
        signals, model, damage = load_results(self.folder, self.times)
        self.show_results(signals, model, load_backup(self.folder))
        self._damage = damage

    def _adopt_earlier(self, earlier: ModelStates | None) -> None:
        self._earlier = earlier if earlier and len(earlier.state) == len(self.times) else None

    def _store(self, action: LogAction, details: dict[str, Any], edit: Edit | None = None) -> None:
        self.require_editable()
        self._ledger.append(self.reviewer, action, details, edit)
        self.logged = self._ledger.revision

    def _predict_with(self, model: LoadedModel) -> None:
        by_column = {each.chosen.column: each for each in self._predictions}
        by_column[model.ref.column] = Prediction(model, self)
        self._predictions = tuple(by_column[column] for column in sorted(by_column))

    def _kept_corrections(self) -> tuple[NDArray[np.int8], dict[EventKey, EventRecord]]:
        made, kept = self._corrections, self._ledger.trim_range
        return fill_outside(made.codes, kept, 0), trim_verdicts(made.verdicts, kept)

    def _show_corrections(self) -> None:
        codes, verdicts = self._kept_corrections()
        self._findings = replace(self._findings, codes=codes, verdicts=verdicts)

    def _show_model(self) -> None:
        model = trim_model(self._whole_model, self.trim_range)
        self._findings = replace(self._findings, model=model, confidence=ModelConfidence(model))

    def _show_clock(self) -> None:
        read = (
            datetime.fromisoformat(self.recording_info.clock_start)
            if self.recording_info.clock_start
            else None
        )
        self.clock_start = self._ledger.clock_start or read

    def _show_ratings_and_notes(self) -> None:
        scores = trim_scores(self._corrections.scores.values(), self.trim_range)
        self.ratings = resolve_ratings(scores, self.times)
        self.notes = tuple(sorted(self._corrections.notes.values()))

    def _span(self, first: int, last: int) -> Interval:
        if not 0 <= first <= last < len(self.times):
            raise LidwatchError(
                f"{self.name}: frames {first} to {last} are not a range"
                f" within 0 to {len(self.times) - 1}"
            )
        return index(first), index(last)


class SteeredReview(HeldReview):
    def configure(self, settings: AnalysisSettings) -> None:
        """Kept with the review, for the next analysis or re-run to honour."""
        if settings != self.settings:
            if self.signals.table_measure:
                self._check_suits_a_table(settings)
            self._store(LogAction.CONFIGURE, settings.to_json())
            self.settings = settings

    def _check_suits_a_table(self, settings: AnalysisSettings) -> None:
        if settings.driver:
            raise LidwatchError(f"{self.name}: its signals are a table's, with no face to choose")
        reads_pictures = isinstance(ModelStore().classifier(settings.classifier), ImageClassifier)
        if reads_pictures and not self.has_video:
            raise LidwatchError(f"{self.name}: has no video, which {settings.classifier} needs")

    def mark_fully_open(self, first: int, last: int) -> None:
        span = self._span(first, last)
        if not self.signals.visible[first : last + 1].any():
            raise LidwatchError(f"{self.name}: no eye is visible there, so none can be measured")
        if is_clearly_closed(self.signals, span):
            raise LidwatchError(f"{self.name}: the eyes are shut there, so they are no measure")
        spans = tuple(sorted({*self.settings.fully_open, span}))
        self.configure(replace(self.settings, fully_open=spans))

    @property
    def notices(self) -> list[str]:
        if self._ledger.drivers_when_edited <= {self.settings.driver}:
            return super().notices
        warning = "Some corrections were made under another choice of driver. Check or undo them."
        return [warning, *super().notices]

    def rerun_changes(self) -> list[EventChange] | None:
        """Since before the last finished re-run, with today's corrections on both sides."""
        if not (self._earlier and self.signals.is_complete):
            return None
        earlier = trim_model(self._earlier, self.trim_range)
        before = replace(self._findings, model=earlier, confidence=ModelConfidence(earlier))
        return compare_events(before.events, self.events)

    @property
    def previous_settings(self) -> AnalysisSettings | None:
        """Those that going back returns to, if there is a way back."""
        return self._unapplied_over or (
            self._earlier and AnalysisSettings.from_provenance(self._earlier)
        )

    def revert_rerun(self) -> None:
        """Take back the last re-run, or settings that none has applied yet. Reload afterwards."""
        settings, unapplied = self.previous_settings, self._unapplied_over
        if settings is None:
            raise LidwatchError(f"{self.folder}: there is no re-run to go back on")
        self._store(LogAction.CONFIGURE, settings.to_json())
        self.settings = settings
        if not unapplied:
            restore_results(self.folder)
            self._earlier = None

    @property
    def _unapplied_over(self) -> AnalysisSettings | None:
        """The settings of the finished states on show, if others have been asked for since."""
        shown = AnalysisSettings.from_provenance(self.model)
        return shown if self.signals.is_complete and shown != self.settings else None


class OpenReview(SteeredReview):
    """Open it on any thread, then use it from one."""

    @classmethod
    def open(cls, folder: Path, read_only: bool = False) -> Self:
        """The recording need not be there. If the review cannot be edited, it opens read-only."""
        return cls(folder, read_only)

    @classmethod
    def for_recording(cls, recording: Recording, out: Path | None = None) -> Self:
        """Reopen the recording's review, or create one beside it or under `out`."""
        trust_host_of(recording.path.resolve())
        with ExitStack() as on_failure:
            review = on_failure.enter_context(cls.open(claim_folder(recording, out)))
            review.relink(recording)
            if recording.ratings and not (review.logged or review.read_only):
                review._take_ratings(recording)
            if not (review._ledger.driver_id_was_set or review.read_only):
                review.set_driver_id(recording.driver_id)
            review._remarks = tuple(
                f"Other footage used to have this name. Its review is kept in {folder.name}."
                for folder in find_superseded_reviews(recording, out)
            )
            on_failure.pop_all()
        return review

    def relink(self, recording: Recording) -> None:
        """Note where the recording is now. Other footage is refused."""
        self._check_footage(recording)
        if not (self.has_video or recording.path.exists()):
            return  # Such a review opens without its table, so nothing has been found.
        trust_host_of(recording.path.resolve())
        path = relative_path(recording.path, self.folder)
        if path != self.about.path and not self.read_only:
            self._store(LogAction.LOCATE, {"path": path})
        self.about, self.recording_path = replace(self.about, path=path), recording.path

    def trim(self, first: int = 0, last: int | None = None) -> None:
        """Let only these frames count; with none given, all. Kept, but not a step to undo."""
        first, last = kept = self._span(first, len(self.times) - 1 if last is None else last)
        if kept != self.kept:
            self._store(LogAction.TRIM, {"first": first, "last": last})
            self.kept = kept
            self._show_model()
            self._show_corrections()
            self._show_ratings_and_notes()

    def set_clock(self, start: datetime | None) -> None:
        """The clock time of frame 0. None goes back to what the recording says, if anything."""
        start = start and start.replace(tzinfo=None)
        if start and start.year == datetime.max.year:
            raise LidwatchError(f"{self.name}: {start} is too late a clock time")
        if start != (self.clock_start if start else self._ledger.clock_start):
            self._store(LogAction.CLOCK, {"start": start and start.isoformat()})
            self._show_clock()

    def set_driver_id(self, text: str) -> None:
        """Blank text removes it. Kept, but not a step to undo."""
        driver_id = " ".join(text.split())
        if driver_id != self.driver_id:
            self._store(LogAction.IDENTIFY, {"driver_id": driver_id})
            self.driver_id = driver_id

    def use_predictor(self, model: LoadedModel) -> None:
        """In place of any other of the same target. Kept, but not a step to undo."""
        if model.ref != self._ledger.predictors.get(model.ref.column):
            self._store(LogAction.PREDICT, {"model": model.ref.to_json(), "used": True})
        self._predict_with(model)

    def drop_predictor(self, column: str = ORS_COLUMN) -> None:
        """Without a model of ORS, the shipped estimate is back."""
        if dropped := self.prediction(column):
            self._store(LogAction.PREDICT, {"model": dropped.ref.to_json(), "used": False})
            self._predictions = tuple(each for each in self._predictions if each is not dropped)

    def set_definitions(self, definitions: Definitions) -> None:
        """Kept with the review, but not a step to undo."""
        if definitions != self.definitions:
            self._store(LogAction.DEFINE, asdict(definitions))
            self._findings = replace(self._findings, definitions=definitions)

    def _take_ratings(self, recording: Recording) -> None:
        scores = tuple(
            RatingRecord(RatingScale(s), a, b, value) for s, a, b, value in recording.ratings
        )
        edit = Edit("Take the ratings in the recording", scores=scores)
        self._store(LogAction.EDIT, encode_edit(edit), edit)
        self._show_ratings_and_notes()


class Review(OpenReview):
    """Edits return the frames that they changed."""

    def apply(self, make: Callable[[Findings], Edit]) -> Interval:
        """Make any edit, from the findings on show, as one step to undo."""
        edit = make(self._findings)
        if not edit.intervals:
            raise LidwatchError(f"{self.name}: there is nothing to change")
        for span in edit.intervals:
            self._span(*span)
        for scale, _, _, value in edit.scores:
            if value is not None and value not in LEVEL_DESCRIPTIONS[scale]:
                limits = f"{min(LEVEL_DESCRIPTIONS[scale])} to {max(LEVEL_DESCRIPTIONS[scale])}"
                raise LidwatchError(f"{self.name}: {scale} is a whole number from {limits}")
        return self._do(edit)

    def rate(self, scale: RatingScale, first: int, last: int, value: int | None) -> Interval:
        """None removes the rating that ends on the last frame."""
        score = RatingRecord(RatingScale(scale), *self._span(first, last), value)
        text = f"Remove {scale} rating" if value is None else f"Rate {scale} {value}"
        return self.apply(lambda _: Edit(text, scores=(score,)))

    def add_note(self, first: int, last: int, text: str) -> Interval:
        if not text.strip():
            raise LidwatchError(f"{self.name}: the note is empty")
        number = max(self._corrections.notes, default=0) + 1
        note = Note(*self._span(first, last), text, self.reviewer, number)
        return self._do(Edit("Add note", notes=(note,)))

    def edit_note(self, note: Note, text: str) -> Interval:
        """Blank text removes it."""
        note = note._replace(text=text if text.strip() else "", who=self.reviewer)
        verb = "Edit" if note.text else "Remove"
        return self.apply(lambda _: Edit(f"{verb} note", notes=(note,)))

    def set_eye_state(self, first: int, last: int, state: EyeState) -> Interval:
        state = EyeState(state)
        span = self._span(first, last)
        return self._do(edits.set_eye_state(self._findings, *span, state, f"Set {state.label}"))

    def add_blink(self, first: int, last: int) -> Interval:
        span = self._span(first, last)
        return self._do(edits.set_eye_state(self._findings, *span, EyeState.CLOSED, "Add blink"))

    def resize(self, event: Event, first: int, last: int) -> Interval:
        return self._do(edits.resize(self._findings, event, *self._span(first, last)))

    def confirm(self, events: Iterable[Event]) -> Interval:
        """Pin the events as they are. A rejected one comes back as it was."""
        return self._do(edits.confirm(self._findings, self._chosen(events)))

    def reject(self, events: Iterable[Event], reason: str = "") -> Interval:
        """Rejecting an event again changes its reason."""
        return self._do(edits.reject(self._findings, self._chosen(events), str(reason)))

    @property
    def undo_text(self) -> str | None:
        return edit.text if (edit := self._corrections.next_undo) else None

    @property
    def redo_text(self) -> str | None:
        return edit.text if (edit := self._corrections.next_redo) else None

    def undo(self) -> Interval | None:
        return self._step(LogAction.UNDO, self._corrections.next_undo)

    def redo(self) -> Interval | None:
        return self._step(LogAction.REDO, self._corrections.next_redo)

    def _do(self, edit: Edit) -> Interval:
        first, last = edit.extent
        if (edit.changes_frames or edit.scores) and (last < self.kept[0] or first > self.kept[1]):
            raise LidwatchError(f"{self.name}: that part of the drive is trimmed; restore it first")
        self._store(LogAction.EDIT, encode_edit(edit), edit)
        return self._show(edit)

    def _step(self, action: LogAction, edit: Edit | None) -> Interval | None:
        if edit is None:
            return None
        self._store(action, {"text": edit.text})
        return self._show(edit)

    def _show(self, edit: Edit) -> Interval:
        if edit.changes_frames:
            self._show_corrections()
        if edit.scores or edit.notes:
            self._show_ratings_and_notes()
        return edit.extent

    def _chosen(self, events: Iterable[Event]) -> list[Event]:
        chosen = list(events)
        if not chosen:
            raise LidwatchError(f"{self.name}: no event is chosen")
        for event in chosen:
            self._span(event.start_frame, event.end_frame)
            if not self.signals.is_complete and event.end_frame + 1 == self.signals.analysed:
                raise LidwatchError(
                    f"{self.name}: the analysis has not reached the end of this {event.kind.label}"
                )
        return chosen
