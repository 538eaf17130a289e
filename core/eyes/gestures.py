"""Yawns, nods and closures of one eye, which explain a closure or go with sleepiness."""

import numpy as np

from ..signals.series import Mask, Stretches, grown, moving_mean
from .evidence import Evidence

WIDE_MOUTH, PARTED_LIPS = 0.22, 0.07
WIDE_S = 1.0
"""Speech opens the mouth as wide, but not for as long."""
HEAD_BACK, NOD_DIP, DEEP_DIP, LEVEL_HEAD, NOD_YAW = 12, 11, 20, 4, 25
"""Degrees from the usual pose."""
NOD_S = 0.3, 6.0
HALF_SHUT = 0.5
BOTH_SHUT_S = 1.0


def find_yawns(evidence: Evidence) -> Stretches:
    times = evidence.times
    mouth = moving_mean(evidence.signals.mouth, times, 0.15)
    wide = Stretches.where(mouth >= WIDE_MOUTH, times).joined(0.8)
    held = wide[wide.mean(mouth >= WIDE_MOUTH) * wide.duration_s >= WIDE_S]
    yawning = (mouth >= PARTED_LIPS) | (evidence.pitch > HEAD_BACK)
    return grown(held.mask, yawning, times, 2).joined(0.5)


def find_nods(evidence: Evidence, closed: Mask) -> Stretches:
    """The head drops and comes back. With open eyes it must drop further than for a glance."""
    times = evidence.times
    dip = -moving_mean(evidence.pitch, times, 0.1)
    forward = np.abs(evidence.yaw) < NOD_YAW
    dips = grown((dip >= NOD_DIP) & forward, dip >= LEVEL_HEAD, times, 1).joined(0.2)
    asleep = dips.mean(closed) * dips.duration_s > 0.5
    deep = dips.any((dip >= DEEP_DIP) & forward) & (dips.duration_s <= NOD_S[1])
    return dips[(asleep | deep) & (dips.duration_s >= NOD_S[0])]


def find_one_eyed(evidence: Evidence, closed: Mask) -> Stretches:
    """Sleep shuts both eyes. Glare can make one seem open, so both measures must say that it is."""
    closure = np.maximum(evidence.closure_by_appearance, evidence.closure_by_lids)
    closures = Stretches.where(closed, evidence.times)
    both_shut = 1 - closures.mean(np.logical_or(*(closure < HALF_SHUT).T))
    return closures[(both_shut < 0.5) & (both_shut * closures.duration_s < BOTH_SHUT_S)]
