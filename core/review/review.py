"""A review that is open for editing. Each edit reaches the disk before anything shows it."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, suppress
from dataclasses import asdict, replace
from operator import index
from pathlib import Path
from typing import Any, Self

from ..errors import LidwatchError, explained
from ..events.definitions import Definitions
from ..events.events import Event
from ..events.listing import Confidence
from ..eyes.calibration import plainly_shut
from ..eyes.states import EyeState, ModelStates, Span
from ..signals.signals import Signals
from ..video.recording import Recording
from . import edits
from .changes import Change, compare
from .corrections import Edit
from .earlier import bring_back, load_earlier
from .findings import Findings
from .folder import claim_folder, recording_of, relative_path, superseded
from .history import encode
from .ledger import Ledger, Step
from .lock import EditLock
from .log import Action, Log, LogEntry, login_name
from .notes import Note
from .ratings import WORDING, Scale, Score, in_force
from .results import load_results
from .settings import Settings
from .snapshot import Snapshot


class Review(Snapshot):
    """Open it on any thread, then use it from one. Edits return the frames that they changed."""

    def __init__(self, folder: Path, read_only: bool) -> None:
        self.reviewer = login_name()
        """The name that changes are logged under from now on."""
        self._log = Log(folder)
        with explained(folder, "open the review"):
            about = self._log.about()
        if about is None:
            raise LidwatchError(f"{folder}: not a review: there is no {self._log.path.name} in it")
        self._lock = EditLock(folder)
        self._closing = ExitStack()
        self.read_only_reason = "it was opened for reading only" if read_only else self._lock.take()
        with ExitStack() as on_failure:
            on_failure.callback(self.close)
            times = self._log.times()
            self._ledger = ledger = Ledger(self._log, len(times))
            self._corrections = ledger.corrections
            signals, model, damage = load_results(folder, times)
            codes, verdicts = self._corrections.codes.copy(), self._corrections.verdicts.copy()
            super().__init__(
                folder,
                recording_of(folder, about),
                about,
                signals,
                Findings(times, model, Confidence(model), codes, verdicts, ledger.definitions),
                ledger.settings,
                ledger.logged,
                damage,
            )
            self._adopt_earlier(load_earlier(folder))
            self._show_ratings_and_notes()
            _ = self.events  # Worked out now, while the caller is still off the interface thread.
            on_failure.pop_all()

    @classmethod
    def open(cls, folder: Path, read_only: bool = False) -> Self:
        """The recording need not be there. If the review cannot be edited, it opens read-only."""
        return cls(folder, read_only)

    @classmethod
    def for_recording(cls, recording: Recording, out: Path | None = None) -> Self:
        """Reopen the recording's review, or create one beside it or under `out`."""
        with ExitStack() as on_failure:
            review = on_failure.enter_context(cls.open(claim_folder(recording, out)))
            review.relink(recording)
            review._remarks = tuple(
                f"Other footage used to have this name. Its review is kept in {folder.name}."
                for folder in superseded(recording, out)
            )
            on_failure.pop_all()
        return review

    def before_closing(self, finish: Callable[[], None]) -> None:
        """Have work in hand, such as a half-typed note, stored while it still can be."""
        self._closing.callback(finish)

    def close(self) -> None:
        with suppress(LidwatchError):  # A full disk must not keep the review locked.
            self._closing.close()
        self.read_only_reason = self.read_only_reason or "it has been closed"
        self._lock.release()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def read_only(self) -> bool:
        return self.read_only_reason is not None

    def history(self) -> list[LogEntry]:
        """Who changed what and when, oldest first."""
        return self._log.entries()

    @property
    def steps(self) -> Sequence[Step]:
        """The history in plain words, oldest first. It grows as the review is changed."""
        return self._ledger.steps

    @property
    def last_edit(self) -> Span | None:
        """Where something was last edited, undone or redone."""
        return self._ledger.last_edit

    def adopt(
        self, signals: Signals, model: ModelStates, earlier: ModelStates | None = None
    ) -> None:
        """Show newer machine output under the same corrections. Nothing is written."""
        if not len(signals.times) == len(model.state) == len(self.times):
            raise LidwatchError(f"{self.folder}: the analysis is of a recording of another length")
        self._findings = replace(self._findings, model=model, confidence=Confidence(model))
        self.signals, self._damage = signals, ()
        self._adopt_earlier(earlier)

    def reload(self) -> None:
        """Adopt what an analysis or a re-run has stored."""
        signals, model, damage = load_results(self.folder, self.times)
        self.adopt(signals, model, load_earlier(self.folder))
        self._damage = damage

    def relink(self, recording: Recording) -> None:
        """Note where the recording is now. Other footage is refused."""
        self._check_footage(recording)
        path = relative_path(recording.path, self.folder)
        if path != self.about.path and not self.read_only:
            self._store(Action.LOCATE, {"path": path})
        self.about, self.recording_path = replace(self.about, path=path), recording.path

    def set_definitions(self, definitions: Definitions) -> None:
        """Kept with the review, but not a step to undo."""
        if definitions != self.definitions:
            self._store(Action.DEFINE, asdict(definitions))
            self._findings = replace(self._findings, definitions=definitions)

    def configure(self, settings: Settings) -> None:
        """Kept with the review, for the next analysis or re-run to honour."""
        if settings != self.settings:
            self._store(Action.CONFIGURE, settings.to_json())
            self.settings = settings

    def mark_fully_open(self, first: int, last: int) -> None:
        span = self._span(first, last)
        if not self.signals.visible[first : last + 1].any():
            raise LidwatchError(f"{self.name}: no eye is visible there, so none can be measured")
        if plainly_shut(self.signals, span):
            raise LidwatchError(f"{self.name}: the eyes are shut there, so they are no measure")
        spans = tuple(sorted({*self.settings.fully_open, span}))
        self.configure(replace(self.settings, fully_open=spans))

    @property
    def notices(self) -> list[str]:
        if self._ledger.drivers_at_edits <= {self.settings.driver} or not self.corrected.any():
            return super().notices
        warning = "Some corrections were made under another choice of driver. Check or undo them."
        return [warning, *super().notices]

    def changes(self) -> list[Change] | None:
        """Since before the last finished re-run, with today's corrections on both sides."""
        if not (self._earlier and self.signals.complete):
            return None
        before = replace(self._findings, model=self._earlier, confidence=Confidence(self._earlier))
        return compare(before.events, self.events)

    @property
    def settings_before(self) -> Settings | None:
        """Those that going back returns to, if there is a way back."""
        return self._unapplied_over or (self._earlier and Settings.behind(self._earlier))

    def go_back(self) -> None:
        """Take back the last re-run, or settings that none has applied yet. Reload afterwards."""
        settings, unapplied = self.settings_before, self._unapplied_over
        if settings is None:
            raise LidwatchError(f"{self.folder}: there is no re-run to go back on")
        self._store(Action.CONFIGURE, settings.to_json())
        self.settings = settings
        if not unapplied:
            bring_back(self.folder)
            self._earlier = None

    def apply(self, make: Callable[[Findings], Edit]) -> Span:
        """Make any edit, from the findings on show, as one step to undo."""
        edit = make(self._findings)
        if not edit.spans:
            raise LidwatchError(f"{self.name}: there is nothing to change")
        for span in edit.spans:
            self._span(*span)
        for scale, _, _, value in edit.scores:
            if value is not None and value not in WORDING[scale]:
                limits = f"{min(WORDING[scale])} to {max(WORDING[scale])}"
                raise LidwatchError(f"{self.name}: {scale} is a whole number from {limits}")
        return self._do(edit)

    def rate(self, scale: Scale, first: int, last: int, value: int | None) -> Span:
        """None removes the rating that ends on the last frame."""
        score = Score(Scale(scale), *self._span(first, last), value)
        text = f"Remove {scale} rating" if value is None else f"Rate {scale} {value}"
        return self.apply(lambda _: Edit(text, scores=(score,)))

    def add_note(self, first: int, last: int, text: str) -> Span:
        if not text.strip():
            raise LidwatchError(f"{self.name}: the note is empty")
        number = max(self._corrections.notes, default=0) + 1
        note = Note(*self._span(first, last), text, self.reviewer, number)
        return self._do(Edit("Add note", notes=(note,)))

    def rewrite_note(self, note: Note, text: str) -> Span:
        """Blank text removes it."""
        note = note._replace(text=text if text.strip() else "", who=self.reviewer)
        verb = "Edit" if note.text else "Remove"
        return self.apply(lambda _: Edit(f"{verb} note", notes=(note,)))

    def set_state(self, first: int, last: int, state: EyeState) -> Span:
        state = EyeState(state)
        span = self._span(first, last)
        return self._do(edits.set_state(self._findings, *span, state, f"Set {state.label}"))

    def add_blink(self, first: int, last: int) -> Span:
        span = self._span(first, last)
        return self._do(edits.set_state(self._findings, *span, EyeState.CLOSED, "Add blink"))

    def resize(self, event: Event, first: int, last: int) -> Span:
        return self._do(edits.resize(self._findings, event, *self._span(first, last)))

    def confirm(self, events: Iterable[Event]) -> Span:
        """Pin the events as they are. A rejected one comes back as it was."""
        return self._do(edits.confirm(self._findings, self._chosen(events)))

    def reject(self, events: Iterable[Event], reason: str = "") -> Span:
        """Rejecting an event again changes its reason."""
        return self._do(edits.reject(self._findings, self._chosen(events), str(reason)))

    @property
    def undo_text(self) -> str | None:
        return edit.text if (edit := self._corrections.next_undo) else None

    @property
    def redo_text(self) -> str | None:
        return edit.text if (edit := self._corrections.next_redo) else None

    def undo(self) -> Span | None:
        return self._step(Action.UNDO, self._corrections.next_undo)

    def redo(self) -> Span | None:
        return self._step(Action.REDO, self._corrections.next_redo)

    @property
    def _unapplied_over(self) -> Settings | None:
        """The settings of the finished states on show, if others have been asked for since."""
        shown = Settings.behind(self.model)
        return shown if self.signals.complete and shown != self.settings else None

    def _adopt_earlier(self, earlier: ModelStates | None) -> None:
        self._earlier = earlier if earlier and len(earlier.state) == len(self.times) else None

    def _do(self, edit: Edit) -> Span:
        self._store(Action.EDIT, encode(edit), edit)
        return self._show(edit)

    def _step(self, action: Action, edit: Edit | None) -> Span | None:
        if edit is None:
            return None
        self._store(action, {"text": edit.text})
        return self._show(edit)

    def _store(self, action: Action, details: dict[str, Any], edit: Edit | None = None) -> None:
        if self.read_only:
            raise LidwatchError(f"{self.folder}: cannot change the review: {self.read_only_reason}")
        self._ledger.enter(self.reviewer, action, details, edit)
        self.logged = self._ledger.logged

    def _show(self, edit: Edit) -> Span:
        if edit.of_frames:
            codes, verdicts = self._corrections.codes.copy(), self._corrections.verdicts.copy()
            self._findings = replace(self._findings, codes=codes, verdicts=verdicts)
        if edit.scores or edit.notes:
            self._show_ratings_and_notes()
        return edit.span

    def _show_ratings_and_notes(self) -> None:
        self.ratings = in_force(self._corrections.scores.values(), self.times)
        self.notes = tuple(sorted(self._corrections.notes.values()))

    def _span(self, first: int, last: int) -> Span:
        if not 0 <= first <= last < len(self.times):
            raise LidwatchError(
                f"{self.name}: frames {first} to {last} are not a range"
                f" within 0 to {len(self.times) - 1}"
            )
        return index(first), index(last)

    def _chosen(self, events: Iterable[Event]) -> list[Event]:
        chosen = list(events)
        if not chosen:
            raise LidwatchError(f"{self.name}: no event is chosen")
        for event in chosen:
            self._span(event.start_frame, event.end_frame)
            if not self.signals.complete and event.end_frame + 1 == self.signals.analysed:
                raise LidwatchError(
                    f"{self.name}: the analysis has not reached the end of this {event.kind.label}"
                )
        return chosen
