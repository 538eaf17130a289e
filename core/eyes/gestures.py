"""Detect yawns, nods and closures of one eye, which explain a closure or accompany sleepiness."""

import numpy as np

from ..signals import Intervals, Mask, hysteresis, moving_mean
from .normalisation import NormalisedSignals

WIDE_MOUTH, PARTED_LIPS = 0.22, 0.07
WIDE_S = 1.0
"""Speech opens the mouth as wide, but not for as long."""
HEAD_BACK, NOD_DIP, DEEP_DIP, LEVEL_HEAD, NOD_YAW = 12, 11, 20, 4, 25
"""Degrees from the usual pose."""
NOD_S = 0.3, 6.0
HALF_CLOSED = 0.5
BOTH_CLOSED_S = 1.0


def find_yawns(normalised: NormalisedSignals) -> Intervals:
    """Find the intervals in which the mouth is held wide open."""
    times = normalised.times
    mouth = moving_mean(normalised.signals.mouth, times, 0.15)
    wide = Intervals.from_mask(mouth >= WIDE_MOUTH, times).merged(0.8)
    sustained = wide[wide.mean(mouth >= WIDE_MOUTH) * wide.duration_s >= WIDE_S]
    yawning = (mouth >= PARTED_LIPS) | (normalised.pitch > HEAD_BACK)
    return hysteresis(sustained.mask, yawning, times, 2).merged(0.5)


def find_nods(normalised: NormalisedSignals, closed: Mask) -> Intervals:
    """Find where the head drops and comes back. With open eyes the drop must be deep."""
    times = normalised.times
    dip = -moving_mean(normalised.pitch, times, 0.1)
    forward = np.abs(normalised.yaw) < NOD_YAW
    dips = hysteresis((dip >= NOD_DIP) & forward, dip >= LEVEL_HEAD, times, 1).merged(0.2)
    asleep = dips.mean(closed) * dips.duration_s > 0.5
    deep = dips.any((dip >= DEEP_DIP) & forward) & (dips.duration_s <= NOD_S[1])
    return dips[(asleep | deep) & (dips.duration_s >= NOD_S[0])]


def find_one_eyed(normalised: NormalisedSignals, closed: Mask) -> Intervals:
    """Find the closures in which one eye stays open. Sleep closes both.

    Glare can make an eye seem open, so appearance and EAR must both say that it is.
    """
    closure = np.maximum(normalised.closure_by_appearance, normalised.closure_by_lids)
    closures = Intervals.from_mask(closed, normalised.times)
    both_closed = 1 - closures.mean(np.logical_or(*(closure < HALF_CLOSED).T))
    return closures[(both_closed < 0.5) & (both_closed * closures.duration_s < BOTH_CLOSED_S)]
