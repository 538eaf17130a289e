"""The open review, and the user's position in it. Every panel subscribes to its signals."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.events import Event, Events
from ...core.review import Review
from ...core.signals import Interval
from ...core.utils import LidwatchError
from ...core.video import Recording
from ..widgets import Commands, format_duration_ms
from .player import Player

SETTLE_DELAY_MS = 60
EDIT_REFUSED = "The edit was not made."


class Session(QObject):
    """Holds a review, its recording, the player and the marked range.

    A change is announced in three steps, so that the timeline is redrawn first: `changed` at
    once, `drawn` when the timeline shows it, and `settled` shortly afterwards.
    """

    changed = Signal()
    """The review has a new state."""
    drawn = Signal()
    """The timeline has painted the change. Not sent while the timeline is hidden."""
    settled = Signal()
    """Sent a little after `changed`, for slower summaries."""
    predicted = Signal()
    """More of the trained models' predictions are ready."""
    range_changed = Signal()
    jumped = Signal()
    """The user jumped to an event along the timeline, rather than through the queue."""
    history_stepped = Signal(int)
    """An undo or a redo changed something that starts on this frame."""
    message = Signal(str)
    """Text for the status bar."""
    key_too_early = Signal()
    """A verdict key was ignored, because its item was not on screen yet."""
    succeeded = Signal()
    """Something was saved, so an earlier error message can be cleared."""
    failed = Signal(str)
    """A request failed. The text gives the cause."""

    def __init__(self, review: Review, recording: Recording, parent: QObject) -> None:
        super().__init__(parent)
        self.review = review
        self.recording = recording
        self.times = recording.times
        # Only the first reviewer can remove the trim, so only they need to see what it hides.
        state = review.state
        bounds = state.trim_range if state.blind else (0, len(self.times) - 1)
        self.player = Player(recording, state.signals_folder, bounds, self)
        self.player.failed.connect(self.failed)
        self.settle_timer = QTimer(self, singleShot=True, interval=SETTLE_DELAY_MS)
        self.settle_timer.timeout.connect(self.settled)
        self.changed.connect(self._start_settle_timer)
        self.range: Interval | None = None
        """The frames between the in and out marks, inclusive."""
        self.selected_events: Sequence[Event] | Events = ()
        """The events selected in the queue."""
        self._mark_in: int | None = None
        self._mark_out: int | None = None

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("mark_in", self.mark_in)
        commands.bind("mark_out", self.mark_out)
        commands.bind("previous_event", partial(self.jump_to_event, -1))
        commands.bind("next_event", partial(self.jump_to_event, 1))

    @property
    def target_interval(self) -> Interval:
        """The frames that an edit key acts on: the range, or else the frame at the playhead."""
        return self.range or (self.player.target, self.player.target)

    def is_editable(self) -> bool:
        """Return whether the review can be changed. It is the condition of the edit commands."""
        return not self.review.read_only

    def try_change(self, change: Callable[[], object], refusal: str = EDIT_REFUSED) -> bool:
        """Call `change` and return whether it worked. If not, show `refusal` and the cause."""
        try:
            change()
        except LidwatchError as error:
            self.failed.emit(f"{refusal} {error}")
            return False
        return True

    def announce_change(self, done: str) -> None:
        """Tell the panels that a change has been saved, and show `done` in the status bar."""
        self.succeeded.emit()
        self.changed.emit()
        self.message.emit(done)

    def notify_drawn(self) -> None:
        """Send `drawn` once the paint in progress is on screen, and postpone `settled`."""
        QTimer.singleShot(1, self, self.drawn.emit)
        if self.settle_timer.isActive():
            self.settle_timer.start()

    def mark_in(self) -> None:
        """Start the range at the playhead. An end mark before it is dropped."""
        frame = self.player.target
        end_valid = self._mark_out is not None and self._mark_out >= frame
        self._set_marks(frame, self._mark_out if end_valid else None)

    def mark_out(self) -> None:
        """End the range at the playhead. A start mark after it is dropped."""
        frame = self.player.target
        start_valid = self._mark_in is not None and self._mark_in <= frame
        self._set_marks(self._mark_in if start_valid else None, frame)

    def clear_range(self) -> None:
        self._set_marks(None, None)

    def jump_to_event(self, direction: int) -> None:
        """Move the playhead to the start of the next (1) or previous (-1) event."""
        events, frame = self.review.state.events, self.player.target
        event = events.after(frame) if direction > 0 else events.before(frame)
        if event is None:
            self.message.emit(f"No {'later' if direction > 0 else 'earlier'} event")
            return
        self.player.seek(event.start_frame)
        self.jumped.emit()
        duration = format_duration_ms(event.duration_ms)
        self.message.emit(f"{event.kind.label.capitalize()}, {duration}")

    def close(self) -> None:
        """Stop the player and release the review's lock."""
        self.player.close()
        self.review.close()

    def _start_settle_timer(self) -> None:
        if not self.settle_timer.isActive():
            self.settle_timer.start()

    def _set_marks(self, first: int | None, last: int | None) -> None:
        # A lone mark covers only its own frame: an edit must never run on to the recording's end.
        self._mark_in, self._mark_out = first, last
        marks = [mark for mark in (first, last) if mark is not None]
        self.range = (marks[0], marks[-1]) if marks else None
        self.range_changed.emit()
