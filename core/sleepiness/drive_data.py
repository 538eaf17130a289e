"""The states, events and figures of a drive that follow from its findings and its trim."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..events.definitions import Definitions
from ..events.events import Events
from ..eyes.states import Interval, ModelStates
from ..signals.intervals import Seconds
from ..video.times import FrameTimes
from .blink_features import compute_blink_features
from .findings import Findings
from .ors import WINDOW_S, OrsEstimate
from .perclos import MIN_USABLE_S, MIN_USABLE_SHARE

FloatArray = NDArray[np.float64]


class DriveData:
    """Figures are asked for by frame, look back from its end, and are NaN where there is none."""

    def __init__(self, findings: Findings, kept: Interval | None) -> None:
        self.trim_range = kept or (0, len(findings.times) - 1)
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
        return self.trim_range != (0, len(self.times) - 1)

    @property
    def trim_range_s(self) -> tuple[float, float]:
        """When the drive begins and ends."""
        return self.times.starts.item(self.trim_range[0]), self.times.ends.item(self.trim_range[1])

    @property
    def trim_frames(self) -> NDArray[np.intp]:
        return np.arange(self.trim_range[0], self.trim_range[1] + 1)

    @property
    def duration_s(self) -> float:
        """The recording's length, less what is trimmed."""
        return self.trim_range_s[1] - self.trim_range_s[0]

    @property
    def has_enough_usable_time(self) -> bool:
        """Whether finding no microsleep says anything about the driver."""
        share = self.usable_share
        return share >= MIN_USABLE_SHARE and share * self.duration_s >= MIN_USABLE_S

    @property
    def usable_share(self) -> float:
        return float(self.usable_between(np.zeros(1), self.times.ends[-1:])[0])

    def perclos(self, frames: ArrayLike) -> FloatArray:
        window = self.trailing_windows(frames, self.definitions.perclos_window_s)
        return self._findings.perclos.between(*window)

    def perclos_usable(self, frames: ArrayLike) -> FloatArray:
        return self.usable_between(
            *self.trailing_windows(frames, self.definitions.perclos_window_s)
        )

    def estimated_ors(self, frames: ArrayLike) -> FloatArray:
        return self.ors_between(*self.trailing_windows(frames, WINDOW_S)).ors

    def ors_between(self, start_s: Seconds, end_s: Seconds) -> OrsEstimate:
        """The shipped estimate, whatever model is chosen, with the terms that it is the sum of."""
        return self._findings.ors.between(start_s, end_s)

    def usable_between(self, start_s: Seconds, end_s: Seconds) -> FloatArray:
        """The share of the time that is not trimmed."""
        kept_s = np.clip(end_s, *self.trim_range_s) - np.clip(start_s, *self.trim_range_s)
        usable_s = self._findings.runs.usable.between(start_s, end_s)
        return np.minimum(usable_s / np.where(kept_s > 0, kept_s, np.inf), 1)

    def features(self, start_s: Seconds, end_s: Seconds) -> FloatArray:
        """A row of the 36 blink features for each window."""
        return compute_blink_features(self._findings.blinks, start_s, end_s)

    def trailing_windows(self, frames: ArrayLike, length_s: float) -> tuple[Seconds, Seconds]:
        end_s = self.times.ends[np.asarray(frames, np.intp)]
        first_s, last_s = self.trim_range_s
        start_s = np.maximum(end_s - length_s, np.where(end_s > first_s, first_s, 0))
        # A window that ends after the drive must not reach back into it.
        return np.where(end_s > last_s, np.maximum(start_s, last_s), start_s), end_s
