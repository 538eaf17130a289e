"""Signals drawn from a curve of how open the lids are."""

from dataclasses import replace

import numpy as np

from lidwatch.core.signals.signals import Signals
from lidwatch.core.signals.specs import MEASURED_SIGNALS
from lidwatch.core.video.times import FrameTimes


def blank_signals(times):
    """All NaN, in arrays that can be drawn in."""
    return Signals(times, 0, {spec.name: spec.allocate(len(times)) for spec in MEASURED_SIGNALS})


def aperture(starts, shut):
    """1 but for the (from, to) seconds in `shut`, which take 0.1 s to reach and to leave."""
    return np.clip(np.min([np.maximum(a - starts, starts - b) for a, b in shut], axis=0) * 10, 0, 1)


def without_images(starts, ear, seen=True):
    signals = blank_signals(FrameTimes(starts))
    signals.ear_per_eye[:] = np.where(seen, ear, np.nan)[:, None]
    signals.visibility[:] = np.reshape(seen, (-1, 1))
    return replace(signals, analysed=len(starts))


def with_images(starts, opening, seen=True):
    signals = without_images(starts, 0.1 + 0.2 * opening, seen)
    signals.closed_score[:] = 4.5 - 8 * opening[:, None]
    signals.head_pose[:] = signals.gaze[:] = 0
    return signals
