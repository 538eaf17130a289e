"""Turn keys and drags into edits of the review, and report the outcome of each."""

from collections.abc import Callable

from PySide6.QtCore import QObject

from ...core.events import Event, Events, EventStatus
from ...core.eyes import EyeState
from ...core.review import Edit, edits
from ...core.review.queue import events_to_merge
from ...core.signals import Interval
from ...core.sleepiness import Findings
from ...core.utils import LidwatchError
from ..widgets import Commands, format_frames
from .session import EDIT_REFUSED, Session

EDGE_REACH_S = 1.0
"""How far outside an event the playhead may be and still move its start or end."""
NO_EVENT = "There is no event at the playhead"


class Editor(QObject):
    """Edits eye states and events at the playhead or in the marked range.

    Methods that return an interval give the frames that changed, or None if the edit failed.
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self._review = session.review
        self._player = session.player

    def bind_commands(self, commands: Commands) -> None:
        editable = self._session.is_editable
        commands.bind("undo", self.undo, enabled=self.can_undo)
        commands.bind("redo", self.redo, enabled=self.can_redo)
        commands.bind("add_blink", self.add_blink, enabled=editable)
        commands.bind("start_here", self.move_start_here, enabled=editable)
        commands.bind("end_here", self.move_end_here, enabled=editable)
        commands.bind("split", self.split, enabled=editable)
        commands.bind("merge", self.merge, enabled=editable)

    def edit(self, change: Callable[[], Interval | None], done: str) -> Interval | None:
        """Call `change`, then announce it with the message `done`, or show why it failed."""
        try:
            changed = change()
        except LidwatchError as error:
            self._session.failed.emit(f"{EDIT_REFUSED} {error}")
            return None
        self._session.announce_change(done)
        return changed

    def apply(self, make_edit: Callable[[Findings], Edit], done: str) -> Interval | None:
        """Apply the edit that `make_edit` builds from the current findings."""
        return self.edit(lambda: self._review.apply(make_edit), done)

    def paint(self, first: int, last: int, state: EyeState) -> Interval | None:
        """Set the eye state of frames `first` to `last`, inclusive."""
        done = f"Set {format_frames((first, last))} to {state.label}"
        return self.edit(lambda: self._review.set_eye_state(first, last, state), done)

    def set_eye_state(self, state: EyeState) -> None:
        """Set the eye state of the marked range, or else of the frame at the playhead."""
        if self.paint(*self._session.target_interval, state):
            self._session.clear_range()

    def add_blink(self) -> None:
        """Add a blink on the marked range, or else on the frame at the playhead."""
        frames = self._session.target_interval
        done = f"Added a blink on {format_frames(frames)}"
        if self.edit(lambda: self._review.add_blink(*frames), done):
            self._session.clear_range()

    def split(self) -> None:
        """Split the event at the playhead in two."""
        frame = self._player.target
        if not (event := self._find_event()):
            return
        if event.status is EventStatus.REJECTED:
            self._session.message.emit("A rejected event cannot be split")
        elif frame in (event.start_frame, event.end_frame):
            self._session.message.emit("To split an event, step to a frame between its two ends")
        else:
            done = f"Split the {event.kind.label} at frame {frame}"
            self.apply(lambda findings: edits.split(findings, event, frame), done)

    def merge(self) -> None:
        """Merge the events in the marked range, or else the one at the playhead with the next."""
        events = events_to_merge(self._events, self._session.range, self._player.target)
        if len(events) < 2:
            self._session.message.emit(
                "Nothing to merge: go to an event with another close after it, or mark a range"
            )
            return
        done = f"Merged {len(events)} events"
        if self.apply(lambda findings: edits.merge(findings, events), done):
            self._session.clear_range()

    def move_start_here(self) -> None:
        """Move the start of the event at, or just after, the playhead to the playhead."""
        frame = self._player.target
        if event := self._find_event(nearby=self._events.after(frame)):
            self.resize(event, frame, event.end_frame)

    def move_end_here(self) -> None:
        """Move the end of the event at, or just before, the playhead to the playhead."""
        frame = self._player.target
        if event := self._find_event(nearby=self._events.before(frame)):
            self.resize(event, event.start_frame, frame)

    def resize(self, event: Event, first: int, last: int) -> None:
        """Make an event cover frames `first` to `last`, inclusive."""
        if (first, last) != (event.start_frame, event.end_frame):
            done = f"Resized the {event.kind.label} to {format_frames((first, last))}"
            self.edit(lambda: self._review.resize(event, first, last), done)

    def can_undo(self) -> bool:
        return self._session.is_editable() and self._review.undo_text is not None

    def can_redo(self) -> bool:
        return self._session.is_editable() and self._review.redo_text is not None

    def undo(self) -> None:
        self._reveal(self.edit(self._review.undo, f"Undone: {self._review.undo_text}"))

    def redo(self) -> None:
        self._reveal(self.edit(self._review.redo, f"Redone: {self._review.redo_text}"))

    @property
    def _events(self) -> Events:
        return self._review.state.events

    def _find_event(self, nearby: Event | None = None) -> Event | None:
        """Return the event at the playhead, or `nearby` if that is within reach."""
        frame = self._player.target
        if event := self._events.at(frame):
            return event
        now_s = self._session.times.starts[frame]
        if nearby and nearby.start_s - EDGE_REACH_S <= now_s <= nearby.end_s + EDGE_REACH_S:
            return nearby
        self._session.message.emit(NO_EVENT)
        return None

    def _reveal(self, changed: Interval | None) -> None:
        """Go to what was undone or redone, so that nothing changes out of sight."""
        if changed:
            first, last = changed
            if not first <= self._player.target <= last:
                self._player.seek(first)
            self._session.history_stepped.emit(first)
