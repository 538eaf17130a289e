"""What one review has to teach: the frames that its reviewer vouched for."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...errors import LidwatchError
from ...eyes.calibration import calibrate
from ...eyes.classifiers.interface import EyeClassifier
from ...eyes.classifiers.retrained import eye_net_of
from ...eyes.classify import classify
from ...eyes.evidence import Evidence
from ...eyes.states import EyeState, Span
from ...review.review import Review
from ...signals.series import Mask, Stretches
from ...signals.signals import Signals
from ...signals.store import load_signals

APART_S = 0.5
"""Reviewed frames that are closer than this are too alike to test each other."""
LONG_STRETCH_S = 10


@dataclass(frozen=True, eq=False)
class Lesson:
    folder: Path
    synthetic: bool
    signals: Signals
    fully_open: list[Span]
    before: NDArray[np.int8]
    """The states of the classifier that the review uses now."""
    reviewed: Mask
    states: NDArray[np.int8]

    @classmethod
    def of(cls, folder: Path) -> Self:
        with Review.open(folder, read_only=True) as review:
            signals = load_signals(folder, embedding=True)
            if not (signals and signals.complete and review.model.origin):
                raise LidwatchError(f"{folder}: its analysis is not finished")
            if not eye_net_of(signals):
                raise LidwatchError(f"{folder}: its signals were not measured by the eye net")
            return cls(
                folder,
                review.synthetic,
                signals,
                [(first, last) for first, last in review.model.origin.get("fully_open", ())],
                review.model.state,
                review.corrected,
                review.states,
            )

    @cached_property
    def evidence(self) -> Evidence:
        return Evidence(self.signals, calibrate(self.signals, self.fully_open))

    @cached_property
    def labelled(self) -> Mask:
        """No classifier is asked where no eye is seen, so those frames teach nothing."""
        return self.reviewed & (self.states != EyeState.UNKNOWN) & self.evidence.seen

    @cached_property
    def stretches(self) -> list[NDArray[np.intp]]:
        """The labelled frames of each. A long one is divided, but only where the eyes are open."""
        times, stretches = self.signals.times, []
        for first, last in Stretches.where(self.labelled, times).joined(APART_S).spans:
            frames = first + np.flatnonzero(self.labelled[first : last + 1])
            blocks = (times.starts[frames] - times.starts[first]) // LONG_STRETCH_S
            at_rest = self.states[frames] == EyeState.OPEN
            pieces = np.maximum.accumulate(np.where(at_rest, blocks, 0))
            stretches += np.split(frames, np.flatnonzero(np.diff(pieces)) + 1)
        return stretches

    def classified(self, classifier: EyeClassifier) -> NDArray[np.int8]:
        return classify(self.signals, classifier, self.fully_open).state
