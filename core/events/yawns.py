"""Decide which closures are part of a yawn, and so are not microsleeps."""

import numpy as np
from numpy.typing import NDArray

from ..eyes import EventKind
from ..signals import CumulativeDuration, Mask, Seconds
from ..video import FrameTimes
from .blinks import Blinks
from .definitions import DURATION_TOLERANCE_S, SHORTEST_SLEEP_S
from .events import EventStatus

IN_YAWN_SHARE = 0.5
"""A blink is in a yawn if at least this share of it is."""


class YawnTime:
    """The time spent in the yawns that are not rejected or, with `rejected`, in those that are."""

    def __init__(
        self, records: NDArray[np.void], times: FrameTimes, *, rejected: bool = False
    ) -> None:
        yawns = records["kind"] == EventKind.YAWN
        rows = np.flatnonzero(yawns & ((records["status"] == EventStatus.REJECTED) == rejected))
        rows = rows[np.argsort(records["first"][rows])]
        ends = np.maximum.accumulate(times.ends[records["last"][rows]])
        starts = np.maximum(times.starts[records["first"][rows]], np.append(0, ends)[:-1])
        self._duration = CumulativeDuration(starts, ends)
        self._between_yawns = np.append(0, ends), np.append(starts, times.duration)

    def covers(self, start_s: Seconds, end_s: Seconds) -> Mask:
        """Mark the intervals that lie mostly inside yawns."""
        return self._duration.between(start_s, end_s) >= IN_YAWN_SHARE * (end_s - start_s) - 1e-6

    def contains(self, blinks: Blinks) -> Mask:
        """Mark the blinks that lie mostly inside yawns, and are too short outside to be sleep.

        However long the yawn, eyes that stay closed after it, or were closed before it, are asleep.
        """
        inside = self.covers(blinks.start_s, blinks.end_s)
        for row in np.flatnonzero(inside & (blinks.closed_s > SHORTEST_SLEEP_S)):
            outside = np.clip(self._between_yawns, blinks.start_s[row], blinks.end_s[row])
            longest_s = blinks.runs.closed.between(*outside).max()
            inside[row] = longest_s <= SHORTEST_SLEEP_S + DURATION_TOLERANCE_S
        return inside
