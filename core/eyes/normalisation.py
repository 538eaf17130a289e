"""Express the signals relative to this driver's open eyes, as every classifier reads them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..signals import CLOSED_SCORE, LidMeasure, Mask, Series, Signals, moving_mean
from ..video import FrameTimes
from .calibration import OpenEyeBaseline

CLOSED_EAR, EYE_NET_CLOSED_EAR = 0.35, 0.12
"""The share of the open EAR that a closed eye still has: by most lid models, and by the eye net."""
CLOSED_EAR_BY_MEASURE: dict[str | None, float] = {LidMeasure.EYELID: 0.0, LidMeasure.OPENFACE: 0.5}
CLOSED_QUANTILE = 0.005
APPEARANCE_WEIGHT = 0.6
SMOOTHING_S = 0.02
"""Frames this close together are averaged, which only happens from 50 fps up."""


@dataclass(frozen=True, eq=False)
class NormalisedSignals:
    """The signals relative to a baseline, computed on demand.

    A closure runs from 0 (open) to 1 (closed), and is NaN for an eye that is not visible.
    What is quick to compute again is not cached, since hours of it would fill the memory.
    """

    signals: Signals
    baseline: OpenEyeBaseline

    @property
    def times(self) -> FrameTimes:
        return self.signals.times

    @cached_property
    def any_eye_visible(self) -> Mask:
        return np.logical_or(*self.signals.visible.T)

    @cached_property
    def relative_ear(self) -> Series:
        """Each eye's EAR as a share of its open EAR, shape (frames, 2)."""
        if self.signals.table_measure == LidMeasure.AU45:
            relative = 1 - (1 - CLOSED_EAR) * self._scaled_score.clip(0, 1)
        else:
            relative = self.signals.ear_per_eye / self.baseline.ear
        return np.where(self.signals.visible, relative, np.nan)

    @cached_property
    def closed_ear(self) -> float:
        """The relative EAR of a closed eye. Another tool's may be as low as 0."""
        if self.signals.table_measure in CLOSED_EAR_BY_MEASURE:
            return CLOSED_EAR_BY_MEASURE[self.signals.table_measure]
        if self.signals.is_from_eye_net:
            return EYE_NET_CLOSED_EAR
        if not (self.any_eye_visible.any() and np.isnan(self.signals.closed_score).all()):
            return CLOSED_EAR
        return float(np.clip(np.nanquantile(self.relative_ear, CLOSED_QUANTILE), 0, CLOSED_EAR))

    @cached_property
    def closure_by_lids(self) -> Series:
        """Each eye's closure according to EAR, shape (frames, 2)."""
        return np.clip((1 - self.relative_ear) / (1 - self.closed_ear), 0, 1)

    @property
    def closure_by_appearance(self) -> Series:
        """Each eye's closure according to the eye net, or to EAR where there is no score."""
        closure = self._scaled_score
        closure = np.where(np.isnan(closure), self.closure_by_lids, closure)
        return np.where(self.signals.visible, np.clip(closure, 0, 1.2), np.nan)

    @cached_property
    def closure(self) -> Series:
        """Each frame's closure, from appearance and EAR together.

        The more closed eye decides where both of its measures agree. Otherwise the eyes are
        averaged, since the worse of two noisy eyes would always lean towards closed.
        """
        appearance, lids = self.closure_by_appearance, self.closure_by_lids
        joined = self.mean_of_eyes(APPEARANCE_WEIGHT * appearance + (1 - APPEARANCE_WEIGHT) * lids)
        closure = np.fmax(joined, np.fmax(*np.minimum(appearance, lids).T))
        del appearance, joined
        return np.where(self.any_eye_visible, moving_mean(closure, self.times, SMOOTHING_S), np.nan)

    @property
    def disagreement(self) -> Series:
        """How much more closed the eyes look than their lids measure."""
        return self.mean_of_eyes(self.closure_by_appearance - self.closure_by_lids)

    @property
    def pitch(self) -> Series:
        """Degrees up from the usual pose."""
        return self.signals.head_pose[:, 0] - self.baseline.pitch

    @property
    def yaw(self) -> Series:
        """Degrees to the image's right from the usual pose."""
        return self.signals.head_pose[:, 1] - self.baseline.yaw

    @property
    def gaze_right(self) -> Series:
        """Degrees to the image's right from the usual gaze."""
        return self.signals.gaze[:, 0] - self.baseline.gaze_right

    @property
    def gaze_up(self) -> Series:
        """Degrees up from the usual gaze."""
        return self.signals.gaze[:, 1] - self.baseline.gaze_up

    @property
    def _scaled_score(self) -> Series:
        rest = self.baseline.closed_score
        return (self.signals.closed_score - rest) / np.maximum(CLOSED_SCORE - rest, 2)

    def mean_of_eyes(self, per_eye: Series) -> Series:
        """Average a (frames, 2) array over the visible eyes, weighted by visibility."""
        weights = np.where(self.signals.visible, self.signals.visibility**2, 0)
        weighted = per_eye * weights
        weighted[np.isnan(weighted)] = 0
        with np.errstate(invalid="ignore"):
            return np.add(*weighted.T) / np.add(*weights.T)
