"""Find the rows in which a tracker had lost the eye, however it marks them.

An aperture here is one eye's values, which fall as the lids close, with NaN for no value.
"""

import numpy as np
from numpy.typing import NDArray

from ..intervals import Mask
from ..series import Series, estimate_noise

OPEN_QUANTILE = 0.9
NOISE_BELOW_ZERO = 0.1
"""A share of the open aperture. Anything lower is a mark for no value."""
LOWERED, NEARLY_SHUT = 0.5, 0.3
"""Shares of the open aperture."""
ROUND_MARKS = 99, 100, 255, 999, 9999, 32767, 65535, 99999
MAX_MARKS = 3
MIN_NOISY_ROWS, NOISE_SD = 10, 4
MAX_EAR = 0.6
APPROACH_S, STEADY = 0.1, 0.85
"""Lids that are about to shut keep less than `STEADY` of their aperture of `APPROACH_S` before."""
SCALE_TOPS, MIN_JUMP_STEPS = (1, 100), 2
"""Where scores end, and the least jump to there, in the signal's usual steps."""
MIN_HIDDEN_CLOSURES = 2
MAX_JUMP_S = 0.07
"""Between rows further apart than this, real lids can go from open to shut."""
MIN_HELD_S, MIN_HELD_ROWS, MIN_CHANGING = 0.5, 10, 0.8
TOBII_CODES = 0, 1, 2, 3, 4
"""Older Tobii software grades validity from 0, certain, to 4, lost."""

Rows = NDArray[np.intp]


def find_poor_quality(quality: Series, min_share: float) -> Mask:
    """Mark the rows whose quality, on any scale from 0, is under a share of the usual."""
    stated = quality[np.isfinite(quality)]
    if not len(stated):
        return np.zeros(len(quality), bool)
    usual = np.quantile(stated[stated > 0], OPEN_QUANTILE) if (stated > 0).any() else 1
    return quality < min_share * usual


def is_validity_code(column: str, quality: Series) -> bool:
    """Return whether a column holds `TOBII_CODES`, and not 1 for valid."""
    values = np.unique(quality[np.isfinite(quality)])
    is_coded = np.isin(values, TOBII_CODES).all() and (4 in values or not values.any())
    return "validity" in column and bool(is_coded)


def without_closures(no_gaze: Mask, aperture: Series) -> Mask:
    """Keep the runs of lost gaze in which the lids stay apart, so that no closure explains it."""
    first, stop = find_runs(no_gaze)
    unexplained = _count_in(aperture < LOWERED * _open_level(aperture), first, stop) == 0
    return _to_mask(first[unexplained], stop[unexplained], len(aperture))


def find_hidden_closures(lost: Mask, aperture: Series, interval_s: float) -> Mask:
    """Mark the closures among lost rows, if a quality drops in most closures, as a gaze's does.

    The lids must be seen to close into such a run, stay low in it, and open out of it.
    """
    level = _open_level(np.where(lost, np.nan, aperture))
    lowered = (aperture < LOWERED * level) & (aperture >= -NOISE_BELOW_ZERO * level)
    first, stop = find_runs(lost)
    beside, further = _look_outside(aperture, first, stop, _reach(interval_s))
    glides = ((beside < STEADY * further) | (beside < LOWERED * level)).all(axis=0)
    hidden = glides & (2 * _count_in(lowered & (aperture != -1), first, stop) > stop - first)
    left_valid = (_count_in(lost, *find_runs(lowered)) == 0).sum()
    hidden &= hidden.sum() >= max(MIN_HIDDEN_CLOSURES, left_valid + 1)
    return _to_mask(first[hidden], stop[hidden], len(aperture))


def find_marks(aperture: Series, interval_s: float, is_ear: bool) -> Mask:
    """Mark the constants that stand for no value: those that the signal jumps to, or sticks at."""
    lost = np.zeros(len(aperture), bool)
    first, _ = _find_long_repeats(aperture, interval_s)
    held = np.unique(aperture[first])[-MAX_MARKS:].tolist()
    for mark in sorted({*ROUND_MARKS, 1, *held}, reverse=True):
        if (at_mark := aperture == mark).any():
            rest = np.where(at_mark | lost | (aperture < 0), np.nan, aperture)
            lost |= at_mark & _is_out_of_reach(mark, rest, is_ear)
    level = _open_level(np.where(lost, np.nan, aperture))
    lost |= (aperture < -NOISE_BELOW_ZERO * level) | (aperture == -1)
    aperture = np.where(lost, np.nan, aperture)
    lost |= _find_jumps_to(0, aperture, level, interval_s, is_ear)
    if level * LOWERED > 1 and (aperture % 1 > 0).any():  # In whole pixels, 1 is a measurement.
        lost |= _find_jumps_to(1, aperture, level, interval_s, is_ear)
    return lost | _find_jumps_to_top(aperture) | _find_held(aperture, level, interval_s)


def find_runs(mask: Mask) -> tuple[Rows, Rows]:
    """Return the first row of each run of true values, and the row after its last."""
    edges = np.flatnonzero(np.diff(mask, prepend=False, append=False))
    return edges[::2], edges[1::2]


def _open_level(aperture: Series) -> float:
    positive = aperture[aperture > 0]
    return float(np.quantile(positive, OPEN_QUANTILE)) if len(positive) else 0


def _is_out_of_reach(mark: float, rest: Series, is_ear: bool) -> bool:
    """Return whether a value lies clear above the rest, unlike a score that saturates."""
    values = rest[np.isfinite(rest)]
    if not len(values):
        return (is_ear and mark == 1) or mark in ROUND_MARKS
    highest = np.quantile(values, 0.99)
    if is_ear and highest < MAX_EAR and mark >= 1 and len(np.unique(values)) > 1:
        return True
    if mark in ROUND_MARKS and mark != 100:
        return bool(mark > 2 * highest)
    # Without noise, the rest may be only the flanks of blinks from a constant open level.
    noise = estimate_noise(values) if len(values) >= MIN_NOISY_ROWS else 0
    return bool(0 < noise < 0.1 * highest and mark > values.max() + NOISE_SD * noise)


def _find_jumps_to(
    mark: int, aperture: Series, level: float, interval_s: float, is_ear: bool
) -> Mask:
    """Mark the runs of a low value that open lids border, with no closing or opening between."""
    at_mark = aperture == mark
    rest = aperture[(aperture > 0) & ~at_mark]
    if not at_mark.any() or len(rest) < MIN_NOISY_ROWS or not estimate_noise(rest):
        return np.zeros(len(aperture), bool)  # Drawn or two-valued: it always jumps.
    shuts_elsewhere = (rest < NEARLY_SHUT * level).any()
    if interval_s > MAX_JUMP_S and not (is_ear or shuts_elsewhere):
        return np.zeros(len(aperture), bool)
    first, stop = find_runs(at_mark)
    beside, further = _look_outside(aperture, first, stop, _reach(interval_s))
    jumps = (beside > LOWERED * level) & ~(beside < STEADY * further)
    glides = np.isfinite(beside) & ~jumps
    lost = jumps.any(axis=0) & ~glides.any(axis=0)
    if 2 * lost.sum() > len(first):  # Then it is this tracker's mark, and one jump is enough.
        lost = ~glides.all(axis=0)
    return _to_mask(first[lost], stop[lost], len(aperture))


def _find_jumps_to_top(aperture: Series) -> Mask:
    """Mark the runs at the open end of a score's scale, if it jumps there and does not saturate."""
    top = np.fmax.reduce(aperture, initial=0)
    at_top, rest = aperture == top, aperture[aperture < top]
    is_score = top in SCALE_TOPS and len(rest) >= MIN_NOISY_ROWS
    noise = estimate_noise(rest) if is_score and np.median(rest) > LOWERED * top else 0
    if not 0 < noise < 0.1 * top:
        return np.zeros(len(aperture), bool)
    first, stop = find_runs(at_top)
    beside, further = _look_outside(aperture, first, stop, 1)
    jumps = top - beside > np.fmax(MIN_JUMP_STEPS * noise, beside - further)
    lost = jumps.any(axis=0) & (jumps | np.isnan(beside)).all(axis=0) & (stop - first > 1)
    if 2 * (stop - first)[lost].sum() <= at_top.sum():
        return np.zeros(len(aperture), bool)
    lost |= jumps.any(axis=0) & (stop - first >= MIN_HELD_ROWS)
    return _to_mask(first[lost], stop[lost], len(aperture))


def _find_held(aperture: Series, level: float, interval_s: float) -> Mask:
    """Mark where a noisy signal repeats one open value, as a tracker does that holds its last."""
    first, stop = _find_long_repeats(aperture, interval_s)
    values = aperture[first]
    # A score may rest at either end of its scale.
    is_open = (values > LOWERED * level) & (values < np.fmax.reduce(aperture, initial=0))
    held = _to_mask(first[is_open], stop[is_open], len(aperture))
    others = (aperture[1:] == aperture[:-1])[(~held & (aperture > LOWERED * level))[1:]]
    return held & (len(others) >= MIN_NOISY_ROWS and 1 - others.mean() >= MIN_CHANGING)


def _find_long_repeats(aperture: Series, interval_s: float) -> tuple[Rows, Rows]:
    first, stop = find_runs(np.append(False, aperture[1:] == aperture[:-1]))
    long = stop - first >= max(MIN_HELD_S / interval_s, MIN_HELD_ROWS)
    return first[long], stop[long]


def _reach(interval_s: float) -> int:
    return max(round(APPROACH_S / interval_s), 1)


def _look_outside(aperture: Series, first: Rows, stop: Rows, reach: int) -> tuple[Series, Series]:
    """Return the values just before and after each run, and those `reach` rows further out."""
    padded = np.pad(aperture, reach + 1, constant_values=np.nan)
    beside = np.stack([padded[first + reach], padded[stop + reach + 1]])
    return beside, np.stack([padded[first], padded[stop + 2 * reach + 1]])


def _count_in(mask: Mask, first: Rows, stop: Rows) -> Rows:
    """Count the true values in each run of rows."""
    counts = np.append(0, np.cumsum(mask))
    return counts[stop] - counts[first]


def _to_mask(first: Rows, stop: Rows, length: int) -> Mask:
    steps = np.zeros(length + 1, np.int8)
    steps[first] += 1
    steps[stop] -= 1
    return np.cumsum(steps[:-1], dtype=np.int8) > 0
