"""Fitting the term that a retrained model adds to the default's log-odds.

Three things keep it from forgetting: a penalty on its size, the unreviewed frames that the
default is sure of, and copies of the closed frames as they would read in a long closure.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit

from ...eyes.classifiers.retrained import FEATURE_COUNT, RetrainingFeatures
from ...eyes.states import EyeState
from ...signals.intervals import Series
from .labelled_frames import LabelledFrames

PENALTY = 0.02
CONFIDENT = 0.9
ANCHORS_PER_STATE = 1000
ANCHOR_WEIGHT = 0.3
"""What an unreviewed frame counts for beside a reviewed one."""
SUSTAINED_WEIGHT = 0.3
MIN_PER_CLASS = 3
"""In reviewed frames, or unreviewed ones that count for as much."""


class CorrectionExamples(NamedTuple):
    inputs: Series
    default: Series
    targets: Series
    """How likely each is to be not open, and to be closed."""
    weights: Series

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def build_examples(review: LabelledFrames) -> tuple[list[CorrectionExamples], CorrectionExamples]:
    """Those of each reviewed stretch, and the anchors."""
    features = RetrainingFeatures.from_signals(review.normalised)
    labels = review.states[:, None] >= np.array([EyeState.PARTIAL, EyeState.CLOSED])
    targets = np.where(review.labelled[:, None], labels, expit(features.default))

    def examples(frames: NDArray[np.intp], weight: float) -> CorrectionExamples:
        # Blinks alone would teach that lids which were down a moment ago are up by now.
        closed = frames[targets[frames, 1] > 0.5]
        rows = np.append(frames, closed)
        return CorrectionExamples(
            np.vstack([features.at(frames).inputs(), features.at(closed).as_if_still().inputs()]),
            features.default[rows],
            targets[rows],
            weight * np.repeat([1, SUSTAINED_WEIGHT], [len(frames), len(closed)]),
        )

    unreviewed, anchors = review.normalised.any_eye_visible & ~review.reviewed, []
    sure = {
        EyeState.OPEN: targets[:, 0] <= 1 - CONFIDENT,
        EyeState.CLOSED: targets[:, 1] >= CONFIDENT,
    }
    for state, chosen in sure.items():
        # In a look down the default may be sure and yet be overruled.
        frames = np.flatnonzero(unreviewed & chosen & (review.model_states == state))
        anchors.append(frames[:: len(frames) // ANCHORS_PER_STATE + 1])
    reviewed = [examples(frames, 1) for frames in review.intervals]
    return reviewed, examples(np.concatenate(anchors), ANCHOR_WEIGHT)


def fit_correction_weights(examples: CorrectionExamples) -> Series:
    """The weights. A log-odds with examples on one side only is left as the default has it."""
    weights = np.zeros((FEATURE_COUNT, 2))
    for column, targets in enumerate(examples.targets.T):
        if np.bincount(targets > 0.5, examples.weights, minlength=2).min() >= MIN_PER_CLASS:
            weights[:, column] = _fit_column(examples, column)
    return weights


def _fit_column(examples: CorrectionExamples, column: int) -> Series:
    """Logistic regression with an offset, which scikit-learn does not have."""
    inputs, counts = examples.inputs, examples.weights
    default, targets = examples.default[:, column], examples.targets[:, column]

    def loss(weights: Series) -> tuple[float, Series]:
        log_odds = default + inputs @ weights
        misfit = counts @ (np.logaddexp(0, log_odds) - targets * log_odds)
        slope = (counts * (expit(log_odds) - targets)) @ inputs
        return float(misfit + PENALTY * weights @ weights / 2), slope + PENALTY * weights

    def curvature(weights: Series) -> Series:
        chances = expit(default + inputs @ weights)
        return inputs.T * (counts * chances * (1 - chances)) @ inputs + PENALTY * np.eye(
            FEATURE_COUNT
        )

    start, options = np.zeros(FEATURE_COUNT), {"initial_trust_radius": 10}
    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact", options=options).x
