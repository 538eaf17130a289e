"""Intervals of frames: finding them in a mask, comparing them and adding up their time."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..video import FrameTimes
from .series import Series, mean_between

Mask = NDArray[np.bool_]
IndexArray = NDArray[np.intp]
Seconds = NDArray[np.float64]
Interval = tuple[int, int]
"""The first and the last frame, both included."""

EPSILON_S = 1e-4
"""Allows for rounding when a time is compared with a frame's."""


@dataclass(frozen=True, eq=False)
class Intervals:
    """Ranges of frames, or of the rows of any table, with both ends included.

    The methods that work in seconds need `times`.
    """

    first: IndexArray
    last: IndexArray
    times: FrameTimes | None = None

    @classmethod
    def from_mask(
        cls, mask: Mask, times: FrameTimes | None = None, *, split_before: Mask | None = None
    ) -> "Intervals":
        """Find the runs of true values.

        A run is split at each hole in `times`, and before each row marked in `split_before`.
        """
        continues = mask[1:] & mask[:-1]
        if times is not None:
            continues[times.before_holes] = False
        if split_before is not None:
            continues &= ~split_before[1:]
        first = np.flatnonzero(mask & ~np.append(False, continues))
        return cls(first, np.flatnonzero(mask & ~np.append(continues, False)), times)

    @classmethod
    def from_pairs(cls, pairs: Iterable[Interval], times: FrameTimes | None = None) -> "Intervals":
        first, last = np.array(list(pairs), np.intp).reshape(-1, 2).T
        return cls(first, last, times)

    @classmethod
    def concatenate(cls, *parts: "Intervals") -> "Intervals":
        """List the parts one after another, unsorted, on the times of the first."""
        first = np.concatenate([part.first for part in parts])
        return cls(first, np.concatenate([part.last for part in parts]), parts[0].times)

    def __len__(self) -> int:
        return len(self.first)

    def __iter__(self) -> Iterator[Interval]:
        return zip(self.first.tolist(), self.last.tolist(), strict=True)

    def __getitem__(self, selected: Mask | IndexArray) -> "Intervals":
        return Intervals(self.first[selected], self.last[selected], self.times)

    @property
    def pairs(self) -> list[Interval]:
        return list(self)

    @property
    def indices(self) -> IndexArray:
        """Every index from each `first` to its `last`."""
        lengths = self.last - self.first + 1
        return np.arange(lengths.sum()) + np.repeat(self.last + 1 - np.cumsum(lengths), lengths)

    def with_times(self, times: FrameTimes) -> "Intervals":
        return replace(self, times=times)

    def shifted(self, offset: int) -> "Intervals":
        return Intervals(self.first + offset, self.last + offset, self.times)

    def union(self) -> "Intervals":
        """Sort the intervals, and join those that overlap or are adjacent."""
        first, last = np.sort(self.first), np.sort(self.last)
        return Intervals(first, last, self.times)._joined(first[1:] > last[:-1] + 1)

    def subtract(self, others: "Intervals") -> "Intervals":
        """Return what is left of the intervals, in pieces, without the frames of `others`."""
        others = others.union()
        free_first = np.append(-1, others.last + 1)
        free_last = np.append(others.first - 1, np.iinfo(np.intp).max)
        gaps = Intervals(
            np.searchsorted(free_last, self.first),
            np.searchsorted(free_first, self.last, side="right") - 1,
        )
        whole, gap = np.repeat(np.arange(len(self)), gaps.last - gaps.first + 1), gaps.indices
        return Intervals(
            np.maximum(self.first[whole], free_first[gap]),
            np.minimum(self.last[whole], free_last[gap]),
            self.times,
        )

    def overlaps(self, others: "Intervals") -> Mask:
        """Mark the intervals that share a frame with any of `others`."""
        started = np.searchsorted(np.sort(others.first), self.last, side="right")
        return started > np.searchsorted(np.sort(others.last), self.first)

    def within(self, others: "Intervals") -> Mask:
        """Mark the intervals that lie wholly inside one of `others`."""
        order = np.argsort(others.first, kind="stable")
        furthest = np.append(-1, np.maximum.accumulate(others.last[order]))
        return furthest[np.searchsorted(others.first[order], self.first, "right")] >= self.last

    def contains(self, indices: IndexArray) -> Mask:
        """Mark the `indices` that lie inside any of the intervals."""
        return Intervals(indices, indices).overlaps(self)

    def mean(self, values: Series | Mask) -> NDArray[np.float64]:
        """Average per-frame values over each interval, ignoring NaN."""
        return mean_between(values, self.first, self.last + 1)

    def any(self, mask: Mask) -> Mask:
        """Mark the intervals that hold any frame of `mask`."""
        return np.less(*np.searchsorted(np.flatnonzero(mask), (self.first, self.last + 1)))

    @property
    def start_s(self) -> Seconds:
        return self._times.starts[self.first]

    @property
    def end_s(self) -> Seconds:
        return self._times.ends[self.last]

    @cached_property
    def duration_s(self) -> Seconds:
        return self.end_s - self.start_s

    @property
    def mask(self) -> Mask:
        """For each frame of the recording, whether it is in any interval."""
        steps = np.zeros(len(self._times) + 1, np.int32)
        np.add.at(steps, self.first, 1)
        np.add.at(steps, self.last + 1, -1)
        return np.cumsum(steps[:-1], dtype=np.int32) > 0

    def widened(self, before_s: float, after_s: float) -> "Intervals":
        """Extend each interval backwards and forwards in time. The results may overlap."""
        starts = self._times.starts
        first = np.searchsorted(starts, starts[self.first] - before_s - EPSILON_S)
        last = np.searchsorted(starts, starts[self.last] + after_s + EPSILON_S) - 1
        return Intervals(first, last, self.times)

    def truncated(self, length_s: float) -> "Intervals":
        """Keep the first `length_s` of each interval."""
        last = np.searchsorted(self._times.starts, self.start_s + length_s + EPSILON_S) - 1
        return Intervals(self.first, np.minimum(last, self.last), self.times)

    def merged(self, gap_s: float) -> "Intervals":
        """Join neighbours that are at most `gap_s` apart. The intervals must be in order."""
        return self._joined(self.start_s[1:] - self.end_s[:-1] > gap_s)

    def _joined(self, apart: Mask) -> "Intervals":
        """Join each interval to the next, except where `apart` is true."""
        if not len(self):
            return self
        first, last = self.first[np.append(True, apart)], self.last[np.append(apart, True)]
        return Intervals(first, last, self.times)

    @property
    def _times(self) -> FrameTimes:
        if self.times is None:
            raise ValueError("these intervals have no frame times; call with_times first")
        return self.times


def hysteresis(core: Mask, allowed: Mask, times: FrameTimes, reach_s: float) -> Intervals:
    """Grow the `core` frames into intervals, by up to `reach_s` through adjacent `allowed` ones."""
    near = Intervals.from_mask(core, times).widened(reach_s, reach_s).mask
    candidates = Intervals.from_mask(core | (allowed & near), times)
    return candidates[candidates.any(core)]


class CumulativeDuration:
    """How much of a set of time intervals falls in any window.

    It keeps a running total, so a window costs two look-ups however long it is.
    """

    def __init__(self, start_s: Seconds, end_s: Seconds) -> None:
        """The intervals must be in order and must not overlap."""
        self._starts = np.append(-np.inf, start_s)
        self._lengths = np.append(0.0, end_s - start_s)
        self._before = np.cumsum(self._lengths) - self._lengths

    def between(self, start_s: Seconds, end_s: Seconds) -> Seconds:
        """Return the seconds of the intervals that lie in each window."""
        return np.maximum(self._until(end_s) - self._until(start_s), 0)

    def _until(self, time_s: Seconds) -> Seconds:
        row = np.searchsorted(self._starts, time_s, side="right") - 1
        return self._before[row] + np.minimum(time_s - self._starts[row], self._lengths[row])
