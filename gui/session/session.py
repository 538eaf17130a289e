"""One open review and the analyst's place in it. Panels subscribe to its signals."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.events.events import Event, Events
from ...core.eyes.states import Interval
from ...core.review.blind import is_blind
from ...core.review.review import Review
from ...core.utils.errors import LidwatchError
from ...core.video.recording import Recording
from ..widgets.text import format_duration_ms
from .player import Player

SETTLE_DELAY_MS = 60
EDIT_REFUSED = "The edit was not made."


class Session(QObject):
    changed = Signal()
    """The review's states, events or figures are different."""
    drawn = Signal()
    """Follows `changed` as soon as the lanes show it, if they are in sight."""
    settled = Signal()
    """Follows `changed` a little later, for summaries that need not hold the lanes up."""
    predicted = Signal()
    """More of the trained models' figures are ready."""
    range_changed = Signal()
    jumped = Signal()
    """The analyst went to an event by way of the timeline, and not the queue."""
    history_stepped = Signal(int)
    """An undo or a redo changed something that starts on this frame."""
    message = Signal(str)
    """A passing word on what just happened."""
    key_too_early = Signal()
    """A key came before the row that it was meant for was on screen, and did nothing."""
    succeeded = Signal()
    """Something was written to disk, so an earlier failure is over."""
    failed = Signal(str)
    """Something asked for was not done; the text gives the cause."""

    def __init__(self, review: Review, recording: Recording, parent: QObject) -> None:
        super().__init__(parent)
        self.review = review
        self.recording = recording
        self.times = recording.times
        # Only the first reviewer can lift the trim, so only they need to see what it hides.
        bounds = review.kept if is_blind(review) else (0, len(self.times) - 1)
        self.player = Player(recording, review.signals_folder, bounds, self)
        self.player.failed.connect(self.failed)
        self.settle_timer = QTimer(self, singleShot=True, interval=SETTLE_DELAY_MS)
        self.settle_timer.timeout.connect(self.settled)
        self.changed.connect(self._settle_soon)
        self.range: Interval | None = None
        self.selected_events: Sequence[Event] | Events = ()
        """The events selected in the queue."""
        self._mark_in: int | None = None
        self._mark_out: int | None = None

    @property
    def target_interval(self) -> Interval:
        """What a key acts on: the range, or else the frame at the playhead."""
        return self.range or (self.player.target, self.player.target)

    def try_change(self, change: Callable[[], object], refusal: str = EDIT_REFUSED) -> bool:
        """Whether the change could be made. If not, the analyst is told `refusal` and the cause."""
        try:
            change()
        except LidwatchError as error:
            self.failed.emit(f"{refusal} {error}")
            return False
        return True

    def announce_change(self, done: str) -> None:
        """The review has been changed, on disk too."""
        self.succeeded.emit()
        self.changed.emit()
        self.message.emit(done)

    def notify_drawn(self) -> None:
        """The lanes are being painted with a change. What follows waits until that is on screen."""
        QTimer.singleShot(1, self, self.drawn.emit)
        if self.settle_timer.isActive():
            self.settle_timer.start()

    def mark_in(self) -> None:
        frame = self.player.target
        kept = self._mark_out is not None and self._mark_out >= frame
        self._set_marks(frame, self._mark_out if kept else None)

    def mark_out(self) -> None:
        frame = self.player.target
        kept = self._mark_in is not None and self._mark_in <= frame
        self._set_marks(self._mark_in if kept else None, frame)

    def clear_range(self) -> None:
        self._set_marks(None, None)

    def jump_to_event(self, direction: int) -> None:
        events, frame = self.review.events, self.player.target
        event = events.after(frame) if direction > 0 else events.before(frame)
        if event is None:
            self.message.emit(f"No {'later' if direction > 0 else 'earlier'} event")
            return
        self.player.seek(event.start_frame)
        self.jumped.emit()
        self.message.emit(
            f"{event.kind.label.capitalize()}, {format_duration_ms(event.duration_ms)}"
        )

    def close(self) -> None:
        self.player.close()
        self.review.close()

    def _settle_soon(self) -> None:
        if not self.settle_timer.isActive():
            self.settle_timer.start()

    def _set_marks(self, first: int | None, last: int | None) -> None:
        # A lone mark covers only its own frame: an edit must never run on to the recording's end.
        self._mark_in, self._mark_out = first, last
        marks = [mark for mark in (first, last) if mark is not None]
        self.range = (marks[0], marks[-1]) if marks else None
        self.range_changed.emit()
