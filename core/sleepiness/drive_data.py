"""One drive's signals, eye states and events, and the sleepiness metrics that follow from them."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..events import DURATION_TOLERANCE_S, Definitions, Events, MicrosleepCounts
from ..eyes import ModelStates
from ..signals import (
    CumulativeDuration,
    IndexArray,
    Interval,
    Intervals,
    Mask,
    Seconds,
    Series,
    Signals,
    load_action_units,
)
from ..video import FrameTimes
from .blink_features import compute_blink_features
from .findings import Findings
from .ors import WINDOW_S, OrsEstimate
from .perclos import MIN_USABLE_S, MIN_USABLE_SHARE

FloatArray = NDArray[np.float64]
OPENNESS_BY_STATE = np.array([1.0, 0.5, 0.1, np.nan], np.float32)
"""Stands in for the measured lids in a frame whose state the reviewer has changed."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DriveData:
    """All that a sleepiness or impairment model may read of a drive. It is immutable.

    A metric that is asked for by frame covers the window that ends with that frame. It is NaN
    where too little of the window is usable, which is to say has a known eye state.
    """

    name: str
    """Names the drive in messages."""
    signals: Signals
    findings: Findings
    trim_range: Interval
    """The first and last frame of the drive. Outside them every eye state is unknown."""
    left_out: Intervals = field(default_factory=lambda: Intervals.from_pairs(()))
    """The frames in the trim range that count for nothing, as if trimmed. Sorted and disjoint."""
    signals_folder: Path
    """The folder that holds `signals.h5`."""

    @property
    def times(self) -> FrameTimes:
        return self.findings.times

    @property
    def model(self) -> ModelStates:
        return self.findings.model

    @property
    def definitions(self) -> Definitions:
        return self.findings.definitions

    @property
    def states(self) -> NDArray[np.int8]:
        """An `EyeState` for each frame, with the reviewer's corrections."""
        return self.findings.states

    @property
    def corrected(self) -> Mask:
        """The frames whose state the reviewer has set or confirmed."""
        return self.findings.corrected

    @property
    def events(self) -> Events:
        return self.findings.events

    @property
    def microsleep_counts(self) -> MicrosleepCounts:
        return MicrosleepCounts.of(self.events, self.model)

    @property
    def is_trimmed(self) -> bool:
        return self.trim_range != (0, len(self.times) - 1)

    @property
    def trim_range_s(self) -> tuple[float, float]:
        """When the drive begins and ends."""
        first, last = self.trim_range
        return self.times.starts.item(first), self.times.ends.item(last)

    @property
    def trim_frames(self) -> IndexArray:
        """The number of every frame in the trim range."""
        return np.arange(self.trim_range[0], self.trim_range[1] + 1)

    @property
    def duration_s(self) -> float:
        """The length of the trim range, less the time that is left out."""
        return max(self.trim_range_s[1] - self.trim_range_s[0] - self.left_out_s, 0)

    @property
    def left_out_s(self) -> float:
        return float(self.left_out.with_times(self.times).duration_s.sum())

    @property
    def usable_share(self) -> float:
        """The share of the drive, from 0 to 1, in which the eye state is known."""
        return float(self.usable_between(np.zeros(1), self.times.ends[-1:])[0])

    @property
    def has_enough_usable_time(self) -> bool:
        """Whether finding no microsleep says anything about the driver."""
        share = self.usable_share
        return share >= MIN_USABLE_SHARE and share * self.duration_s >= MIN_USABLE_S

    def openness(self, frames: slice) -> Series:
        """Return the lid opening as a share of the driver's open eye. It follows corrections."""
        states, model = self.states[frames], self.model
        return np.where(
            states == model.state[frames], model.openness[frames], OPENNESS_BY_STATE[states]
        )

    def perclos(self, frames: ArrayLike) -> FloatArray:
        """Return PERCLOS at each frame, in percent."""
        windows = self.trailing_windows(frames, self.definitions.perclos_window_s)
        return self.findings.perclos.between(*windows)

    def full_window_perclos(self, frames: ArrayLike) -> FloatArray:
        """Return PERCLOS at each frame, or NaN before the first full window has passed.

        One blink would fill much of the first seconds. A drive shorter than the window gets a value
        at its end. Every chart and peak uses this, so that they agree.
        """
        start_s, end_s = self.trim_range_s
        first_s = min(start_s + self.definitions.perclos_window_s, end_s) - DURATION_TOLERANCE_S
        is_full = self.times.ends[np.asarray(frames, np.intp)] >= first_s
        return np.where(is_full, self.perclos(frames), np.nan)

    def perclos_usable(self, frames: ArrayLike) -> FloatArray:
        """Return the usable share of each frame's PERCLOS window."""
        windows = self.trailing_windows(frames, self.definitions.perclos_window_s)
        return self.usable_between(*windows)

    def estimated_ors(self, frames: ArrayLike) -> FloatArray:
        """Return the built-in ORS estimate at each frame, from 0 to 4."""
        return self.ors_between(*self.trailing_windows(frames, WINDOW_S)).ors

    def estimated_ors_range(self, frames: ArrayLike) -> FloatArray:
        """Return the estimate's likely range at each frame, shape (2, frames).

        It is wider the less of the window is usable, or has passed since the drive began.
        """
        return self.ors_between(*self.trailing_windows(frames, WINDOW_S)).likely_range

    def ors_between(self, start_s: Seconds, end_s: Seconds) -> OrsEstimate:
        """Return the built-in ORS estimate of each window, with the terms that add up to it."""
        return self.findings.ors.between(start_s, end_s)

    def usable_between(self, start_s: Seconds, end_s: Seconds) -> FloatArray:
        """Return the usable share of the part of each window that is not trimmed or left out."""
        inside_s = np.clip(end_s, *self.trim_range_s) - np.clip(start_s, *self.trim_range_s)
        if len(left_out := self.left_out.with_times(self.times)):
            inside_s -= CumulativeDuration(left_out.start_s, left_out.end_s).between(start_s, end_s)
        usable_s = self.findings.runs.usable.between(start_s, end_s)
        return np.minimum(usable_s / np.where(inside_s > DURATION_TOLERANCE_S, inside_s, np.inf), 1)

    def features(self, start_s: Seconds, end_s: Seconds) -> FloatArray:
        """Return a row of the 36 blink features for each window."""
        return compute_blink_features(self.findings.overrides, start_s, end_s)

    def trailing_windows(self, frames: ArrayLike, length_s: float) -> tuple[Seconds, Seconds]:
        """Return the start and end of the window that ends with each frame, cut at the trim."""
        end_s = self.times.ends[np.asarray(frames, np.intp)]
        first_s, last_s = self.trim_range_s
        start_s = np.maximum(end_s - length_s, np.where(end_s > first_s, first_s, 0))
        # A window that ends after the drive must not reach back into it.
        return np.where(end_s > last_s, np.maximum(start_s, last_s), start_s), end_s

    def read_action_units(self) -> NDArray[np.float32]:
        """Read a row for each frame, with a column for each of `signals.action_unit_names`."""
        return load_action_units(self.signals_folder)
