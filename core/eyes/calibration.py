"""Estimate what this driver's open eyes measure, and where the head and eyes usually point."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ..signals import (
    OPEN_SCORE,
    ChangeKind,
    Interval,
    Intervals,
    LidMeasure,
    Mask,
    Series,
    Signals,
    baseline,
    block_quantiles,
    estimate_noise,
    moving_mean,
)
from ..video import FrameTimes

MAX_OPEN_SCORE = 1.0
"""Frames with a higher closed score are never taken for the open eye, however many there are."""
MIN_OPEN_SHARE = 0.6
"""Without scores, an open eye must have this share of the EAR of its widest seconds."""
MIN_BLINK_DEPTH_SD = 6
"""A dip is a blink only if it is this many standard deviations of the noise deep."""
MAX_CLOSED_EAR, MAX_CLOSED_SHARE = 0.13, 0.4
"""The most that a closed eye measures: as an EAR, and as a share of the open eye."""
USUAL_POSE = 15
"""Degrees of turn within which EAR is comparable."""
CLOSED_EAR_SHARE, MIN_CLOSED_SCORE = 0.6, 2.5
SMOOTHING_S = 0.2
WIDE_SHARE = 0.8
BLOCK_S = 10
FIRST_BLOCKS = 30
TYPICAL_EAR = 0.3
"""Stands in for an eye that is never seen open."""
MIN_OPEN_EAR = 0.17
"""The eye net gives no open eye less, so a driver who is never properly awake cannot lower it."""
MAX_OPEN_LOWERED_SCORE = 2.5
MAX_BASELINE_SCORE = -0.5
MIN_CALIBRATION_S = 5.0
"""With less time of open eyes, a camera position takes the open EAR of its driver as a whole."""


@dataclass(frozen=True, eq=False)
class OpenEyeBaseline:
    """The signals of this driver with the eyes open and the head in its usual pose."""

    ear: NDArray[np.float32]
    """Per frame and eye. It is constant within a stretch, so it cannot sink with the lids."""
    closed_score: NDArray[np.float32]
    """Per frame and eye, since light and reflections move it while the lids stay put."""
    pitch: Series
    yaw: Series
    gaze_right: Series
    gaze_up: Series
    """Where the head and the eyes usually point, per frame."""


def calibrate(signals: Signals, fully_open: Sequence[Interval] = ()) -> OpenEyeBaseline:
    """Estimate the baseline, afresh after each change of driver or move of the camera.

    Frames that the analyst marked `fully_open` override it, in their own stretch.
    """
    marked = Intervals.from_pairs(fully_open, signals.times).mask
    changes = signals.footage.changes
    if not changes:
        return _calibrate_stretch(signals, marked)
    swaps = [change.frame for change in changes if change.kind is ChangeKind.DRIVER]
    stretches = []
    for first, stop in pairwise([0, *swaps, len(marked)]):
        driver = _calibrate_stretch(signals.section(first, stop - 1), marked[first:stop])
        moves = [change.frame for change in changes if first < change.frame < stop]
        for start, end in pairwise([first, *moves, stop]):
            section = signals.section(start, end - 1)
            own = _calibrate_stretch(section, marked[start:end]) if moves else driver
            open_s = section.times.durations[_find_open_frames(section).any(axis=1)].sum()
            if open_s < MIN_CALIBRATION_S and not marked[start:end].any():
                own = replace(own, ear=driver.ear[: end - start])
            stretches.append(vars(own))
    return OpenEyeBaseline(
        **{name: np.concatenate([each[name] for each in stretches]) for name in stretches[0]}
    )


def _calibrate_stretch(signals: Signals, marked: Mask) -> OpenEyeBaseline:
    times, visible = signals.times, signals.visible
    looks_open = _find_open_frames(signals)
    looking = looks_open.any(axis=1) if looks_open.any() else signals.face_found
    pitch, yaw, gaze_right, gaze_up = (
        baseline(np.where(looking, angle, np.nan), times, 3 * BLOCK_S, 0.5)
        for angle in (*signals.head_pose.T[:2], *signals.gaze.T)
    )
    ahead = np.hypot(signals.head_pose[:, 0] - pitch, signals.head_pose[:, 1] - yaw) < USUAL_POSE

    ears, scores = [], []
    for eye in range(2):
        ear, score = signals.ear_per_eye[:, eye], signals.closed_score[:, eye]
        if (marked_open := marked & visible[:, eye]).any():
            ears.append(np.median(ear[marked_open]))
        else:
            usual = looks_open[:, eye] & ahead
            ears.append(
                _estimate_open_ear(ear, usual if usual.any() else looks_open[:, eye], times)
            )
            if signals.is_from_eye_net:
                ears[-1] = max(ears[-1], MIN_OPEN_EAR)
        # The score's level is learned only where the lids are up, so it cannot sink with them.
        wide = marked_open | (looks_open[:, eye] & (ear >= WIDE_SHARE * ears[-1]))
        scores.append(_estimate_open_score(score, wide, marked_open, times))
    open_score = np.column_stack(scores).astype(np.float32)
    open_ear = np.broadcast_to(np.array(ears, np.float32), open_score.shape)
    return OpenEyeBaseline(open_ear, open_score, pitch, yaw, gaze_right, gaze_up)


def is_clearly_closed(signals: Signals, interval: Interval) -> bool:
    """Return whether the lids are nearly together in an interval, and any scores agree."""
    frames = slice(interval[0], interval[1] + 1)
    seen = signals.visible[frames]
    widest = np.quantile(signals.ear_per_eye[signals.visible], 0.98)
    narrow = np.median(signals.ear_per_eye[frames][seen]) < CLOSED_EAR_SHARE * widest
    return bool(narrow and not np.median(signals.closed_score[frames][seen]) < MIN_CLOSED_SCORE)


def _find_open_frames(signals: Signals) -> Mask:
    """Mark each frame and eye that is open: by the eye net if there are scores, else by EAR."""
    times, visible, scores = signals.times, signals.visible, signals.closed_score
    if np.isnan(scores).all():
        ears_seen = np.where(visible, signals.ear_per_eye, np.nan)
        is_ratio = signals.table_measure != LidMeasure.EYELID
        return np.column_stack([_is_open_by_ear(ear, times, is_ratio) for ear in ears_seen.T])
    # Smoothed, or noise would make some frames of a long closure look open.
    steady = np.column_stack([moving_mean(score, times, SMOOTHING_S) for score in scores.T])
    lowered = signals["lowered_score"] > MAX_OPEN_LOWERED_SCORE
    return visible & (np.fmax(steady, scores) < MAX_OPEN_SCORE) & ~lowered


def _estimate_open_score(score: Series, wide: Mask, marked_open: Mask, times: FrameTimes) -> Series:
    level = baseline(np.where(wide, score, np.nan), times, BLOCK_S, 0.3)
    marked_level = np.median(score[marked_open]) if marked_open.any() else np.nan
    highest = np.fmax(MAX_BASELINE_SCORE, marked_level)
    return np.minimum(np.nan_to_num(level, nan=OPEN_SCORE), highest)


def _is_open_by_ear(ear: Series, times: FrameTimes, is_ratio: bool) -> Mask:
    """Mark the frames near the open level. `is_ratio` is false for a distance, in any unit."""
    _, seconds = block_quantiles(ear, times, 1, 0.5)
    if not len(seconds):
        return np.zeros(len(ear), bool)
    # Not the very widest second, which may be a tracker's error.
    level = float(np.quantile(seconds, 0.98))
    if not _blinks_from(level, ear):
        # Open eyes blink, so this may be the level of eyes that are nearly always closed.
        if level < MAX_CLOSED_SHARE * seconds.max():
            level = seconds.max()
        elif is_ratio and level < MAX_CLOSED_EAR:
            level = np.inf
    return ear > MIN_OPEN_SHARE * level


def _blinks_from(level: float, ear: Series) -> bool:
    """Return whether the lids ever fall well below `level`, by more than their noise."""
    seen = ear[np.isfinite(ear)]
    noise = estimate_noise(seen)
    return bool(seen.min() < min(MIN_OPEN_SHARE * level, level - MIN_BLINK_DEPTH_SD * noise))


def _estimate_open_ear(ear: Series, chosen: Mask, times: FrameTimes) -> float:
    """Return the EAR of the driver's more wakeful periods, or of the drive's start if wider."""
    _, blocks = block_quantiles(np.where(chosen, ear, np.nan), times, BLOCK_S, 0.6)
    if not len(blocks):
        return TYPICAL_EAR
    return float(max(np.quantile(blocks, 0.9), np.quantile(blocks[:FIRST_BLOCKS], 0.75)))
