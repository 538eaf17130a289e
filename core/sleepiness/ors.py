"""Estimate the observer rating of sleepiness (ORS), as a sum of named terms.

It follows the scale's wording and was not trained on ratings: see models/ors_estimate.md.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..events import DURATION_TOLERANCE_S, SHORTEST_SLEEP_S, KindOverrides, LabelSource, Runs
from ..eyes import EyeState
from ..signals import CumulativeDuration, IndexArray, Interval, Intervals, Mask, Seconds

VERSION = 2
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

CLEAR_MICROSLEEP_S = 0.7
"""Closures longer than this foretell slow reactions. Briefer microsleeps only set a floor."""
FLOOR_BY_MICROSLEEPS = (0, 0.6, 1.6, 2.6)
"""The least that the scale's wording allows for 0, 1, 2 and more listed microsleeps."""
RECENT_S = 60.0
"""A lone microsleep holds the floor of two for this long. Rested people have one now and then."""
TOP_OF_LEVEL = 0.4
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
    OrsTerm("microsleeps", "over 0.7 s", (0, 1, 2, 3, 10), (0, 1.6, 1.8, 2.6, 2.7)),
    OrsTerm("long closures", "s beyond the first 1.5 s", (0, 1.5, 3), (0, 2, 2.5)),
    OrsTerm("slow blinks", "ms a blink", (0, 100), (0, 1.4)),
    OrsTerm("PERCLOS", "%", (5, 20, 50), (0, 0.5, 1.5)),
    OrsTerm("floor", "for the microsleeps listed", (0, 4), (0, 4)),
)
"""The last is a floor: it adds only what the others fall short of it."""
MICROSLEEPS, LONG_CLOSURES, SLOW_BLINKS, PERCLOS, FLOOR = range(len(TERMS))


@dataclass(frozen=True, eq=False)
class OrsEstimate:
    """The ORS estimate of some windows, with the measures behind it."""

    measures: NDArray[np.float64]
    """A row for each of the `TERMS` and a column for each window; NaN if too little is usable."""
    usable_s: Seconds
    listed: IndexArray
    """How many microsleeps each window lists, however brief."""

    @property
    def points(self) -> NDArray[np.float64]:
        """The points that each term adds, shaped like `measures`."""
        pairs = zip(TERMS, self.measures, strict=True)
        points = np.array([np.interp(row, term.measures, term.points) for term, row in pairs])
        # Slow blinks are no microsleeps, so beyond level 1 they only move it within its level.
        top = np.maximum(np.round(points[[MICROSLEEPS, FLOOR]].max(axis=0)), 1) + TOP_OF_LEVEL
        room = np.maximum(top - points[MICROSLEEPS] - points[PERCLOS], 0)
        points[SLOW_BLINKS] = np.minimum(points[SLOW_BLINKS], room)
        points[FLOOR] = np.maximum(points[FLOOR] - points[:FLOOR].sum(axis=0), 0)
        return points

    @property
    def ors(self) -> NDArray[np.float64]:
        """The estimate of each window, from 0 to 4."""
        return np.minimum(self.points.sum(axis=0), len(LEVELS) - 1)

    @property
    def likely_range(self) -> NDArray[np.float64]:
        """The lowest and the highest that a whole usable `WINDOW_S` would be likely to read.

        At the lowest, the driver was wide awake for the rest. At the highest, closures went on
        at the rate seen, with half a microsleep added to it so that none seen is not none there.
        """
        seen = np.minimum(self.usable_s / WINDOW_S, 1)
        low, high = self.measures.copy(), self.measures.copy()
        low[[SLOW_BLINKS, PERCLOS]] *= seen
        counts = np.array([high[MICROSLEEPS], self.listed])
        high[MICROSLEEPS], listed = counts + (counts + 0.5) * (1 - seen) / seen
        floor = np.interp(listed, range(len(FLOOR_BY_MICROSLEEPS)), FLOOR_BY_MICROSLEEPS)
        high[FLOOR] = np.maximum(high[FLOOR], floor)
        high[LONG_CLOSURES] /= seen
        return np.array([replace(self, measures=each).ors for each in (low, high)])


class OrsEstimator:
    """Computes the ORS estimate for any window of a drive.

    A closure counts by the time spent some way into it, so its effect grows while it goes on.
    """

    def __init__(
        self,
        overrides: KindOverrides,
        one_eyed: Sequence[Interval],
        clear_s: float = CLEAR_MICROSLEEP_S,
        slow_s: tuple[float, float] = SLOW_BLINK_S,
    ) -> None:
        blinks, in_yawn = overrides.blinks, overrides.ignored_by_ors
        runs, rows = blinks.runs, blinks.closed_runs
        counted = ~in_yawn[blinks.blink_of_closed_run] & ~_is_one_eyed(runs, rows, one_eyed)
        rows, blink_rows = rows[counted], blinks.blink_of_closed_run[counted]
        start_s, end_s = runs.start_s[rows], runs.end_s[rows]
        # A flurry of quick blinks is one event, but its closed time is not one closure.
        lifted_s = np.cumsum(runs.duration_s * ~runs.has_state(EyeState.UNKNOWN))[rows]
        lifted_s = np.diff(lifted_s, prepend=0) - (end_s - start_s)
        begins_blink = np.diff(blink_rows, prepend=-1) > 0
        begins = begins_blink | (lifted_s > FLICKER_S + DURATION_TOLERANCE_S)
        closed_before = np.cumsum(end_s - start_s) - (end_s - start_s)
        depth_s = closed_before - np.maximum.accumulate(closed_before * begins)
        into_blink_s = closed_before - np.maximum.accumulate(closed_before * begins_blink)
        full = blink_rows[begins_blink]

        def count_beyond(limit_s: float, depth_s: Seconds, confirmed: Mask) -> _Tally:
            reached_s = start_s + limit_s + DURATION_TOLERANCE_S - depth_s
            from_s = np.where(confirmed, blinks.end_s - DURATION_TOLERANCE_S, np.inf)
            np.minimum.at(from_s, blink_rows, np.where(reached_s < end_s, reached_s, np.inf))
            return _Tally(from_s[np.isfinite(from_s)], blinks.end_s[np.isfinite(from_s)])

        self._usable = runs.usable
        self._closed = CumulativeDuration(start_s, end_s)
        self._clear = count_beyond(clear_s, depth_s, np.zeros(len(in_yawn), bool))
        self._listed = count_beyond(SHORTEST_SLEEP_S, into_blink_s, overrides.always_microsleep)
        self._long = _time_at_depth(start_s, end_s, depth_s, LONG_CLOSURE_S, np.inf)
        self._blink_starts_s = blinks.start_s[full]
        self._slow = _time_at_depth(self._blink_starts_s, blinks.end_s[full], 0.0, *slow_s)

    def between(self, start_s: Seconds, end_s: Seconds) -> OrsEstimate:
        """Return the estimate for windows of up to `WINDOW_S`."""
        window = start_s, end_s
        usable_s = self._usable.between(*window)
        enough = usable_s >= MIN_USABLE_S - DURATION_TOLERANCE_S
        usable_s = np.maximum(usable_s, MIN_USABLE_S)
        before, until = (np.searchsorted(self._blink_starts_s, edge_s) for edge_s in window)
        is_recent = self._listed.between(np.maximum(start_s, end_s - RECENT_S), end_s) > 0
        listed = self._listed.between(*window)
        measures = [
            self._clear.between(*window),
            self._long.between(*window),
            1000 * self._slow.between(*window) / np.maximum(until - before, MIN_BLINKS),
            100 * self._closed.between(*window) / usable_s,
            np.take(FLOOR_BY_MICROSLEEPS, np.maximum(listed, 2 * is_recent), mode="clip"),
        ]
        return OrsEstimate(np.where(enough, measures, np.nan), usable_s, listed)


class _Tally(NamedTuple):
    """Closures that count in a window from when they are long enough until they have left it."""

    from_s: Seconds
    until_s: Seconds

    def between(self, start_s: Seconds, end_s: Seconds) -> IndexArray:
        over = np.searchsorted(self.until_s, start_s + DURATION_TOLERANCE_S)
        return np.maximum(np.searchsorted(self.from_s, end_s) - over, 0)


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
