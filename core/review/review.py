"""A review that is open for editing. Each edit reaches the disk before anything shows it."""

from collections.abc import Callable, Iterable

from ..errors import LidwatchError
from ..events.events import Event
from ..eyes.states import EyeState, Span
from . import edits
from .corrections import Edit
from .findings import Findings
from .notes import Note
from .opened import OpenReview
from .ratings import WORDING, Scale, Score
from .storage.history import encode
from .storage.log import Action


class Review(OpenReview):
    """Edits return the frames that they changed."""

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

    def _do(self, edit: Edit) -> Span:
        first, last = edit.span
        if (edit.of_frames or edit.scores) and (last < self.kept[0] or first > self.kept[1]):
            raise LidwatchError(f"{self.name}: that part of the drive is trimmed; restore it first")
        self._store(Action.EDIT, encode(edit), edit)
        return self._show(edit)

    def _step(self, action: Action, edit: Edit | None) -> Span | None:
        if edit is None:
            return None
        self._store(action, {"text": edit.text})
        return self._show(edit)

    def _show(self, edit: Edit) -> Span:
        if edit.of_frames:
            self._show_corrections()
        if edit.scores or edit.notes:
            self._show_ratings_and_notes()
        return edit.span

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
