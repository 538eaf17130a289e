"""Read the frames of one review whose eye state a reviewer corrected or confirmed."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...eyes import EyeState, NormalisedSignals, calibrate, classify
from ...eyes.classifiers import EyeClassifier, eye_net_version
from ...review import Review
from ...signals import IndexArray, Interval, Intervals, Mask, Signals, load_signals
from ...utils import LidwatchError

MIN_GAP_S = 0.5
"""Reviewed frames that are closer than this are too alike to be in different folds."""
LONG_INTERVAL_S = 10


@dataclass(frozen=True, eq=False)
class LabelledFrames:
    """One review's signals and eye states. Each array has one value for every frame."""

    folder: Path
    synthetic: bool
    signals: Signals
    fully_open: list[Interval]
    model_states: NDArray[np.int8]
    """The states from the classifier that the review uses now."""
    reviewed: Mask
    states: NDArray[np.int8]
    """The states with the reviewer's corrections applied."""

    @classmethod
    def from_review(cls, folder: Path) -> Self:
        """Read a review, which must be fully analysed by the eye net."""
        with Review.open(folder, read_only=True) as review:
            state, signals = review.state, load_signals(folder, embedding=True)
            if not (signals and signals.is_complete and state.model.provenance):
                raise LidwatchError(f"{folder}: its analysis is not finished; analyse it first")
            if not eye_net_version(signals):
                raise LidwatchError(
                    f"{folder}: its signals were not measured by the eye net;"
                    " retrain from reviews of video"
                )
            return cls(
                folder,
                state.synthetic,
                signals,
                [(first, last) for first, last in state.model.provenance.get("fully_open", ())],
                state.model.state,
                state.corrected,
                state.states,
            )

    @cached_property
    def normalised(self) -> NormalisedSignals:
        return NormalisedSignals(self.signals, calibrate(self.signals, self.fully_open))

    @cached_property
    def labelled(self) -> Mask:
        """The reviewed frames that can be trained on: their state is known, and an eye is seen."""
        return self.reviewed & (self.states != EyeState.UNKNOWN) & self.normalised.any_eye_visible

    @cached_property
    def intervals(self) -> list[IndexArray]:
        """The labelled frames, grouped into the intervals that cross-validation keeps whole.

        A long interval is divided, but only where the eyes are open.
        """
        times, groups = self.signals.times, []
        for first, last in Intervals.from_mask(self.labelled, times).merged(MIN_GAP_S).pairs:
            frames = first + np.flatnonzero(self.labelled[first : last + 1])
            blocks = (times.starts[frames] - times.starts[first]) // LONG_INTERVAL_S
            is_open = self.states[frames] == EyeState.OPEN
            pieces = np.maximum.accumulate(np.where(is_open, blocks, 0))
            groups += np.split(frames, np.flatnonzero(np.diff(pieces)) + 1)
        return groups

    def classify_with(self, classifier: EyeClassifier) -> NDArray[np.int8]:
        """Return the state of every frame under another classifier."""
        return classify(self.signals, classifier, self.fully_open).state
