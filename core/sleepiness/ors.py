"""Estimate the observer rating of sleepiness (ORS), as a sum of four named terms.

It follows the scale's wording and was not trained on ratings: see models/ors_estimate.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..events import DURATION_TOLERANCE_S, Blinks, LabelSource, Runs
from ..eyes import EyeState
from ..signals import CumulativeDuration, IndexArray, Interval, Intervals, Mask, Seconds

VERSION = 1
WINDOW_S = 180.0
MIN_USABLE_S = 30.0
LEVELS = (
    "awake",
    "a little sleepy",
    "struggling",
    "repeated microsleeps",
    "dropping off",
)
"""The opening words of each level as an observer is shown it."""

MICROSLEEP_RAMP_S = (0.7, 1.0)
"""A closure counts as no microsleep at the first closed time and as a whole one at the second."""
LONG_CLOSURE_S = 1.5
SLOW_BLINK_S = (0.4, 1.0)
"""The part of a blink's duration that counts as slowness."""
MIN_BLINKS = 10
"""Slowness is averaged over at least this many, or one slow blink would fill the term."""
FLICKER_S = 0.07
"""Lids that lift for longer than this end a closure."""


@dataclass(frozen=True)
class OrsTerm:
    """One term of the estimate: a rising curve from a measure to points, flat beyond its ends."""

    name: str
    unit: str
    measures: tuple[float, ...]
    points: tuple[float, ...]


TERMS = (
    OrsTerm("microsleeps", "in 3 minutes", (0, 1, 2, 4, 10), (0, 1.5, 1.8, 2.4, 2.6)),
    OrsTerm("long closures", "s closed beyond the first 1.5 s", (0, 1.5, 3), (0, 2, 2.5)),
    OrsTerm("slow blinks", "ms a blink", (0, 200), (0, 1.2)),
    OrsTerm("PERCLOS", "%", (5, 20, 50), (0, 0.5, 1.5)),
)


@dataclass(frozen=True, eq=False)
class OrsEstimate:
    """The ORS estimate of some windows, with the measures behind it."""

    measures: NDArray[np.float64]
    """A row for each of the `TERMS` and a column for each window; NaN if too little is usable."""

    @property
    def points(self) -> NDArray[np.float64]:
        """The points that each term adds, shaped like `measures`."""
        pairs = zip(TERMS, self.measures, strict=True)
        return np.array([np.interp(row, term.measures, term.points) for term, row in pairs])

    @property
    def ors(self) -> NDArray[np.float64]:
        """The estimate of each window, from 0 to 4."""
        return np.minimum(self.points.sum(axis=0), len(LEVELS) - 1)


class OrsEstimator:
    """Computes the ORS estimate for any window of a drive.

    A closure counts by the time spent some way into it, so its effect grows while it goes on.
    """

    def __init__(
        self,
        blinks: Blinks,
        in_yawn: Mask,
        one_eyed: Sequence[Interval],
        ramp_s: tuple[float, float] = MICROSLEEP_RAMP_S,
        slow_s: tuple[float, float] = SLOW_BLINK_S,
    ) -> None:
        self._ramp_s = ramp_s
        runs, rows = blinks.runs, blinks.closed_runs
        counted = ~in_yawn[blinks.blink_of_closed_run] & ~_is_one_eyed(runs, rows, one_eyed)
        rows, blink_rows = rows[counted], blinks.blink_of_closed_run[counted]
        start_s, end_s = runs.start_s[rows], runs.end_s[rows]
        # A flurry of quick blinks is one event, but its closed time is not one closure.
        lifted_s = np.cumsum(runs.duration_s * ~runs.has_state(EyeState.UNKNOWN))[rows]
        lifted_s = np.diff(lifted_s, prepend=0) - (end_s - start_s)
        begins = (np.diff(blink_rows, prepend=-1) > 0) | (
            lifted_s > FLICKER_S + DURATION_TOLERANCE_S
        )
        closed_before = np.cumsum(end_s - start_s) - (end_s - start_s)
        depth_s = closed_before - np.maximum.accumulate(closed_before * begins)
        full = np.unique(blink_rows)

        self._usable = runs.usable
        self._closed = CumulativeDuration(start_s, end_s)
        self._microsleep = _time_at_depth(start_s, end_s, depth_s, *ramp_s)
        self._long = _time_at_depth(start_s, end_s, depth_s, LONG_CLOSURE_S, np.inf)
        self._blink_starts_s = blinks.start_s[full]
        self._slow = _time_at_depth(self._blink_starts_s, blinks.end_s[full], 0.0, *slow_s)

    def between(self, start_s: Seconds, end_s: Seconds) -> OrsEstimate:
        """Return the estimate for windows of up to `WINDOW_S`."""
        window = start_s, end_s
        usable_s = self._usable.between(*window)
        enough = usable_s >= MIN_USABLE_S - DURATION_TOLERANCE_S
        usable_s = np.maximum(usable_s, MIN_USABLE_S)
        microsleeps = self._microsleep.between(*window) / np.ptp(self._ramp_s)
        before, until = (np.searchsorted(self._blink_starts_s, edge_s) for edge_s in window)
        measures = [
            WINDOW_S * microsleeps / usable_s,
            self._long.between(*window),
            1000 * self._slow.between(*window) / np.maximum(until - before, MIN_BLINKS),
            100 * self._closed.between(*window) / usable_s,
        ]
        return OrsEstimate(np.where(enough, measures, np.nan))


def nearest_level(ors: float) -> int:
    """Return the index into `LEVELS` of an estimate, as it is shown with one decimal."""
    return int(round(ors, 1) + 0.5)


def _is_one_eyed(runs: Runs, rows: IndexArray, closures: Sequence[Interval]) -> Mask:
    """Mark the runs in one-eyed closures, except those that a reviewer set or confirmed."""
    inside = Intervals.from_pairs(closures).contains(runs.first[rows])
    return inside & runs.has_source(LabelSource.MODEL)[rows]


def _time_at_depth(
    start_s: Seconds, end_s: Seconds, depth_s: Seconds | float, low_s: float, high_s: float
) -> CumulativeDuration:
    """Add up the parts of intervals that lie from `low_s` to `high_s` into their blink.

    Each interval begins `depth_s` into its blink.
    """
    blink_start_s = start_s - depth_s
    start_s, end_s = (
        np.maximum(start_s, blink_start_s + low_s),
        np.minimum(end_s, blink_start_s + high_s),
    )
    rows = np.flatnonzero(end_s > start_s)
    return CumulativeDuration(start_s[rows], end_s[rows])
