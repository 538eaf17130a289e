"""Find the frames that are no observation: a frozen picture, or padding up to a higher rate.

An encoder never repeats a picture exactly: it keeps refining it, and codes it afresh at each
keyframe. And at a low bit rate it repeats the picture of anyone who keeps still. So a small change
does not prove that a frame is new, nor does none prove that the camera is stuck.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..video import FrameTimes
from .intervals import IndexArray, Intervals, Mask
from .series import Series, block_quantiles, moving_mean

FACE, FACE_PEAK, PICTURE = range(3)
"""The columns of `picture_change`."""
SAME = np.array([0.12, 1.5, 0.08])
"""A frame that changes by less than this, in each column, looks the same as the one before."""
NOISE_PEAK, MAX_NOISE_PEAK = 2.5, 10.0
"""Noise changes no part of the face by more than this many times the mean, or grey levels."""
MIN_STILL_S, MAX_RECODING_S, SETTLING_S = 0.3, 0.25, 0.35
"""A still picture lasts this long. An encoder may take this long to recode it, and to settle."""
CONTEXT_S = 0.6
"""The time on each side of a still picture that shows whether the camera was lively."""
LIVELY_CHANGE = 0.25
JUMP, MIN_JUMP_PEAK = 4.0, 15.0
"""After a frozen picture, the face changes this many times more than it goes on to."""
ALWAYS_FROZEN_S = 15.0
"""Nobody who breathes is still for this long."""
PADDING_SHARE, PADDING_REACH_S = 0.3, 0.55
"""A repeat changes by under this share of the new pictures within reach on both sides of it."""
CADENCE_S, MIN_REPEATS, MIN_REGULAR = 3.0, 0.3, 0.8
"""Within this time either way, padding is this share of frames, and this share of gaps is alike."""
SLOW_CADENCE_S = 0.16


@dataclass(frozen=True, eq=False)
class Pictures:
    """The frames of a recording at its true rate."""

    frames: IndexArray
    """Every frame but those that are padding or unlit. It starts with 0."""
    frozen: Mask
    """For each frame of the recording, whether the picture is stuck."""

    @cached_property
    def rows(self) -> IndexArray:
        """For each frame of the recording, the row of `frames` that stands for it."""
        return np.searchsorted(self.frames, np.arange(len(self.frozen)), side="right") - 1


def find_pictures(change: Series, unlit: Mask, face_found: Mask, times: FrameTimes) -> Pictures:
    """Sort the frames by their `picture_change`. Where that is NaN, every frame is a picture."""
    lit = np.flatnonzero(~unlit | (times.starts == 0))
    if len(lit) < 3 or np.isnan(change[:, FACE]).all():
        return Pictures(lit, np.zeros(len(times), bool))
    lit_times = times if len(lit) == len(times) else FrameTimes(times.starts[lit])
    change = change[lit].astype(np.float32)
    frozen = _find_frozen(change, face_found[lit], lit_times)
    padding = _find_padding(change, frozen, lit_times)
    return Pictures(lit[~padding], frozen[Pictures(lit, unlit).rows])


def _find_frozen(change: Series, face_found: Mask, times: FrameTimes) -> Mask:
    face, peak = change[:, FACE], change[:, FACE_PEAK]
    same = (change < SAME).all(axis=1)
    quiet = peak < np.clip(NOISE_PEAK * face, SAME[FACE_PEAK], MAX_NOISE_PEAK)
    cores = Intervals.from_mask(same, times)
    cores = cores[cores.duration_s >= MIN_STILL_S]
    if not len(cores):
        return np.zeros(len(times), bool)
    recoded = Intervals.from_mask(~same, times)
    recoded = recoded[(recoded.duration_s <= MAX_RECODING_S) & ~recoded.any(~quiet)]
    still = Intervals.from_mask(same | recoded.mask, times)
    settling = still[still.overlaps(cores)].widened(SETTLING_S, 0).mask & (quiet | same)
    still = Intervals.from_mask(settling, times)
    still = still[still.overlaps(cores)]

    # A camera freezes at once, in the middle of a lively picture. A person comes to rest.
    last = len(times) - 1
    around = still.widened(CONTEXT_S, CONTEXT_S)
    before = Intervals(around.first, np.maximum(still.first - 1, 0), times)
    after = Intervals(np.minimum(still.last + 2, last), np.maximum(around.last, 1), times)
    resting = cores.mask | still.mask

    def is_lively(side: Intervals) -> Mask:
        changing = side.mean(np.where(same, np.nan, np.minimum(face, 4 * LIVELY_CHANGE)))
        return (changing > LIVELY_CHANGE) & ~side.any(resting)

    at_start, at_end = still.first <= 1, still.last >= last - 1
    lively = (at_start | is_lively(before)) & (at_end | is_lively(after))
    following = np.minimum(still.last + 1, last)
    going_on = np.nan_to_num(after.mean(np.where(same, np.nan, face)), nan=np.inf)
    jumps = (face[following] > JUMP * going_on) & (peak[following] > MIN_JUMP_PEAK)
    jumps &= ~after.any(resting)
    # A short clip of someone still has no side to tell by.
    lively &= ~(at_start & at_end)
    frozen = lively | jumps | (still.duration_s > ALWAYS_FROZEN_S)
    # An empty cabin is still too, unless its whole picture was lively.
    all_over = np.fmin(*(side.mean(change[:, PICTURE] > SAME[PICTURE]) for side in (before, after)))
    return still[np.where(still.mean(face_found) > 0.5, frozen, lively & (all_over > 0.5))].mask


def _find_padding(change: Series, frozen: Mask, times: FrameTimes) -> Mask:
    """Mark the repeats, where they come at a steady cadence."""
    face, reach = np.nan_to_num(change[:, FACE]), max(round(PADDING_REACH_S / times.interval), 1)
    repeats = face < PADDING_SHARE * _typical_peak(face, reach)
    repeats &= np.isfinite(change[:, FACE]) & ~frozen
    if repeats.mean() == 0:
        return repeats
    new = np.flatnonzero(~repeats & ~frozen)
    if len(new) < 3:
        return np.zeros(len(times), bool)
    gaps = np.full(len(times), np.nan)
    gaps[new[:-1]] = np.diff(new)
    usual = np.interp(times.starts, *block_quantiles(gaps, times, CADENCE_S, 0.5))

    def nearby(values: Series | Mask, counted: Mask) -> Series:
        return moving_mean(np.where(counted, values, np.nan), times, CADENCE_S)

    is_new = np.isfinite(gaps)
    regular = nearby(np.abs(gaps - usual) <= np.maximum(1, usual / 4), is_new) >= MIN_REGULAR
    # A drawing moves in steps too, but only a camera's new pictures differ all over.
    all_over = nearby(change[:, PICTURE] > SAME[PICTURE] / 2, is_new) > 0.5
    slow = usual * times.interval >= SLOW_CADENCE_S
    return repeats & regular & (all_over | slow) & (nearby(repeats, ~frozen) >= MIN_REPEATS)


def _typical_peak(values: Series, reach: int) -> Series:
    """Return the lower of the highest values within `reach` rows before and after each row."""
    padded = np.pad(values, reach, mode="reflect") if len(values) > reach else None
    if padded is None:
        return np.zeros(len(values))
    highest = padded[: len(padded) - reach + 1].copy()
    for shift in range(1, reach):
        np.maximum(highest, padded[shift : len(highest) + shift], out=highest)
    return np.minimum(highest[: len(values)], highest[reach + 1 :])
