"""The 36 blink features of a window, after Lindberg and Claesson (2021)."""

import numpy as np
from numpy.typing import NDArray

from ..events.blinks import Blinks
from ..events.definitions import PUBLISHED
from ..events.events import BLINK_KINDS
from ..events.tally import Seconds
from ..eyes.states import EyeState
from .perclos import Perclos, enough_usable

_STATISTICS = ("mean_ms", "median_ms", "variance_ms2")
FEATURES = (
    *(f"{kind}_{name}" for kind in BLINK_KINDS for name in ("count", *_STATISTICS)),
    *(f"{phase}_{name}" for phase in ("closing", "opening") for name in _STATISTICS),
    "all_blinks_count",
    "longest_blink_ms",
    "closed_ms",
    "partial_ms",
    "perclos",
    "half_perclos",
)


def blink_features(blinks: Blinks, start_s: Seconds, end_s: Seconds) -> NDArray[np.float64]:
    """A row of `FEATURES` for each window. A blink belongs to the window in which it starts.

    A statistic of no blinks is NaN, and so is the whole row if too little time is usable.
    """
    kinds = PUBLISHED.kinds(blinks.duration_s, blinks.closed_s)
    closed, partial = Perclos(blinks), Perclos(blinks, EyeState.PARTIAL)
    over_time = np.column_stack(
        [1000 * share.time.between(start_s, end_s) for share in (closed, partial)]
        + [share.between(start_s, end_s) for share in (closed, partial)]
    )
    firsts, stops = np.searchsorted(blinks.start_s, np.stack([start_s, end_s]) - 1e-6)
    table = np.full((len(start_s), len(FEATURES)), np.nan)
    for window in np.flatnonzero(np.isfinite(enough_usable(blinks.runs, start_s, end_s))):
        rows = slice(firsts[window], stops[window])
        durations = blinks.duration_s[rows]
        values: list[float] = []
        for kind in BLINK_KINDS:
            of_kind = durations[kinds[rows] == kind]
            values += [len(of_kind), *_statistics(of_kind)]
        values += [*_statistics(blinks.closing_s[rows]), *_statistics(blinks.opening_s[rows])]
        values += [len(durations), 1000 * durations.max() if len(durations) else np.nan]
        table[window] = [*values, *over_time[window]]
    return table


def _statistics(seconds: Seconds) -> list[float]:
    known_ms = 1000 * seconds[np.isfinite(seconds)]
    if not len(known_ms):
        return [np.nan] * len(_STATISTICS)
    return [float(statistic(known_ms)) for statistic in (np.mean, np.median, np.var)]
