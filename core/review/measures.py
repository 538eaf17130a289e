"""The states, events and figures of a drive that follow from its findings and its trim."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..events.definitions import Definitions
from ..events.events import Events
from ..events.tally import Seconds
from ..eyes.states import ModelStates, Span
from ..sleepiness.features import blink_features
from ..sleepiness.ors import WINDOW_S, Estimate
from ..sleepiness.perclos import MIN_USABLE_S, MIN_USABLE_SHARE
from ..video.times import FrameTimes
from .findings import Findings

Figures = NDArray[np.float64]


class Measures:
    """Figures are asked for by frame, look back from its end, and are NaN where there is none."""

    def __init__(self, findings: Findings, kept: Span | None) -> None:
        self.kept = kept or (0, len(findings.times) - 1)
        """The first and last frame of the drive. Outside them every state is unknown."""
        self._findings = findings

    @property
    def times(self) -> FrameTimes:
        return self._findings.times

    @property
    def findings(self) -> Findings:
        return self._findings

    @property
    def model(self) -> ModelStates:
        return self._findings.model

    @property
    def definitions(self) -> Definitions:
        return self._findings.definitions

    @property
    def states(self) -> NDArray[np.int8]:
        """An `EyeState` for each frame: the corrections over the model's."""
        return self._findings.states

    @property
    def corrected(self) -> NDArray[np.bool_]:
        return self._findings.corrected

    @property
    def events(self) -> Events:
        return self._findings.events

    @property
    def is_trimmed(self) -> bool:
        return self.kept != (0, len(self.times) - 1)

    @property
    def kept_s(self) -> tuple[float, float]:
        """When the drive begins and ends."""
        return self.times.starts.item(self.kept[0]), self.times.ends.item(self.kept[1])

    @property
    def kept_frames(self) -> NDArray[np.intp]:
        return np.arange(self.kept[0], self.kept[1] + 1)

    @property
    def drive_s(self) -> float:
        """The recording's length, less what is trimmed."""
        return self.kept_s[1] - self.kept_s[0]

    @property
    def enough_is_usable(self) -> bool:
        """Whether finding no microsleep says anything about the driver."""
        share = self.usable_share
        return share >= MIN_USABLE_SHARE and share * self.drive_s >= MIN_USABLE_S

    @property
    def usable_share(self) -> float:
        return float(self.usable_between(np.zeros(1), self.times.ends[-1:])[0])

    def perclos(self, frames: ArrayLike) -> Figures:
        window = self._window(frames, self.definitions.perclos_window_s)
        return self._findings.perclos.between(*window)

    def perclos_usable(self, frames: ArrayLike) -> Figures:
        return self.usable_between(*self._window(frames, self.definitions.perclos_window_s))

    def estimated_ors(self, frames: ArrayLike) -> Figures:
        return self.ors_between(*self._window(frames, WINDOW_S)).ors

    def ors_between(self, start_s: Seconds, end_s: Seconds) -> Estimate:
        """The shipped estimate, whatever model is chosen, with the terms that it is the sum of."""
        return self._findings.ors.between(start_s, end_s)

    def usable_between(self, start_s: Seconds, end_s: Seconds) -> Figures:
        """The share of the time that is not trimmed."""
        kept_s = np.clip(end_s, *self.kept_s) - np.clip(start_s, *self.kept_s)
        usable_s = self._findings.runs.usable.between(start_s, end_s)
        return np.minimum(usable_s / np.where(kept_s > 0, kept_s, np.inf), 1)

    def features(self, start_s: Seconds, end_s: Seconds) -> Figures:
        """A row of the 36 blink features for each window."""
        return blink_features(self._findings.blinks, start_s, end_s)

    def _window(self, frames: ArrayLike, length_s: float) -> tuple[Seconds, Seconds]:
        end_s = self.times.ends[np.asarray(frames, np.intp)]
        first_s, last_s = self.kept_s
        start_s = np.maximum(end_s - length_s, np.where(end_s > first_s, first_s, 0))
        # A window that ends after the drive must not reach back into it.
        return np.where(end_s > last_s, np.maximum(start_s, last_s), start_s), end_s
