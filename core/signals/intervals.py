"""Working on per-frame values by time, so that no result depends on the frame rate.

How much of a set of stretches of time falls in any window.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..video.times import FrameTimes

Mask = NDArray[np.bool_]
Series = NDArray[np.floating]
EPSILON_S = 1e-4


@dataclass(frozen=True, eq=False)
class Intervals:
    """Unbroken stretches of frames. A hole in the timestamps breaks one."""

    times: FrameTimes
    first: NDArray[np.intp]
    last: NDArray[np.intp]

    @classmethod
    def from_mask(cls, chosen: Mask, times: FrameTimes) -> "Intervals":
        joined = chosen[1:] & chosen[:-1] & ~times.hole_after[:-1]
        first = np.flatnonzero(chosen & ~np.append(False, joined))
        return cls(times, first, np.flatnonzero(chosen & ~np.append(joined, False)))

    def __getitem__(self, kept: Mask) -> "Intervals":
        return Intervals(self.times, self.first[kept], self.last[kept])

    @cached_property
    def duration_s(self) -> NDArray[np.float64]:
        return self.times.ends[self.last] - self.times.starts[self.first]

    @property
    def pairs(self) -> list[tuple[int, int]]:
        return list(zip(self.first.tolist(), self.last.tolist(), strict=True))

    @property
    def mask(self) -> Mask:
        steps = np.zeros(len(self.times) + 1, np.int32)
        np.add.at(steps, self.first, 1)
        np.add.at(steps, self.last + 1, -1)
        return np.cumsum(steps[:-1], dtype=np.int32) > 0

    def mean(self, values: Series | Mask) -> NDArray[np.float64]:
        """Of the values that are not NaN."""
        return _mean_between(values, self.first, self.last + 1)

    def any(self, chosen: Mask) -> Mask:
        return np.less(*np.searchsorted(np.flatnonzero(chosen), (self.first, self.last + 1)))

    def widened(self, before_s: float, after_s: float) -> "Intervals":
        starts = self.times.starts
        first = np.searchsorted(starts, starts[self.first] - before_s - EPSILON_S)
        last = np.searchsorted(starts, starts[self.last] + after_s + EPSILON_S) - 1
        return Intervals(self.times, first, last)

    def truncated(self, length_s: float) -> "Intervals":
        """The first part of each."""
        starts = self.times.starts
        last = np.searchsorted(starts, starts[self.first] + length_s + EPSILON_S) - 1
        return Intervals(self.times, self.first, np.minimum(last, self.last))

    def merged(self, gap_s: float) -> "Intervals":
        """With the stretches that are at most this far apart made one."""
        if not len(self.first):
            return self
        apart = self.times.starts[self.first[1:]] - self.times.ends[self.last[:-1]] > gap_s
        first, last = self.first[np.append(True, apart)], self.last[np.append(apart, True)]
        return Intervals(self.times, first, last)


def hysteresis(core: Mask, allowed: Mask, times: FrameTimes, reach_s: float) -> Intervals:
    """The core frames, extended by up to `reach_s` through unbroken allowed ones."""
    near = Intervals.from_mask(core, times).widened(reach_s, reach_s).mask
    candidates = Intervals.from_mask(core | (allowed & near), times)
    return candidates[candidates.any(core)]


def moving_mean(values: Series | Mask, times: FrameTimes, reach_s: float) -> NDArray[np.float64]:
    """The mean of the values, NaN left out, within `reach_s` either side of each frame."""
    starts = times.starts
    first = np.searchsorted(starts, starts - reach_s)
    return _mean_between(values, first, np.searchsorted(starts, starts + reach_s, side="right"))


def block_quantiles(
    values: Series, times: FrameTimes, block_s: float, quantile: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The middle time of each block that has values, and their quantile."""
    known = np.isfinite(values)
    starts, values = times.starts[known], values[known]
    blocks = (starts // block_s).astype(np.intp)
    _, first, counts = np.unique(blocks, return_index=True, return_counts=True)
    ordered = values[np.lexsort((values, blocks))].astype(np.float64)
    return starts[first + counts // 2], ordered[first + (quantile * (counts - 1)).astype(np.intp)]


def baseline(values: Series, times: FrameTimes, block_s: float, quantile: float) -> Series:
    """A slow curve through a quantile of the values; NaN if there are none."""
    middles, levels = block_quantiles(values, times, block_s, quantile)
    if not len(levels):
        return np.full(len(times), np.nan)
    # The median of three blocks lets none of them bend the curve alone.
    padded = np.pad(levels, 1, mode="reflect")
    levels = np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)
    return np.interp(times.starts, middles, levels)


def _mean_between(
    values: Series | Mask, first: NDArray[np.intp], stop: NDArray[np.intp]
) -> NDArray[np.float64]:
    known = np.isfinite(values)
    totals = np.append(0, np.cumsum(np.where(known, values, 0), dtype=np.float64))
    counts = np.append(0, np.cumsum(known))
    with np.errstate(invalid="ignore"):
        return (totals[stop] - totals[first]) / (counts[stop] - counts[first])


Seconds = NDArray[np.float64]


class CumulativeDuration:
    """A running total, so that a window costs two look-ups however long it is."""

    def __init__(self, start_s: Seconds, end_s: Seconds) -> None:
        """The stretches are in order and do not overlap."""
        self._starts = np.append(-np.inf, start_s)
        self._lengths = np.append(0.0, end_s - start_s)
        self._before = np.cumsum(self._lengths) - self._lengths

    def between(self, start_s: Seconds, end_s: Seconds) -> Seconds:
        return np.maximum(self._until(end_s) - self._until(start_s), 0)

    def _until(self, time_s: Seconds) -> Seconds:
        row = np.searchsorted(self._starts, time_s, side="right") - 1
        return self._before[row] + np.minimum(time_s - self._starts[row], self._lengths[row])
