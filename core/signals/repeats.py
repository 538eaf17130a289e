"""Find the frames that are no observation: a frozen picture, or padding up to a higher rate.

An encoder never repeats a picture exactly: it keeps refining it, and codes it afresh at each
keyframe. And at a low bit rate it repeats the picture of anyone who keeps still. So a small change
does not prove that a frame is new, nor does none prove that the camera is stuck.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from ..video import FrameTimes
from .intervals import IndexArray, Intervals, Mask
from .series import Series

FACE, FACE_PEAK, PICTURE = range(3)
"""The columns of `picture_change`."""
SAME = np.array([0.12, 1.5, 0.08])
"""A frame that changes by less than this, in each column, looks the same as the one before."""
NOISE_PEAK, NOISE_PEAK_LIMITS = 3.5, (3.5, 10.0)
"""Recoding changes no part of the face by more than this many times the mean, in grey levels."""
KEYFRAME_SHARE = 0.3
"""A keyframe changes the whole picture, by at least this share of what it does to the face."""
MIN_STILL_S, MAX_RECODING_S, SETTLING_S = 0.3, 0.25, 0.35
"""A still picture lasts this long. An encoder may take this long to recode it, and to settle."""
MIN_SAME, MIN_SAME_S = 0.5, 0.19
"""The least share of a settled picture's frames that are not recoded, and their least time."""
CONTEXT_S, GOING_ON_S = 1.5, 0.6
"""The time on each side of a still picture that shows whether the camera was lively, and
the time after it that shows how much the face goes on to change."""
LIVELY_CHANGE, LIVELY_SHARE = 0.22, 0.7
"""A lively face changes by this much in this share of frames."""
PLAINLY_LIVELY, MIN_SIDE_S = 4 * LIVELY_CHANGE, 0.3
"""The change that is needed where one side is missing or short, and the least time for it."""
RESUMING_SHARE = 0.4
"""A camera that resumes changes at once by this share of what it goes on to."""
JUMP, JUMP_LIMITS, MIN_JUMP_PEAK = 4.0, (2.0, 8.0), 15.0
"""After a freeze, the face changes this many times more than it goes on to."""
BLINK_PEAK = 10
"""Lids that move in a still face change one part of it by over this many times the mean."""
ALWAYS_FROZEN_S, ALL_FROZEN_S = 15.0, 4.0
"""Nobody who breathes is still for this long, and no recording of this length shows no change."""
MOVING_PEAK, REPEAT_SHARE = 8.0, 0.3
"""A face that changes by this much has moved. A repeat changes by under this share of that."""
MOVES_COMPARED, MIN_MOVES = 31, 6
"""How many frames with movement show together whether the video is padded there."""
MIN_INTERRUPTED, MAX_FLUENT, MIN_REGULAR = 0.7, 0.1, 0.45
"""In padded video, the shares of them: next to a repeat, between two others, and on the beat."""
FLUENT_SHARE, MAX_PERIOD_S = 0.5, 1.1


@dataclass(frozen=True, eq=False)
class Pictures:
    """The frames of a recording at its true rate."""

    frames: IndexArray
    """Every frame but those that are padding or unlit. It starts with 0."""
    frozen: Mask
    """For each frame of the recording, whether the picture is stuck."""
    still: Mask
    """And whether it does not change, be it stuck or a compressed one of someone keeping still."""

    @cached_property
    def rows(self) -> IndexArray:
        """For each frame of the recording, the row of `frames` that stands for it."""
        return np.searchsorted(self.frames, np.arange(len(self.frozen)), side="right") - 1


def find_pictures(change: Series, unlit: Mask, face_found: Mask, times: FrameTimes) -> Pictures:
    """Sort the frames by their `picture_change`. Where that is NaN, every frame is a picture."""
    lit = np.flatnonzero(~unlit | (times.starts == 0))
    if len(lit) < 3 or np.isnan(change[:, FACE]).all():
        return Pictures(lit, *np.zeros((2, len(times)), bool))
    interval_s = times.interval * len(times) / len(lit)
    frames = lit[~_find_padding(change[lit, FACE_PEAK].astype(np.float32), interval_s)]
    true_times = times if len(frames) == len(times) else FrameTimes(times.starts[frames])
    change = change[frames].astype(np.float32)
    still = _find_still(change, true_times)
    frozen = _find_frozen(still, change, face_found[frames], true_times)
    rows = Pictures(frames, unlit, unlit).rows
    return Pictures(frames, frozen[rows], still.mask[rows])


def _find_still(change: Series, times: FrameTimes) -> Intervals:
    """Find where the picture changes by no more than an encoder would make it."""
    face, peak = change[:, FACE], change[:, FACE_PEAK]
    same = np.asarray((change < SAME).all(axis=1))
    quiet = peak < np.clip(NOISE_PEAK * face, *NOISE_PEAK_LIMITS)
    keyframes = (change[:, PICTURE] > KEYFRAME_SHARE * face) & (peak < MIN_JUMP_PEAK)
    quiet |= keyframes & _shifted(same, 1) & _shifted(same, -1)
    recoded = Intervals.from_mask(~same, times)
    recoded = recoded[(recoded.duration_s <= MAX_RECODING_S) & ~recoded.any(~quiet)]
    cores = Intervals.from_mask(same | recoded.mask, times)
    same_share = cores.mean(same)
    cores = cores[(same_share * cores.duration_s >= MIN_SAME_S) & (same_share >= MIN_SAME)]
    if not len(cores):
        return cores
    settling = cores.widened(SETTLING_S, 0).mask & (quiet | same)
    still = Intervals.from_mask(settling, times)
    return still[still.overlaps(cores) & (still.duration_s >= MIN_STILL_S)]


def _find_frozen(still: Intervals, change: Series, face_found: Mask, times: FrameTimes) -> Mask:
    """Mark those of the still pictures that are a stuck camera's."""
    if not len(still):
        return still.mask
    face, same = change[:, FACE], (change < SAME).all(axis=1)
    # A camera freezes at once, in the middle of a lively picture. A person slows and starts.
    last = len(times) - 1
    around = still.widened(CONTEXT_S, CONTEXT_S)
    # A camera that stutters freezes again soon, so a side ends at the next still picture.
    first = np.maximum(around.first, np.append(0, still.last[:-1] + 1))
    stop = np.minimum(around.last, np.append(still.first[1:] - 1, last))
    before = Intervals(first, np.maximum(still.first - 1, 0), times)
    after = Intervals(np.minimum(still.last + 3, stop), np.maximum(stop, 1), times)
    at_start, at_end = still.first <= 1, still.last >= last - 1
    crowded = (first > around.first) | (stop < around.last)
    # The sensor's noise does not stop when a person does.
    noisy = (face > LIVELY_CHANGE) & (change[:, PICTURE] > SAME[PICTURE])

    def is_lively(side: Intervals) -> Mask:
        # With less to tell by, a side must be plainer.
        plain = side.mean(noisy | (face > PLAINLY_LIVELY)) * (side.duration_s >= MIN_SIDE_S)
        share = np.where(at_start | at_end | crowded, plain, side.mean(face > LIVELY_CHANGE))
        return share >= LIVELY_SHARE

    # An encoder may blend a little of the next picture into the last frozen one.
    restart = np.fmax(*(change[np.minimum(still.last + step, last)] for step in (1, 2)))
    going_on = np.nan_to_num(
        after.truncated(GOING_ON_S).mean(np.where(same, np.nan, face)), nan=np.inf
    )
    resumes = restart[:, FACE] > RESUMING_SHARE * going_on
    lively = (at_start | is_lively(before)) & (at_end | (is_lively(after) & resumes))
    jumps = restart[:, FACE] > np.clip(JUMP * going_on, *JUMP_LIMITS)
    jumps &= restart[:, FACE_PEAK] > MIN_JUMP_PEAK
    jumps &= restart[:, FACE_PEAK] < BLINK_PEAK * restart[:, FACE]
    jumps &= (stop == around.last) | (restart[:, FACE] > JUMP_LIMITS[1])
    # A clip of someone still has no side to tell by.
    whole = at_start & at_end
    lively &= ~whole
    frozen = lively | jumps | (still.duration_s > np.where(whole, ALL_FROZEN_S, ALWAYS_FROZEN_S))
    # An empty cabin is still too, unless its whole picture was lively.
    all_over = np.fmin(*(side.mean(change[:, PICTURE] > SAME[PICTURE]) for side in (before, after)))
    return still[np.where(still.mean(face_found) > 0.5, frozen, lively & (all_over > 0.5))].mask


def _find_padding(peak: Series, interval_s: float) -> Mask:
    """Mark the repeats, where the face moves only at a steady beat."""
    period = _estimate_period(peak, interval_s)
    if np.isnan(period).all():
        return np.zeros(len(peak), bool)
    known, reach = np.nan_to_num(peak), np.nan_to_num(period + 0.1).astype(int) - 1
    highest = np.zeros(len(peak))
    for shift in range(1, reach.max() + 1):
        beside = np.maximum(_shifted(known, shift), _shifted(known, -shift))
        np.maximum(highest, beside, out=highest, where=reach >= shift)
    repeats = np.where(known > MOVING_PEAK, known < REPEAT_SHARE * highest, known <= highest)
    # At over half the stated rate, new pictures can follow one another.
    dips = known < REPEAT_SHARE * np.minimum(_shifted(known, 1), _shifted(known, -1))
    repeats = np.where(reach > 0, repeats, dips) & np.isfinite(period) & np.isfinite(peak)
    repeats[0] = False
    # While the face is still, new pictures cannot be told from repeats, so the beat is kept.
    new = np.flatnonzero(~repeats)
    gaps = np.diff(new, append=len(peak))
    beats = np.maximum(np.round(gaps / np.nan_to_num(period[new], nan=1)), 1)
    since = np.arange(len(peak)) - np.repeat(new, gaps)
    beat = np.floor(since * np.repeat(beats / gaps, gaps) + 1e-6)
    return repeats & (beat == _shifted(beat, 1))


def _estimate_period(peak: Series, interval_s: float) -> Series:
    """Return the frames from one new picture to the next, or NaN where there is no padding.

    Only movement tells. It is fluent at the true rate, however the encoder treats a still face.
    """
    # An encoder goes on refining a picture that changed a lot, which is no movement.
    earlier = np.fmax(_shifted(peak, 1), _shifted(peak, 2))
    moves = 1 + np.flatnonzero((peak > np.fmax(MOVING_PEAK, REPEAT_SHARE * earlier))[1:-1])
    if len(moves) < MIN_MOVES:
        return np.full(len(peak), np.nan)
    beside = np.fmin(peak[moves - 1], peak[moves + 1])
    count = min(MOVES_COMPARED, len(moves) - 1)

    def share(marked: Mask) -> Series:
        return np.convolve(marked[1:], np.full(count, 1 / count), "valid")

    padded = share(beside < REPEAT_SHARE * peak[moves]) >= MIN_INTERRUPTED
    padded &= share((beside > MOVING_PEAK) & (beside > FLUENT_SHARE * peak[moves])) <= MAX_FLUENT
    # A picture in which nothing moved leaves a gap of several beats, so the short gaps count.
    gaps = np.sort(sliding_window_view(np.diff(moves).astype(np.float32), count)[padded])
    short = gaps[:, [count // 4]]
    on_beat = np.abs(gaps - short) <= np.maximum(1, short / 4)
    beat = (gaps * on_beat).sum(axis=1) / on_beat.sum(axis=1)
    steady = (on_beat.mean(axis=1) >= MIN_REGULAR) & (beat * interval_s <= MAX_PERIOD_S)
    period = np.full(len(padded), np.nan)
    period[padded] = np.where(steady, beat, np.nan)
    nearest = np.searchsorted(moves, np.arange(len(peak))) - count // 2 - 1
    return period[nearest.clip(0, len(period) - 1)]


def _shifted(values: NDArray[Any], rows: int) -> NDArray[Any]:
    """Return the values moved later by so many rows, or earlier if negative, and 0 beyond."""
    start = max(-rows, 0)
    return np.pad(values, (max(rows, 0), start))[start : start + len(values)]
