"""Detect yawns, nods, head turns and closures of one eye, which explain what the lids do."""

import numpy as np
from numpy.typing import NDArray

from ..signals import Intervals, Mask, hysteresis, moving_mean
from .normalisation import NormalisedSignals
from .states import EyeState

WIDE_MOUTH, OPEN_MOUTH, PARTED_LIPS = 0.22, 0.15, 0.07
WIDE_S, MAX_PAUSE_S = 1.0, 0.15
"""Speech and laughter open the mouth as wide, but not for as long without a pause."""
MAX_YAWN_S, MAX_CLOSED_IN_YAWN_S = 8.0, 5.0
"""A mouth that hangs open for longer, or over eyes that stay closed, may be a sleeper's."""
YAWN_REACH_S, REOPENING_S = 2.0, 1.0
HEAD_BACK, THROWN_BACK = 12, 20
NOD_DIP, LEVEL_HEAD, NOD_YAW = 10, 4, 25
"""Degrees from the usual pose."""
MIN_NOD_S, CLOSED_IN_NOD_S, NOD_LEAD_S = 0.3, 0.5, 0.3
FAST_TURN_DEG_PER_S, TURN_REACH_S = 45, 0.1
HALF_CLOSED = 0.5
BOTH_CLOSED_S = 1.0


def find_yawns(normalised: NormalisedSignals, closed: Mask) -> Intervals:
    """Find where the mouth is held wide open, or opens as the head is thrown back."""
    times, lost = normalised.times, ~normalised.signals.face_found
    mouth = moving_mean(normalised.signals.mouth, times, 0.15)
    # A hand over the mouth makes the mesh lose the face, so that time counts as wide too.
    wide = hysteresis(mouth >= WIDE_MOUTH, lost, times, WIDE_S / 2).mask
    opened = Intervals.from_mask(wide | (mouth >= OPEN_MOUTH), times)
    wide_s = opened.mean(wide) * opened.duration_s
    steady = (wide_s >= WIDE_S) & (wide_s >= opened.duration_s / 2)
    sustained = opened[steady & (opened.duration_s <= MAX_YAWN_S)]
    head_back = normalised.pitch > HEAD_BACK
    held = hysteresis(sustained.mask, (mouth >= PARTED_LIPS) | head_back, times, YAWN_REACH_S)

    # From below, the mesh sees little of an open mouth, and often nothing of the face.
    back = Intervals.from_mask(head_back | lost, times).merged(2 * MAX_PAUSE_S)
    gaping = (mouth >= OPEN_MOUTH) & (normalised.pitch > THROWN_BACK) & closed
    returns = (back.first > 0) & (back.last < len(times) - 1)
    thrown = back[returns & (back.mean(gaping) * back.duration_s >= WIDE_S / 4)]
    thrown = thrown[(thrown.duration_s >= 1.5 * WIDE_S) & (thrown.duration_s <= MAX_YAWN_S)]

    yawns = Intervals.from_mask(held.mask | thrown.mask, times).merged(0.5)
    closures = Intervals.from_mask(closed, times).merged(MAX_PAUSE_S)
    yawns = yawns[~yawns.overlaps(closures[closures.duration_s > MAX_CLOSED_IN_YAWN_S])]
    # The eyes often close a little before the mouth opens, and open a little after it shuts.
    with_yawn = closures[closures.within(yawns.widened(REOPENING_S / 2, REOPENING_S))]
    return Intervals.from_mask(yawns.mask | with_yawn[with_yawn.overlaps(yawns)].mask, times)


def find_nods(normalised: NormalisedSignals, closed: Mask) -> Intervals:
    """Find where the head sinks while the eyes are closed or closing."""
    times = normalised.times
    dip = -moving_mean(normalised.pitch, times, 0.1)
    low = (dip >= NOD_DIP) & (np.abs(normalised.yaw) < NOD_YAW)
    dips = hysteresis(low, dip >= LEVEL_HEAD, times, 1).merged(0.2)
    # In a look down, the head is low before the lids are.
    sinking = Intervals.from_mask(low, times).merged(0.2).truncated(NOD_LEAD_S)
    with_lids = dips.overlaps(sinking[sinking.any(closed) & (sinking.first > 0)])
    asleep = dips.mean(closed) * dips.duration_s > CLOSED_IN_NOD_S
    return dips[with_lids & asleep & (dips.duration_s >= MIN_NOD_S)]


def find_head_turns(normalised: NormalisedSignals, state: NDArray[np.int8]) -> Intervals:
    """Find the seeming half blinks in which a fast turn blurs or foreshortens the eye."""
    times, pose = normalised.times, normalised.signals.head_pose[:, :2]
    lowered = Intervals.from_mask((state == EyeState.PARTIAL) | (state == EyeState.CLOSED), times)
    half = lowered[~lowered.any(state == EyeState.CLOSED)]
    around = half.widened(TURN_REACH_S, TURN_REACH_S)
    steps = np.append(0, np.hypot(*np.diff(pose, axis=0).T) / np.diff(times.starts))
    return half[around.mean(steps) > FAST_TURN_DEG_PER_S]


def find_one_eyed(normalised: NormalisedSignals, closed: Mask) -> Intervals:
    """Find the closures in which one eye stays open. Sleep closes both.

    Glare can make an eye seem open, so appearance and EAR must both say that it is.
    """
    closure = np.maximum(normalised.closure_by_appearance, normalised.closure_by_lids)
    closures = Intervals.from_mask(closed, normalised.times)
    both_closed = 1 - closures.mean(np.logical_or(*(closure < HALF_CLOSED).T))
    return closures[(both_closed < 0.5) & (both_closed * closures.duration_s < BOTH_CLOSED_S)]
