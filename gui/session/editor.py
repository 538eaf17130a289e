"""Turns keys and drags into edits of the review, and says what came of each."""

from collections.abc import Callable

from ...core.events.events import Event, EventStatus
from ...core.eyes.states import EyeState, Interval
from ...core.review import edits
from ...core.review.corrections import Edit
from ...core.review.queue.verdicts import events_to_merge
from ...core.sleepiness.findings import Findings
from ...core.utils.errors import LidwatchError
from ..widgets.text import format_frames
from .session import EDIT_REFUSED, Session

EDGE_REACH_S = 1.0
"""How far outside an event the playhead may stand and still pull its edge."""


class Editor:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._review = session.review
        self._player = session.player

    def set_eye_state(self, state: EyeState) -> None:
        if self.paint(*self._session.target_interval, state):
            self._session.clear_range()

    def paint(self, first: int, last: int, state: EyeState) -> Interval | None:
        done = f"Set {format_frames((first, last))} to {state.label}"
        return self.edit(lambda: self._review.set_eye_state(first, last, state), done)

    def apply(self, make: Callable[[Findings], Edit], done: str) -> Interval | None:
        return self.edit(lambda: self._review.apply(make), done)

    def split(self) -> None:
        frame = self._player.target
        if not (event := self._event()):
            return
        if event.status is EventStatus.REJECTED or frame in (event.start_frame, event.end_frame):
            self._session.message.emit("To split an event, step to a frame inside one that stands")
        else:
            done = f"Split the {event.kind.label} at frame {frame}"
            self.apply(lambda found: edits.split(found, event, frame), done)

    def merge(self) -> None:
        events = events_to_merge(self._review.events, self._session.range, self._player.target)
        if len(events) < 2:
            self._session.message.emit(
                "Nothing to merge: go to an event with another close after it, or mark a range"
            )
        elif self.apply(lambda found: edits.merge(found, events), f"Merged {len(events)} events"):
            self._session.clear_range()

    def add_blink(self) -> None:
        span = self._session.target_interval
        if self.edit(
            lambda: self._review.add_blink(*span), f"Added a blink on {format_frames(span)}"
        ):
            self._session.clear_range()

    def move_start_here(self) -> None:
        frame = self._player.target
        if event := self._event(or_nearby=self._review.events.after(frame)):
            self.resize(event, frame, event.end_frame)

    def move_end_here(self) -> None:
        frame = self._player.target
        if event := self._event(or_nearby=self._review.events.before(frame)):
            self.resize(event, event.start_frame, frame)

    def resize(self, event: Event, first: int, last: int) -> None:
        if (first, last) != (event.start_frame, event.end_frame):
            done = f"Resized the {event.kind.label} to {format_frames((first, last))}"
            self.edit(lambda: self._review.resize(event, first, last), done)

    def undo(self) -> None:
        self._show(self.edit(self._review.undo, f"Undone: {self._review.undo_text}"))

    def redo(self) -> None:
        self._show(self.edit(self._review.redo, f"Redone: {self._review.redo_text}"))

    def _event(self, or_nearby: Event | None = None) -> Event | None:
        frame = self._player.target
        if event := self._review.events.at(frame):
            return event
        now = self._session.times.starts[frame]
        if or_nearby and or_nearby.start_s - EDGE_REACH_S <= now <= or_nearby.end_s + EDGE_REACH_S:
            return or_nearby
        self._session.message.emit("There is no event at the playhead")
        return None

    def edit(self, change: Callable[[], Interval | None], done: str) -> Interval | None:
        """None means that the change could not be made."""
        try:
            span = change()
        except LidwatchError as error:
            self._session.failed.emit(f"{EDIT_REFUSED} {error}")
            return None
        self._session.announce_change(done)
        return span

    def _show(self, span: Interval | None) -> None:
        """Go to what was undone or redone, so that nothing changes out of sight."""
        if span and not span[0] <= self._player.target <= span[1]:
            self._player.seek(span[0])
        if span:
            self._session.history_stepped.emit(span[0])
