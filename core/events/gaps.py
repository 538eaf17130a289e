"""Find the time between frames that nobody saw: holes in the timestamps, and stalls.

A stall is a frame that stays on screen because the next few were lost. It is too short to be a
hole, so it does not split a closure. But it is neither closed nor usable time.
"""

from dataclasses import dataclass

import numpy as np

from ..signals import IndexArray, Seconds
from ..utils import cache_per_object
from ..video import FrameTimes

STALL_S, STALL_INTERVALS = 0.2, 2.5
"""A frame is a stall if it lasts longer than both this time and this many of its neighbours."""
NEIGHBOURS = 4
"""Frames on either side that give the local rate, so that a slow stretch is not taken for one."""


@dataclass(frozen=True, eq=False)
class Gaps:
    """The time between frames that nobody saw, in order: the stalls and the holes."""

    before: IndexArray
    """The frame that comes before each."""
    start_s: Seconds
    end_s: Seconds

    def seen_until(self, frames: IndexArray, times: FrameTimes) -> Seconds:
        """Return the end of each frame, without any stall after it."""
        ends, stalled = times.ends[frames], np.isin(frames, self.before)
        ends[stalled] = self.start_s[np.searchsorted(self.before, frames[stalled])]
        return ends


@cache_per_object
def find_gaps(times: FrameTimes) -> Gaps:
    """Return a recording's stalls and holes. They are found once, since every edit asks."""
    durations = times.durations
    long = durations > max(STALL_S, STALL_INTERVALS * times.interval) + 1e-6
    before = np.flatnonzero(long | times.hole_after)
    around = before[:, None] + np.arange(-NEIGHBOURS, NEIGHBOURS + 1)
    usual = np.median(durations[around.clip(0, len(times) - 1)], axis=1)
    stalled = long[before] & (durations[before] > STALL_INTERVALS * usual)
    seen_s = np.where(stalled, np.maximum(usual, times.interval), durations[before])
    kept = stalled | times.hole_after[before]
    before, start_s = before[kept], (times.starts[before] + seen_s)[kept]
    return Gaps(before, start_s, times.starts[before + 1])
