"""The 36 blink features as the forest reads them, in training and in use, and in plain words."""

import math

import numpy as np
from numpy.typing import NDArray

from ...events.definitions import TOLERANCE_S
from ...events.events import BLINK_KINDS
from ...events.tally import Seconds
from ...review.snapshot import Snapshot
from ..features import FEATURES

MIN_USABLE_S = 30.0
"""Or half the window, if that is less."""
PERCLOS = FEATURES.index("perclos")
_TOTALS = [name.endswith("_count") or name in ("closed_ms", "partial_ms") for name in FEATURES]
_NONE_IS_ZERO = [name.startswith((*BLINK_KINDS, "longest")) for name in FEATURES]

# The source's kinds, which no preset changes, go by their lengths so as not to be taken for those
# in the list of events.
_SUBJECTS = {
    "blink": "blinks up to 0.3 s",
    "long_blink": "blinks of 0.3 to 0.5 s",
    "microsleep": "blinks over 0.5 s",
    "half_blink": "half blinks up to 0.3 s",
    "half_long_blink": "half blinks of 0.3 to 0.5 s",
    "half_microsleep": "half blinks over 0.5 s",
}
_STATISTICS = {"mean_ms": "mean", "median_ms": "median", "variance_ms2": "spread of"}
WORDS = {
    **{f"{kind}_count": subject for kind, subject in _SUBJECTS.items()},
    **{
        f"{kind}_{statistic}": f"{word} length of {subject}"
        for kind, subject in _SUBJECTS.items()
        for statistic, word in _STATISTICS.items()
    },
    **{
        f"{phase}_{statistic}": f"{word} {phase} time"
        for phase in ("closing", "opening")
        for statistic, word in _STATISTICS.items()
    },
    "all_blinks_count": "all blinks",
    "longest_blink_ms": "longest blink",
    "closed_ms": "time closed",
    "partial_ms": "time partly closed",
    "perclos": "PERCLOS",
    "half_perclos": "half PERCLOS",
}


def forest_inputs(
    review: Snapshot, start_s: Seconds, end_s: Seconds, window_s: float
) -> NDArray[np.float32]:
    """A row of `FEATURES` for each window, all NaN if too little of it is usable.

    Counts and totals are scaled to `window_s` of usable time, or else a window that is short or
    partly hidden would read as awake.
    """
    blinks = review.findings.blinks
    # A closure that is under way counts whole, or eyes that stay shut would show no blink at all.
    under_way = np.searchsorted(blinks.end_s, start_s + 1e-6)
    start_s = np.minimum(start_s, np.append(blinks.start_s, np.inf)[under_way])
    usable_s = blinks.runs.usable.between(start_s, end_s)
    table = review.features(start_s, end_s)
    enough = has_figure(table) & (usable_s >= min(MIN_USABLE_S, window_s / 2) - TOLERANCE_S)
    table[:, _TOTALS] *= window_s / np.maximum(usable_s, 1)[:, None]
    table[:, _NONE_IS_ZERO] = np.nan_to_num(table[:, _NONE_IS_ZERO])
    # Rounding errors grow with the time into the drive, which the trees could learn from them.
    return np.where(enough[:, None], table.round(3), np.nan).astype(np.float32)


def has_figure(inputs: NDArray[np.floating]) -> NDArray[np.bool_]:
    return np.isfinite(inputs[:, PERCLOS])


def in_words(feature: str, value: float, window_s: float) -> str:
    """An input's value with its unit."""
    if math.isnan(value):
        return "not seen"
    if feature.endswith("_count"):
        return f"{60 * value / window_s:.1f} a minute" if value else "none"
    if feature.endswith("perclos"):
        return f"{value:.1f}%"
    if feature in ("closed_ms", "partial_ms"):
        return f"{60 * value / 1000 / window_s:.1f} s a minute"
    if feature.endswith("_ms2"):
        return f"±{math.sqrt(value):.0f} ms" if value else "none"
    return f"{value:.0f} ms" if value or feature.startswith(("closing", "opening")) else "none"
