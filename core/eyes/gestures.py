"""Yawns, nods and closures of one eye, which explain a closure or go with sleepiness."""

import numpy as np

from ..signals.intervals import Intervals, Mask, hysteresis
from ..signals.series import moving_mean
from .normalisation import NormalisedSignals

WIDE_MOUTH, PARTED_LIPS = 0.22, 0.07
WIDE_S = 1.0
"""Speech opens the mouth as wide, but not for as long."""
HEAD_BACK, NOD_DIP, DEEP_DIP, LEVEL_HEAD, NOD_YAW = 12, 11, 20, 4, 25
"""Degrees from the usual pose."""
NOD_S = 0.3, 6.0
HALF_CLOSED = 0.5
BOTH_CLOSED_S = 1.0


def find_yawns(evidence: NormalisedSignals) -> Intervals:
    times = evidence.times
    mouth = moving_mean(evidence.signals.mouth, times, 0.15)
    wide = Intervals.from_mask(mouth >= WIDE_MOUTH, times).merged(0.8)
    held = wide[wide.mean(mouth >= WIDE_MOUTH) * wide.duration_s >= WIDE_S]
    yawning = (mouth >= PARTED_LIPS) | (evidence.pitch > HEAD_BACK)
    return hysteresis(held.mask, yawning, times, 2).merged(0.5)


def find_nods(evidence: NormalisedSignals, closed: Mask) -> Intervals:
    """The head drops and comes back. With open eyes it must drop further than for a glance."""
    times = evidence.times
    dip = -moving_mean(evidence.pitch, times, 0.1)
    forward = np.abs(evidence.yaw) < NOD_YAW
    dips = hysteresis((dip >= NOD_DIP) & forward, dip >= LEVEL_HEAD, times, 1).merged(0.2)
    asleep = dips.mean(closed) * dips.duration_s > 0.5
    deep = dips.any((dip >= DEEP_DIP) & forward) & (dips.duration_s <= NOD_S[1])
    return dips[(asleep | deep) & (dips.duration_s >= NOD_S[0])]


def find_one_eyed(evidence: NormalisedSignals, closed: Mask) -> Intervals:
    """Sleep shuts both eyes. Glare can make one seem open, so both measures must say that it is."""
    closure = np.maximum(evidence.closure_by_appearance, evidence.closure_by_lids)
    closures = Intervals.from_mask(closed, evidence.times)
    both_shut = 1 - closures.mean(np.logical_or(*(closure < HALF_CLOSED).T))
    return closures[(both_shut < 0.5) & (both_shut * closures.duration_s < BOTH_CLOSED_S)]
