"""Tell from its shape which way a signal points, and turn a score of closure into an aperture."""

import numpy as np

from ..series import Series, estimate_noise
from .lost_tracking import ROUND_MARKS, find_runs

MIN_ROWS, MIN_SWING_SD = 30, 10
MAX_BLINK_S = 0.5
MAX_EXCURSION_SHARE = 1 / 3
MAX_UNIT_SCORE, MAX_ACTION_UNIT, MAX_PERCENT = 1.5, 5.5, 105
"""The highest values on the usual scales of closure: 0 to 1, 0 to 5, and 0 to 100."""


def rises_in_blinks(values: Series, interval_s: float) -> bool | None:
    """Return whether blinks are peaks (True) or dips (False), or None if the shape does not tell.

    The eyes rest on one side of the range and make brief trips to the other. A sleeper's eyes rest
    shut, but do not open for as briefly as a blink lasts.
    """
    values = values[np.isfinite(values)]
    if len(values) < MIN_ROWS:
        return None
    before, after = values[:-2], values[2:]
    # A spike is no blink. This is the median of each three rows.
    values = values[1:-1].clip(np.minimum(before, after), np.maximum(before, after))
    low, high = np.quantile(values, [0.005, 0.995])
    if high - low <= MIN_SWING_SD * estimate_noise(values):
        return None
    is_high = values > (low + high) / 2
    for rises, away in (True, is_high), (False, ~is_high):
        first, stop = find_runs(away)
        brief = (stop - first) * interval_s <= MAX_BLINK_S
        if away.mean() < MAX_EXCURSION_SHARE and brief.any() and brief.mean() >= 0.5:
            return rises
    return None


def closure_to_aperture(scores: Series) -> Series:
    """Return 1 less a score of closure, on a scale from 0 to 1. What is off the scale is NaN."""
    on_scale = scores[(scores >= 0) & (scores <= MAX_PERCENT)]
    if len(np.unique(unmarked := on_scale[~np.isin(on_scale, ROUND_MARKS)])) > 1:
        on_scale = unmarked
    highest = np.quantile(on_scale, 0.999) if len(on_scale) else 1
    top = 1 if highest <= MAX_UNIT_SCORE else highest if highest <= MAX_ACTION_UNIT else 100
    aperture = 1 - scores / top
    return np.where(
        (aperture >= -0.5) & (aperture <= 1.1) & (scores != -1), aperture.clip(0), np.nan
    )
