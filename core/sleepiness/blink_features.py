"""Blink statistics over windows: the 36 features of Lindberg and Claesson (2021), and the trend."""

import numpy as np
from numpy.typing import NDArray

from ..events import PUBLISHED_DEFINITIONS, Events, EventStatus, KindOverrides
from ..eyes import BLINK_KINDS, EyeState
from ..signals import IndexArray, Intervals, Seconds
from .perclos import MIN_USABLE_S, MIN_USABLE_SHARE, Perclos, usable_time_or_nan

_WINDOWS_AT_ONCE = 4096
_STATISTICS = ("mean_ms", "median_ms", "variance_ms2")
BLINK_FEATURE_NAMES = (
    *(f"{kind}_{name}" for kind in BLINK_KINDS for name in ("count", *_STATISTICS)),
    *(f"{phase}_{name}" for phase in ("closing", "opening") for name in _STATISTICS),
    "all_blinks_count",
    "longest_blink_ms",
    "closed_ms",
    "partial_ms",
    "perclos",
    "half_perclos",
)
BLINK_TREND_WINDOW_S = 60.0


def compute_blink_features(
    overrides: KindOverrides, start_s: Seconds, end_s: Seconds
) -> NDArray[np.float64]:
    """Return a row of `BLINK_FEATURE_NAMES` for each window.

    A blink belongs to the window in which it starts. A statistic of no blinks is NaN, and so is the
    whole row if too little time is usable.
    """
    blinks, kinds = overrides.blinks, overrides.classify(PUBLISHED_DEFINITIONS)
    closed, partial = Perclos(blinks), Perclos(blinks, EyeState.PARTIAL)
    over_time = np.column_stack(
        [1000 * share.duration.between(start_s, end_s) for share in (closed, partial)]
        + [share.between(start_s, end_s) for share in (closed, partial)]
    )
    table = np.full((len(start_s), len(BLINK_FEATURE_NAMES)), np.nan)
    usable = np.flatnonzero(np.isfinite(usable_time_or_nan(blinks.runs, start_s, end_s)))
    for at in range(0, len(usable), _WINDOWS_AT_ONCE):
        rows = usable[at : at + _WINDOWS_AT_ONCE]
        bounds = np.searchsorted(blinks.start_s, np.stack([start_s[rows], end_s[rows]]) - 1e-6)
        columns = []
        for kind in BLINK_KINDS:
            duration_s = np.where(kinds == kind, blinks.duration_s, np.nan)
            columns += _window_statistics(duration_s, bounds)[:4]
        for phase_s in (blinks.closing_s, blinks.opening_s):
            columns += _window_statistics(phase_s, bounds)[1:4]
        count, *_, longest = _window_statistics(blinks.duration_s, bounds)
        table[rows] = np.column_stack([*columns, count, longest, over_time[rows]])
    return table


def _window_statistics(seconds: Seconds, bounds: IndexArray) -> list[NDArray[np.float64]]:
    """Return the count, mean, median, variance and maximum, in ms, between pairs of rows."""
    known = np.flatnonzero(np.isfinite(seconds))
    first, stop = np.searchsorted(known, bounds)
    count = stop - first
    window = np.repeat(np.arange(len(count)), count)
    # One sort of whole numbers puts the values of every window in order.
    distinct_ms, rank = np.unique(1000 * seconds[known], return_inverse=True)
    offset = window * len(distinct_ms)
    ordered = distinct_ms[np.sort(offset + rank[Intervals(first, stop - 1).indices]) - offset]
    divisor = np.where(count > 0, count, np.nan)
    mean = np.bincount(window, ordered, len(count)) / divisor
    variance = np.bincount(window, (ordered - mean[window]) ** 2, len(count)) / divisor
    positions = np.cumsum(count) - count + [(count - 1) // 2, count // 2, count - 1]
    below, above, longest = np.append(ordered, np.nan)[np.where(count > 0, positions, -1)]
    return [count.astype(np.float64), mean, (below + above) / 2, variance, longest]


class BlinkTrend:
    """The rate and mean duration of the blinks that start in a window and are not rejected."""

    def __init__(self, events: Events) -> None:
        counted = events.is_blink & (events.status != EventStatus.REJECTED)
        self._start_s = events.start_s[counted]
        self._total_ms = np.append(0, np.cumsum(events.duration_ms[counted]))

    def per_minute(self, start_s: Seconds, end_s: Seconds, usable_share: Seconds) -> Seconds:
        """Return the blinks per minute of usable time; NaN where too little is usable."""
        first, stop = self._rows(start_s, end_s)
        usable_s = usable_share * (end_s - start_s)
        enough = (usable_s >= MIN_USABLE_S) & (usable_share >= MIN_USABLE_SHARE)
        return 60 * (stop - first) / np.where(enough, usable_s, np.nan)

    def mean_ms(self, start_s: Seconds, end_s: Seconds) -> Seconds:
        """Return the mean blink duration of each window; NaN where it has no blink."""
        first, stop = self._rows(start_s, end_s)
        count = np.where(stop > first, stop - first, np.nan)
        return (self._total_ms[stop] - self._total_ms[first]) / count

    def _rows(self, start_s: Seconds, end_s: Seconds) -> NDArray[np.intp]:
        return np.searchsorted(self._start_s, np.stack([start_s, end_s]) - 1e-6)
