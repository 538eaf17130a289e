"""Fixations, by a threshold on the speed of the gaze."""

import numpy as np

from ..signals.series import EPSILON_S, Mask, Stretches, moving_mean
from ..signals.signals import Signals

FASTEST_DEG_PER_S = 30.0
SHORTEST_S = 0.1
SMOOTHING_S = 0.05
"""Unsmoothed, the jitter of a gaze measured on video passes for saccades."""


def steady_gaze(signals: Signals) -> Mask:
    """The frames in which the line of sight rests, whether or not the head turns under it."""
    times, sight = signals.times, signals.gaze.astype(np.float64)
    if len(times) < 2:
        return np.zeros(len(times), bool)
    if np.isfinite(signals.head_pose).any():
        sight += signals.head_pose[:, [1, 0]]
    smooth = [moving_mean(angle, times, SMOOTHING_S + EPSILON_S) for angle in sight.T]
    speed = np.hypot(*(np.gradient(angle, times.starts) for angle in smooth))
    slow = Stretches.where((speed < FASTEST_DEG_PER_S) & np.isfinite(sight[:, 0]), times)
    return slow[slow.duration_s >= SHORTEST_S - EPSILON_S].mask
