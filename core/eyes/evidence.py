"""The signals as every classifier reads them: relative to this driver's own open eyes."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..signals.series import Mask, Series, moving_mean
from ..signals.signals import Measure, Signals
from ..video.times import FrameTimes
from .calibration import OpenEyes

SHUT_SCORE = 4.5
SHUT_EAR = 0.35
"""The share of the open EAR that the lid model still gives a shut eye."""
SHUT_BY_MEASURE: dict[str | None, float] = {Measure.EYELID: 0.0, Measure.OPENFACE: 0.5}
DEEPEST_FRAMES = 0.005
APPEARANCE_WEIGHT = 0.6
STEADY_S = 0.02
"""Frames this close together are averaged, which only happens from 50 fps up."""


@dataclass(frozen=True, eq=False)
class Evidence:
    """A closure runs from 0, open, to 1, shut, and is NaN for an eye that is not visible."""

    signals: Signals
    open_eyes: OpenEyes

    @property
    def times(self) -> FrameTimes:
        return self.signals.times

    @cached_property
    def seen(self) -> Mask:
        return np.logical_or(*self.signals.visible.T)

    @cached_property
    def relative_ear(self) -> Series:
        if self.signals.measure == Measure.AU45:
            relative = 1 - (1 - SHUT_EAR) * self._looks_shut.clip(0, 1)
        else:
            relative = self.signals.ear_per_eye / self.open_eyes.ear
        return np.where(self.signals.visible, relative, np.nan)

    @cached_property
    def shut_ear(self) -> float:
        """The relative EAR of a shut eye. Another tool's may be lower, down to 0."""
        if self.signals.measure in SHUT_BY_MEASURE:
            return SHUT_BY_MEASURE[self.signals.measure]
        if not (self.seen.any() and np.isnan(self.signals.closed_score).all()):
            return SHUT_EAR
        return float(np.clip(np.nanquantile(self.relative_ear, DEEPEST_FRAMES), 0, SHUT_EAR))

    @cached_property
    def closure_by_lids(self) -> Series:
        return np.clip((1 - self.relative_ear) / (1 - self.shut_ear), 0, 1)

    @cached_property
    def closure_by_appearance(self) -> Series:
        """Where there was no picture to judge, the lids stand in."""
        closure = self._looks_shut
        closure = np.where(np.isnan(closure), self.closure_by_lids, closure)
        return np.where(self.signals.visible, np.clip(closure, 0, 1.2), np.nan)

    @cached_property
    def closure(self) -> Series:
        """Appearance and EAR joined, for the frame.

        The more closed eye decides where both measures of it agree. Otherwise the eyes are
        averaged, since the worse of two noisy eyes would always lean towards shut.
        """
        appearance, lids = self.closure_by_appearance, self.closure_by_lids
        joined = self.of_both(APPEARANCE_WEIGHT * appearance + (1 - APPEARANCE_WEIGHT) * lids)
        closure = np.fmax(joined, np.fmax(*np.minimum(appearance, lids).T))
        return np.where(self.seen, moving_mean(closure, self.times, STEADY_S), np.nan)

    @cached_property
    def dispute(self) -> Series:
        """How much more shut the eyes look than their lids measure."""
        return self.of_both(self.closure_by_appearance - self.closure_by_lids)

    @cached_property
    def pitch(self) -> Series:
        """Degrees up from the usual."""
        return self.signals.head_pose[:, 0] - self.open_eyes.pitch

    @cached_property
    def yaw(self) -> Series:
        return self.signals.head_pose[:, 1] - self.open_eyes.yaw

    @cached_property
    def gaze_right(self) -> Series:
        return self.signals.gaze[:, 0] - self.open_eyes.gaze_right

    @cached_property
    def gaze_up(self) -> Series:
        return self.signals.gaze[:, 1] - self.open_eyes.gaze_up

    @property
    def _looks_shut(self) -> Series:
        rest = self.open_eyes.closed_score
        return (self.signals.closed_score - rest) / np.maximum(SHUT_SCORE - rest, 2)

    def of_both(self, per_eye: Series) -> Series:
        """The mean over the visible eyes, leaning on the one that is better seen."""
        weights = np.where(self.signals.visible, self.signals.visibility**2, 0)
        with np.errstate(invalid="ignore"):
            return np.nansum(per_eye * weights, axis=1) / weights.sum(axis=1)
