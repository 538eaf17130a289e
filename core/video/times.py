"""The table of presentation times. A frame is its position in this table."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

HOLE_S = 0.5
HOLE_INTERVALS = 3
LONE_FRAME_S = 1 / 30
MAX_FRAMES, LONGEST_S = 5_000_000, 7 * 24 * 3600
"""Of one recording. A wrong number in a file must not fill the memory."""


@dataclass(frozen=True, eq=False)
class FrameTimes:
    starts: NDArray[np.float64]
    """Seconds at which each frame begins, rising strictly from 0."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def interval(self) -> float:
        """The usual time from one frame to the next."""
        return float(np.median(np.diff(self.starts))) if len(self) > 1 else LONE_FRAME_S

    @property
    def duration(self) -> float:
        return float(self.starts[-1]) + self.interval

    @cached_property
    def hole_after(self) -> NDArray[np.bool_]:
        """Frames followed by so long a gap that nobody can say what the eyes did in it."""
        gaps = np.diff(self.starts, append=self.duration)
        return gaps > max(HOLE_S, HOLE_INTERVALS * self.interval) + 1e-6

    @cached_property
    def before_holes(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.hole_after)

    @cached_property
    def ends(self) -> NDArray[np.float64]:
        """When each frame ends: as the next begins or, before a hole, after the usual interval."""
        following = np.append(self.starts[1:], self.duration)
        return np.where(self.hole_after, self.starts + self.interval, following)

    @cached_property
    def durations(self) -> NDArray[np.float64]:
        return self.ends - self.starts

    def frame_at(self, time_s: float) -> int:
        """The frame on screen at a time; the first or the last beyond the ends."""
        return max(int(np.searchsorted(self.starts, time_s + 1e-6, side="right")) - 1, 0)


def timecode(time_s: float) -> str:
    """Hours, minutes, seconds and milliseconds, as in 01:02:03.456."""
    seconds, milliseconds = divmod(round(time_s * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"
