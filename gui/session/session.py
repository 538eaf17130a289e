"""The open review, and the user's position in it. Every panel subscribes to its signals."""

from collections.abc import Callable, Sequence
from datetime import datetime, time
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.events import Event, Events
from ...core.review import Review
from ...core.signals import Interval
from ...core.utils import LidwatchError, format_timecode
from ...core.video import Recording
from ...core.video.positions import DAY_S, parse_any_position
from ..widgets import CLOCK_KEY, Commands, format_duration_ms, prefers_clock_time, write_preference
from .player import Player

SETTLE_DELAY_MS = 60
EDIT_REFUSED = "The edit was not made."


class Session(QObject):
    """Holds a review, its recording, the player and the marked range.

    A change is announced in three steps, so that the timeline is redrawn first: `changed` at
    once, `drawn` when the timeline shows it, and `settled` shortly afterwards.
    """

    appeared = Signal()
    """The review's page has been built, and is on screen with its commands."""
    changed = Signal()
    """The review has a new state."""
    drawn = Signal()
    """The timeline has painted the change. If it is hidden, this comes just before `settled`."""
    settled = Signal()
    """Sent a little after `changed`, for slower summaries."""
    predicted = Signal()
    """More of the trained models' predictions are ready."""
    range_changed = Signal()
    time_display_changed = Signal()
    """Times are now written differently: the switch was flipped, or the clock was set."""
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
        self.player.skip_unlit(self._find_lit_frame)
        self.player.failed.connect(self.failed)
        self.settle_timer = QTimer(self, singleShot=True, interval=SETTLE_DELAY_MS)
        self.settle_timer.timeout.connect(self._announce_drawn)
        self.settle_timer.timeout.connect(self.settled)
        self._undrawn_change = False
        self.changed.connect(self._start_settle_timer)
        self.range: Interval | None = None
        """The frames between the in and out marks, inclusive."""
        self.selected_events: Sequence[Event] | Events = ()
        """The events selected in the queue."""
        self._mark_in: int | None = None
        self._mark_out: int | None = None
        self._dragged = False
        self._prefers_clock = prefers_clock_time()
        self.clock_offset_s = self._find_clock_offset()
        """The time of day of frame 0 in seconds, or None while elapsed time is shown."""
        self.changed.connect(self._follow_clock)

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("mark_in", self.mark_in)
        commands.bind("mark_out", self.mark_out)
        commands.bind("clock_time", self.toggle_clock_time, checked=lambda: self.shows_clock)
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

    def announce_appeared(self) -> None:
        """Send `appeared`, and show again a frame that came while the panels were being built."""
        self.appeared.emit()
        if not self.player.decoded.image.isNull():
            self.player.shown.emit()

    def notify_drawn(self) -> None:
        """After a change, send `drawn` once this paint is on screen, and postpone `settled`.

        If the change has moved the playhead, as a verdict does, its frame is drawn first too.
        """
        if self._undrawn_change:
            self.settle_timer.start()
            if self.player.frame == self.player.target:
                QTimer.singleShot(1, self, self._announce_drawn)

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

    def set_range(self, first: int, last: int) -> None:
        """Mark the frames between these two, inclusive, in either order."""
        self._set_marks(min(first, last), max(first, last))

    def drag_range(self, anchor: int, frame: int) -> None:
        """Mark a range with the mouse, and say what can be done with it."""
        self.set_range(
            *(min(max(end, self.player.first), self.player.last) for end in (anchor, frame))
        )
        self._dragged = True
        first, last = self.target_interval
        start_s, end_s = self.times.starts.item(first), self.times.ends.item(last)
        length = format_duration_ms(1000 * (end_s - start_s))
        span = self.format_time_range(start_s, end_s)
        self.message.emit(f"Range: {span}, {length}. Right-click it to label, rate or export it")

    def is_in_range(self, frame: int) -> bool:
        return self.range is not None and self.range[0] <= frame <= self.range[1]

    def leave_dragged_range(self, frame: int) -> None:
        """Clear a range that was dragged, if a click lands outside it. Marks set by key stay."""
        if self._dragged and not self.is_in_range(frame):
            self.clear_range()
            self.message.emit("")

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

    @property
    def shows_clock(self) -> bool:
        """Whether times are shown as the time of day, which needs the drive's clock time."""
        return self.clock_offset_s is not None

    def toggle_clock_time(self) -> None:
        """Switch between elapsed time and clock time, here and in later reviews."""
        if not self.review.state.clock_start:
            self.message.emit(
                "This drive has no clock time. Use Review > Confirm or set the clock time"
            )
            return
        self._prefers_clock = not self._prefers_clock
        write_preference(CLOCK_KEY, self._prefers_clock)
        self._follow_clock()

    def format_time(self, time_s: float, decimals: int = 0) -> str:
        """Format seconds from frame 0 as elapsed time (12:03.4) or clock time (03:25:26.4)."""
        if self.clock_offset_s is None:
            return format_timecode(time_s, decimals, short=True)
        return format_timecode(round(self.clock_offset_s + time_s, decimals) % DAY_S, decimals)

    def format_time_range(self, start_s: float, end_s: float) -> str:
        """Format two times to the second, as in "1:30 to 2:30"."""
        return f"{self.format_time(start_s)} to {self.format_time(end_s)}"

    def parse_position(self, text: str) -> int:
        """Return the frame for a typed frame number or time of either kind."""
        start = self.review.state.clock_start
        return parse_any_position(text, self.times, start, prefer_clock=self.shows_clock)

    def close(self) -> None:
        """Stop the player and release the review's lock."""
        self.player.close()
        self.review.close()

    def _find_lit_frame(self, frame: int) -> int:
        if not (state := self.review.state).signals.is_unlit[frame]:
            return frame
        from ...core.exchange.clips import find_lit_frame  # Late, so that reviews open quickly.

        return find_lit_frame(state, frame)

    def _find_clock_offset(self) -> float | None:
        if not (self._prefers_clock and (start := self.review.state.clock_start)):
            return None
        return (start - datetime.combine(start, time())).total_seconds()

    def _follow_clock(self) -> None:
        if (offset_s := self._find_clock_offset()) != self.clock_offset_s:
            self.clock_offset_s = offset_s
            self.time_display_changed.emit()

    def _announce_drawn(self) -> None:
        if self._undrawn_change:
            self._undrawn_change = False
            self.drawn.emit()

    def _start_settle_timer(self) -> None:
        self._undrawn_change = True
        if not self.settle_timer.isActive():
            self.settle_timer.start()

    def _set_marks(self, first: int | None, last: int | None) -> None:
        # A lone mark covers only its own frame: an edit must never run on to the recording's end.
        self._mark_in, self._mark_out, self._dragged = first, last, False
        marks = [mark for mark in (first, last) if mark is not None]
        self.range = (marks[0], marks[-1]) if marks else None
        self.range_changed.emit()
