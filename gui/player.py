"""The playhead: which frame is on screen, and the clock that moves it."""

import time
from pathlib import Path

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QImage

from ..core.errors import LidwatchError
from ..core.video.recording import Recording
from .frames import FrameWorker, Still

TICK_MS = 4
FASTEST = 16


class Player(QObject):
    """Panels draw `still` when `shown` is sent, never a frame that is only asked for."""

    shown = Signal()
    rate_changed = Signal()
    failed = Signal(str)

    def __init__(self, recording: Recording, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self.times = recording.times
        self.still = Still(0, QImage(), None)
        self.rate = 0.0
        """Seconds of recording per second: negative in reverse, 0 when paused."""
        self._wanted = 0
        self._direction = 1
        self._clock_set_to = self._clock_set_at = 0.0
        self._ticks = QTimer(self, interval=TICK_MS, timerType=Qt.TimerType.PreciseTimer)
        self._ticks.timeout.connect(self._tick)
        self._worker = FrameWorker(recording, folder, self)
        self._worker.decoded.connect(self._show)
        self._worker.failed.connect(self._fail)
        self._request(0)

    @property
    def frame(self) -> int:
        """The frame on screen."""
        return self.still.frame

    @property
    def target(self) -> int:
        """The frame that a key acts on. Keys typed ahead of the decoder land where they aimed."""
        return self.frame if self.rate else self._wanted

    def seek(self, frame: int) -> None:
        """Pause on a frame."""
        self._set_rate(0)
        self._request(min(max(frame, 0), len(self.times) - 1))

    def step(self, frames: int) -> None:
        self.seek(self.target + frames)

    def skip(self, seconds: float) -> None:
        here = self.target
        there = self.times.frame_at(self.times.starts[here] + seconds)
        # In a hole longer than the skip, the frame on screen then is still this one.
        self.seek(there + (there == here and seconds > 0))

    def play(self, rate: float = 1) -> None:
        start = self.target
        if rate > 0 and start == len(self.times) - 1:
            start = 0
        self._request(start)
        self._clock_set_to, self._clock_set_at = float(self.times.starts[start]), time.monotonic()
        self._set_rate(rate)

    def pause(self) -> None:
        self.seek(self.target)

    def toggle(self) -> None:
        if self.rate:
            self.pause()
        else:
            self.play()

    def shuttle(self, direction: int) -> None:
        """Play in a direction, or twice as fast if already going that way."""
        self.play(direction * min(max(2 * self.rate * direction, 1), FASTEST))

    def reload_geometry(self) -> None:
        self._worker.request(self._wanted, self._direction, fresh_geometry=True)

    def close(self) -> None:
        self._ticks.stop()
        self._worker.close()

    def _set_rate(self, rate: float) -> None:
        if rate:
            self._ticks.start()
        else:
            self._ticks.stop()
        if rate != self.rate:
            self.rate = rate
            self.rate_changed.emit()

    def _request(self, frame: int) -> None:
        if frame != self._wanted:
            self._direction = 1 if frame > self._wanted else -1
        self._wanted = frame
        self._worker.request(frame, self._direction)

    def _tick(self) -> None:
        now = self._clock_set_to + self.rate * (time.monotonic() - self._clock_set_at)
        frame = self.times.frame_at(now)
        if frame == (len(self.times) - 1 if self.rate > 0 else 0):
            self.seek(frame)
        elif frame != self._wanted:
            self._request(frame)

    def _show(self, still: Still) -> None:
        self.still = still
        self.shown.emit()

    def _fail(self, error: Exception) -> None:
        self._set_rate(0)
        self._wanted = self.frame
        if not isinstance(error, LidwatchError):
            raise error
        self.failed.emit(str(error))
