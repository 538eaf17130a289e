"""What one review has to teach: the frames that its reviewer vouched for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...eyes.calibration import calibrate
from ...eyes.classification import classify
from ...eyes.classifiers.interface import EyeClassifier
from ...eyes.classifiers.retrained import eye_net_version
from ...eyes.normalisation import NormalisedSignals
from ...eyes.states import EyeState, Interval
from ...review.review import Review
from ...signals.intervals import Intervals, Mask
from ...signals.signals import Signals
from ...signals.store import load_signals
from ...utils.errors import LidwatchError

MIN_GAP_S = 0.5
"""Reviewed frames that are closer than this are too alike to test each other."""
LONG_INTERVAL_S = 10


@dataclass(frozen=True, eq=False)
class LabelledFrames:
    folder: Path
    synthetic: bool
    signals: Signals
    fully_open: list[Interval]
    model_states: NDArray[np.int8]
    """The states of the classifier that the review uses now."""
    reviewed: Mask
    states: NDArray[np.int8]

    @classmethod
    def from_review(cls, folder: Path) -> Self:
        with Review.open(folder, read_only=True) as review:
            signals = load_signals(folder, embedding=True)
            if not (signals and signals.is_complete and review.model.provenance):
                raise LidwatchError(f"{folder}: its analysis is not finished")
            if not eye_net_version(signals):
                raise LidwatchError(f"{folder}: its signals were not measured by the eye net")
            return cls(
                folder,
                review.synthetic,
                signals,
                [(first, last) for first, last in review.model.provenance.get("fully_open", ())],
                review.model.state,
                review.corrected,
                review.states,
            )

    @cached_property
    def normalised(self) -> NormalisedSignals:
        return NormalisedSignals(self.signals, calibrate(self.signals, self.fully_open))

    @cached_property
    def labelled(self) -> Mask:
        """No classifier is asked where no eye is seen, so those frames teach nothing."""
        return self.reviewed & (self.states != EyeState.UNKNOWN) & self.normalised.any_eye_visible

    @cached_property
    def intervals(self) -> list[NDArray[np.intp]]:
        """The labelled frames of each. A long one is divided, but only where the eyes are open."""
        times, stretches = self.signals.times, []
        for first, last in Intervals.from_mask(self.labelled, times).merged(MIN_GAP_S).pairs:
            frames = first + np.flatnonzero(self.labelled[first : last + 1])
            blocks = (times.starts[frames] - times.starts[first]) // LONG_INTERVAL_S
            at_rest = self.states[frames] == EyeState.OPEN
            pieces = np.maximum.accumulate(np.where(at_rest, blocks, 0))
            stretches += np.split(frames, np.flatnonzero(np.diff(pieces)) + 1)
        return stretches

    def classify_with(self, classifier: EyeClassifier) -> NDArray[np.int8]:
        return classify(self.signals, classifier, self.fully_open).state
