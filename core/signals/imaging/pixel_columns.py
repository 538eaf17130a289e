"""Reduce any number of frames to one value per pixel column of a plot, without dropping any."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ...video import FrameTimes

BLOCK = 32


@dataclass(frozen=True, eq=False)
class PixelColumns:
    """A plot's columns, as equal slices of time. Every frame in view is in at least one."""

    edges: NDArray[np.float64]
    """The times between the columns: one more than there are columns."""
    first: NDArray[np.intp]
    """The frame on screen as each column begins."""
    stop: int
    """One past the last frame of the last column."""
    empty: NDArray[np.bool_]
    """Columns that begin in a hole of the timestamps and have no frame of their own."""

    @classmethod
    def across(cls, times: FrameTimes, start_s: float, end_s: float, count: int) -> "PixelColumns":
        """Divide a range of time into `count` columns."""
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
        """The frames in view."""
        return slice(int(self.first[0]), self.stop)

    def min_and_max(self, values: NDArray[np.floating]) -> NDArray[np.floating]:
        """Return each column's lowest and highest value, shape (columns, 2); NaN if it has none."""
        ends = [self._reduce(extreme, values[self.frames]) for extreme in (np.fmin, np.fmax)]
        return np.where(self.empty[:, None], np.nan, np.stack(ends, axis=1))

    def any_marked(self, marked: NDArray[np.bool_]) -> NDArray[np.bool_]:
        """Mark the columns that hold any marked frame."""
        return self._reduce(np.bitwise_or, marked[self.frames].view(np.uint8)) > self.empty

    def marked_share(self, marked: NDArray[np.bool_]) -> NDArray[np.float64]:
        """Return the share of each column's frames that are marked."""
        frames = np.flatnonzero(marked[self.frames]) + self.first[0]
        before, sizes = np.searchsorted(frames, self.first), np.diff(self.first, append=self.stop)
        return np.where(
            sizes, np.diff(before, append=len(frames)) / np.maximum(sizes, 1), marked[self.first]
        )

    def covered_by(
        self, start_s: NDArray[np.float64], end_s: NDArray[np.float64]
    ) -> NDArray[np.bool_]:
        """Mark the columns that any of these time intervals touches."""
        begun = np.searchsorted(np.sort(start_s), self.edges[1:])
        ended = np.searchsorted(np.sort(end_s), self.edges[:-1], side="right")
        return begun > ended

    def _reduce(self, how: np.ufunc, values: NDArray) -> NDArray:
        return how.reduceat(values, self.first - self.first[0])


class Envelope:
    """The extremes of a per-frame value. When zoomed far out it uses cached blocks of frames."""

    def __init__(self, values: NDArray[np.floating]) -> None:
        self.values = values

    def across(self, columns: PixelColumns) -> NDArray[np.floating]:
        """Return each column's lowest and highest value, shape (columns, 2)."""
        if columns.stop - columns.first[0] < 2 * BLOCK * len(columns):
            return columns.min_and_max(self.values)
        # A frame moves by less than half a column, and every block in view is in some column.
        blocks = replace(columns, first=columns.first // BLOCK, stop=-(-columns.stop // BLOCK))
        lowest, highest = (blocks.min_and_max(extremes) for extremes in self._blocks)
        return np.stack([lowest[:, 0], highest[:, 1]], axis=1)

    @cached_property
    def _blocks(self) -> list[NDArray[np.floating]]:
        starts = np.arange(0, len(self.values), BLOCK)
        return [extreme.reduceat(self.values, starts) for extreme in (np.fmin, np.fmax)]
