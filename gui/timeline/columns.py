"""Reduces any number of frames to one value per pixel column, without dropping a frame."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ...core.video.times import FrameTimes


@dataclass(frozen=True, eq=False)
class Columns:
    """Equal slices of time. Every frame on screen in any of them belongs to at least one."""

    edges: NDArray[np.float64]
    """The times that part the columns: one more than there are columns."""
    first: NDArray[np.intp]
    """The frame on screen as each column begins."""
    stop: int
    """One past the last frame of the last column."""
    empty: NDArray[np.bool_]
    """Columns that begin in a hole of the timestamps and have no frame of their own."""

    @classmethod
    def across(cls, times: FrameTimes, start_s: float, end_s: float, count: int) -> "Columns":
        edges = np.linspace(start_s, end_s, max(count, 1) + 1)
        frames = np.maximum(np.searchsorted(times.starts, edges, side="right") - 1, 0)
        first, stop = frames[:-1], int(frames[-1]) + 1
        alone = np.diff(first, append=stop) <= 1
        # The last frame before a hole is drawn by the column in which it begins, if by no other.
        drawn_earlier = np.diff(first, prepend=first[0]) == 0
        return cls(edges, first, stop, alone & drawn_earlier & (edges[:-1] >= times.ends[first]))

    def __len__(self) -> int:
        return len(self.first)

    @property
    def centres(self) -> NDArray[np.float64]:
        return (self.edges[:-1] + self.edges[1:]) / 2

    @property
    def frames(self) -> slice:
        return slice(int(self.first[0]), self.stop)

    def lowest_and_highest(self, values: NDArray[np.floating]) -> NDArray[np.floating]:
        """Two values for each column; NaN where it holds nothing else."""
        ends = [self._reduce(extreme, values[self.frames]) for extreme in (np.fmin, np.fmax)]
        return np.where(self.empty[:, None], np.nan, np.stack(ends, axis=1))

    def holding(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """The columns with any marked frame."""
        return self._reduce(np.logical_or, marked[self.frames]) & ~self.empty

    def share_of(self, marked: NDArray[np.bool_]) -> NDArray[np.float64]:
        """The share of each column's frames that are marked."""
        counts = np.add.reduceat(marked[self.frames], self.first - self.first[0], dtype=np.int32)
        return counts / np.maximum(np.diff(self.first, append=self.stop), 1)

    def covered_by(
        self, start_s: NDArray[np.float64], end_s: NDArray[np.float64]
    ) -> NDArray[np.bool_]:
        """The columns that any of the stretches touches."""
        begun = np.searchsorted(np.sort(start_s), self.edges[1:])
        ended = np.searchsorted(np.sort(end_s), self.edges[:-1], side="right")
        return begun > ended

    def _reduce(self, how: np.ufunc, values: NDArray) -> NDArray:
        return how.reduceat(values, self.first - self.first[0])
