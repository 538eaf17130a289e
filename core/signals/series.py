"""Smooth per-frame values over time, so that no result depends on the frame rate."""

import numpy as np
from numpy.typing import NDArray

from ..video import FrameTimes

Series = NDArray[np.floating]
"""A row for each frame; NaN where there is no value."""


def moving_mean(
    values: Series | NDArray[np.bool_], times: FrameTimes, reach_s: float
) -> NDArray[np.float64]:
    """Average the values within `reach_s` either side of each frame, ignoring NaN."""
    starts = times.starts
    first = np.searchsorted(starts, starts - reach_s)
    return mean_between(values, first, np.searchsorted(starts, starts + reach_s, side="right"))


def mean_between(
    values: Series | NDArray[np.bool_], first: NDArray[np.intp], stop: NDArray[np.intp]
) -> NDArray[np.float64]:
    """Average `values[first:stop]` for each pair of bounds, ignoring NaN."""
    known = np.isfinite(values)
    totals = np.append(0, np.cumsum(np.where(known, values, 0), dtype=np.float64))
    counts = np.append(0, np.cumsum(known))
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
    blocks = (starts // block_s).astype(np.intp)
    _, first, counts = np.unique(blocks, return_index=True, return_counts=True)
    ordered = values[np.lexsort((values, blocks))].astype(np.float64)
    return starts[first + counts // 2], ordered[first + (quantile * (counts - 1)).astype(np.intp)]


def baseline(values: Series, times: FrameTimes, block_s: float, quantile: float) -> Series:
    """Fit a slow curve through a quantile of the values. It is NaN if there are none."""
    middles, levels = block_quantiles(values, times, block_s, quantile)
    if not len(levels):
        return np.full(len(times), np.nan)
    # The median of three blocks lets none of them bend the curve alone.
    padded = np.pad(levels, 1, mode="reflect")
    levels = np.median([padded[:-2], padded[1:-1], padded[2:]], axis=0)
    return np.interp(times.starts, middles, levels)
