"""Smooth per-frame values over time, so that no result depends on the frame rate."""

import numpy as np
from numpy.typing import NDArray

from ..video import FrameTimes

Series = NDArray[np.floating]
"""A row for each frame; NaN where there is no value."""
BLOCK_FRAMES = 1 << 15


def _split_frames(count: int) -> list[slice]:
    """Cut the frames into blocks, so that the temporary arrays of a long recording stay small."""
    return [slice(first, first + BLOCK_FRAMES) for first in range(0, count, BLOCK_FRAMES)]


def moving_mean(
    values: Series | NDArray[np.bool_], times: FrameTimes, reach_s: float
) -> NDArray[np.float64]:
    """Average the values within `reach_s` either side of each frame, ignoring NaN."""
    starts, sums, means = times.starts, _RunningSums(values), np.empty(len(times))
    for block in _split_frames(len(times)):
        first = np.searchsorted(starts, starts[block] - reach_s)
        stop = np.searchsorted(starts, starts[block] + reach_s, side="right")
        means[block] = sums.mean(first, stop)
    return means


def mean_between(
    values: Series | NDArray[np.bool_], first: NDArray[np.intp], stop: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Average `values[first:stop]` for each pair of bounds, ignoring NaN."""
    return _RunningSums(values).mean(first, stop) if np.size(first) else np.empty(np.shape(first))


class _RunningSums:
    """The total and the count of the finite values before each row."""

    def __init__(self, values: Series | NDArray[np.bool_]) -> None:
        known = np.isfinite(values)
        self._totals, self._counts = np.zeros(len(values) + 1), np.zeros(len(values) + 1, np.int32)
        np.copyto(self._totals[1:], values, where=known)
        self._counts[1:] = known
        for sums in self._totals, self._counts:
            np.add.accumulate(sums, out=sums, dtype=sums.dtype)

    def mean(self, first: NDArray[np.intp], stop: NDArray[np.intp]) -> NDArray[np.float64]:
        totals, counts = self._totals, self._counts
        with np.errstate(invalid="ignore"):
            return (totals[stop] - totals[first]) / (counts[stop] - counts[first])


def estimate_noise(values: Series) -> np.floating | float:
    """Estimate the noise's standard deviation as the median step. `values` has no NaN."""
    return np.median(np.abs(np.diff(values))) if len(values) > 1 else 0


def block_quantiles(
    values: Series, times: FrameTimes, block_s: float, quantile: float
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Cut the time into blocks, and return the middle time and quantile of each that has values."""
    known = np.isfinite(values)
    starts, values = times.starts[known], values[known]
    blocks = starts[-1] // block_s + 1 if len(starts) else 0
    first = np.unique(np.searchsorted(starts, block_s * np.arange(blocks)))
    counts = np.diff(first, append=len(starts))
    ranks = (quantile * (counts - 1)).astype(np.intp).tolist()
    parts = zip(first.tolist(), counts.tolist(), ranks, strict=True)
    levels = [np.sort(values[start : start + count])[rank] for start, count, rank in parts]
    return starts[first + counts // 2], np.array(levels, np.float64)


def baseline(values: Series, times: FrameTimes, block_s: float, quantile: float) -> Series:
    """Fit a slow curve through a quantile of the values. It is NaN if there are none."""
    middles, levels = block_quantiles(values, times, block_s, quantile)
    if not len(levels):
        return np.broadcast_to(np.nan, len(times))
    # The median of three blocks lets none of them bend the curve alone.
    padded = np.pad(levels, 1, mode="reflect")
    levels = np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)
    return np.interp(times.starts, middles, levels)
