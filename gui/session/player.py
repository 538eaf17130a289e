"""Move the playhead: seek, step, play and loop."""

import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from ...core.signals import Interval
from ...core.utils import LidwatchError
from ...core.video import Recording
from ..widgets import Commands
from .frame_worker import CropFunction, DisplayFrame, FrameRequest, FrameWorker

TICK_MS = 4
CATCH_UP_FRAMES = 3
"""After a delay, up to this many late frames are shown quickly instead of being dropped."""
JUST_INSIDE_S = 1e-5
"""The end of a frame already belongs to the next one."""
SPEEDS = (0.1, 0.25, 0.5, 1, 2, 4, 8, 16)


class Player(QObject):
    """The playhead and the clock that moves it.

    Views draw `decoded` when `shown` is emitted, never a frame that has only been requested.
    """

    shown = Signal()
    requested = Signal(FrameRequest)
    """A frame is being decoded, and other cameras should decode theirs meanwhile."""
    anticipated = Signal(int)
    """The next seek is likely to be to this frame."""
    neighbours = Signal(object)
    """The crops round the playhead that are ready so far, as a dict by frame."""
    rate_changed = Signal()
    """The rate, the speed or the loop has changed."""
    failed = Signal(str)

    def __init__(
        self, recording: Recording, folder: Path, bounds: Interval, parent: QObject
    ) -> None:
        super().__init__(parent)
        self.times = recording.times
        self.first, self.last = bounds
        """The playhead never leaves these frames."""
        self.decoded = DisplayFrame(self.first, QImage(), None)
        self.rate = 0.0
        """Seconds of recording per second: negative in reverse, 0 when paused."""
        self.speed: float = 1
        """The rate at which playing starts."""
        self.looped: Interval | None = None
        self._requested = self.first
        self._direction = 1
        self._clock: tuple[float, float] | None = None
        """A time in the recording and when it was shown; None until playing has a first frame."""
        self._ticks = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticks.timeout.connect(self._tick)
        self._worker = FrameWorker(recording, folder, self)
        self._worker.decoded.connect(self._show)
        self._worker.neighbours.connect(self.neighbours)
        self._worker.failed.connect(self._fail)
        self._request(self.first)

    @property
    def frame(self) -> int:
        """The frame on screen."""
        return self.decoded.frame

    @property
    def target(self) -> int:
        """The frame that a key acts on, which may still be waiting for the decoder."""
        return self.frame if self._clock else self._requested

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("play", self.toggle)
        commands.bind("pause", self.pause)
        commands.bind("reverse", partial(self.shuttle, -1))
        commands.bind("forward", partial(self.shuttle, 1))
        commands.bind("slower", partial(self.change_speed, -1))
        commands.bind("faster", partial(self.change_speed, 1))
        commands.bind("normal_speed", partial(self.set_speed, 1))
        commands.bind("previous_frame", partial(self.step, -1))
        commands.bind("next_frame", partial(self.step, 1))
        commands.bind("second_back", partial(self.skip, -1))
        commands.bind("second_on", partial(self.skip, 1))
        commands.bind("first_frame", partial(self.seek, self.first))
        commands.bind("last_frame", partial(self.seek, self.last))

    def seek(self, frame: int) -> None:
        """Pause on a frame. Seeking outside the loop ends the loop."""
        if self.looped and not self.looped[0] <= frame <= self.looped[1]:
            self._set_loop(None)
        self._set_rate(0)
        self._request(self._clamp(frame))

    def anticipate(self, frame: int) -> None:
        """Have a frame ready for the next seek, unless the playhead moves first."""
        self._worker.anticipate(frame := self._clamp(frame))
        self.anticipated.emit(frame)

    def step(self, frames: int) -> None:
        """Pause a number of frames later, or earlier if it is negative."""
        self.seek(self.target + frames)

    def skip(self, seconds: float) -> None:
        """Pause a number of seconds later, or earlier if it is negative."""
        here = self.target
        there = self.times.frame_at(self.times.starts[here] + seconds)
        # A skip that ends in a gap of the timestamps would otherwise stay on this frame.
        self.seek(here + 1 if there == here and seconds > 0 else there)

    def play(self, rate: float | None = None) -> None:
        """Play at `rate`, which is negative for reverse and `speed` by default."""
        rate, start = rate or self.speed, self.target
        at_end = rate > 0 and start == self.last and not self.looped
        self._play_from(self.first if at_end else start, rate)

    def loop(self, interval: Interval | None) -> None:
        """Play a range of frames repeatedly, from its first. None ends the loop and pauses."""
        if interval:
            first, last = map(self._clamp, interval)
            self._set_loop((first, last))
            self._play_from(first, self.speed)
        elif self.looped:
            self._set_loop(None)
            self.pause()

    def change_speed(self, notches: int) -> None:
        """Move up or down the list of speeds."""
        notch = SPEEDS.index(abs(self.rate) or self.speed) + notches
        self.set_speed(SPEEDS[min(max(notch, 0), len(SPEEDS) - 1)])

    def set_speed(self, speed: float) -> None:
        self.speed = speed
        if self.rate:
            self.play(speed if self.rate > 0 else -speed)
        self.rate_changed.emit()

    def pause(self) -> None:
        self.seek(self.target)

    def toggle(self) -> None:
        if self.rate:
            self.pause()
        else:
            self.play()

    def shuttle(self, direction: int) -> None:
        """Play in a direction, or one speed faster if already going that way."""
        going = self.rate * direction
        faster = next((speed for speed in SPEEDS if speed > going), SPEEDS[-1])
        self.play(direction * (faster if going > 0 else self.speed))

    def request_neighbours(self, count: int, crop: CropFunction) -> None:
        """Emit `neighbours` for `count` frames either side of the playhead; 0 stops."""
        self._worker.request_neighbours(count, crop)
        self.reload_geometry()

    def skip_unlit(self, find_lit_frame: Callable[[int], int]) -> None:
        """Show a lit picture for each dark frame of a strobed camera, so that it does not flash."""
        self._worker.find_lit_frame = find_lit_frame

    def reload_geometry(self) -> None:
        """Show the frame again with the face geometry that is now on disk."""
        self._worker.request(
            FrameRequest(self._requested, self._direction, bool(self.rate)), refresh=True
        )

    def close(self) -> None:
        self._ticks.stop()
        self._worker.close()

    def _clamp(self, frame: int) -> int:
        return min(max(frame, self.first), self.last)

    def _play_from(self, frame: int, rate: float) -> None:
        self._set_rate(rate)
        self._request(frame)

    def _set_loop(self, interval: Interval | None) -> None:
        self.looped = interval
        self.rate_changed.emit()

    def _set_rate(self, rate: float) -> None:
        self._clock = None
        if rate:
            self._ticks.start()
        else:
            self._ticks.stop()
        if rate != self.rate:
            self.rate = rate
            self.rate_changed.emit()

    def _request(self, frame: int) -> None:
        if self.rate:
            self._direction = 1 if self.rate > 0 else -1
        elif frame != self._requested:
            self._direction = 1 if frame > self._requested else -1
        self._requested = frame
        request = FrameRequest(frame, self._direction, bool(self.rate))
        self._worker.request(request)
        self.requested.emit(request)

    def _tick(self) -> None:
        if not self._clock:
            return
        now = self._clock[0] + self.rate * (time.monotonic() - self._clock[1])
        frame, loop = self._clamp(self.times.frame_at(now)), self.looped
        if loop and not self.times.starts[loop[0]] <= now < self.times.ends[loop[1]]:
            self._play_from(loop[0] if self.rate > 0 else loop[1], self.rate)
        elif not loop and frame == (self.last if self.rate > 0 else self.first):
            self.seek(frame)
        elif abs(frame - self.frame) > CATCH_UP_FRAMES:
            if frame != self._requested:
                self._request(frame)
        elif self.frame == self._requested != frame:
            self._request(self.frame + self._direction)

    def _show(self, decoded: DisplayFrame, neighbours: dict[int, object] | None) -> None:
        self.decoded = decoded
        # The clock waits for the first frame, or a slow seek would cut the start off a loop.
        if self.rate and not self._clock and decoded.frame == self._requested:
            start_s, end_s = (
                self.times.starts.item(decoded.frame),
                self.times.ends.item(decoded.frame),
            )
            entered_s = start_s if self.rate > 0 else end_s - JUST_INSIDE_S
            self._clock = entered_s, time.monotonic()
        if neighbours:
            self.neighbours.emit(neighbours)
        self.shown.emit()

    def _fail(self, error: Exception) -> None:
        self._set_rate(0)
        self._requested = self.frame
        if not isinstance(error, LidwatchError):
            raise error
        self.failed.emit(str(error))
