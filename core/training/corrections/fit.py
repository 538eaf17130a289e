"""Fit the linear term that a retrained classifier adds to the default classifier's log-odds.

Three things stop it from forgetting what the default knows: an L2 penalty; *anchors*, which are
unreviewed frames that the default is confident of; and copies of the closed frames as they would
look during a long closure.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.optimize import minimize

from ...eyes import EyeState
from ...eyes.classifiers import FEATURE_COUNT, RetrainingFeatures
from ...signals import IndexArray, Series
from ...utils import expit
from .labelled_frames import LabelledFrames

PENALTY = 0.02
ANCHOR_CONFIDENCE = 0.9
ANCHORS_PER_STATE = 1000
ANCHOR_WEIGHT = 0.3
"""The weight of an anchor, where a reviewed frame has 1."""
LONG_CLOSURE_WEIGHT = 0.3
MIN_WEIGHT_PER_CLASS = 3


class CorrectionExamples(NamedTuple):
    """Weighted examples for two logistic regressions: "not open" and "closed"."""

    inputs: Series
    """Shape (examples, `FEATURE_COUNT`)."""
    default: Series
    """The default classifier's two log-odds."""
    targets: Series
    """The two probabilities to learn."""
    weights: Series

    @classmethod
    def concatenate(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def build_examples(review: LabelledFrames) -> tuple[list[CorrectionExamples], CorrectionExamples]:
    """Return the examples of each of a review's labelled intervals, and those of its anchors."""
    features = RetrainingFeatures.from_signals(review.normalised)
    labels = review.states[:, None] >= np.array([EyeState.PARTIAL, EyeState.CLOSED])
    targets = np.where(review.labelled[:, None], labels, expit(features.default))

    def select(frames: IndexArray, weight: float) -> CorrectionExamples:
        # Blinks alone would teach that lids which were down a moment ago are up by now.
        closed = frames[targets[frames, 1] > 0.5]
        rows = np.append(frames, closed)
        return CorrectionExamples(
            np.vstack([features.at(frames).inputs(), features.at(closed).as_if_still().inputs()]),
            features.default[rows],
            targets[rows],
            weight * np.repeat([1, LONG_CLOSURE_WEIGHT], [len(frames), len(closed)]),
        )

    unreviewed, anchors = review.normalised.any_eye_visible & ~review.reviewed, []
    confident = {
        EyeState.OPEN: targets[:, 0] <= 1 - ANCHOR_CONFIDENCE,
        EyeState.CLOSED: targets[:, 1] >= ANCHOR_CONFIDENCE,
    }
    for state, is_confident in confident.items():
        # In a look down, the default may be confident and yet be overruled by a later stage.
        frames = np.flatnonzero(unreviewed & is_confident & (review.model.state == state))
        anchors.append(frames[:: len(frames) // ANCHORS_PER_STATE + 1])
    # Taught as open eyes, glances would make the term doubt every long closure.
    in_glance = review.glances.mask
    labelled = [select(frames[~in_glance[frames]], 1) for frames in review.intervals]
    return labelled, select(np.concatenate(anchors), ANCHOR_WEIGHT)


def fit_correction_weights(examples: CorrectionExamples) -> Series:
    """Return weights of shape (`FEATURE_COUNT`, 2). A column with only one class stays zero."""
    weights = np.zeros((FEATURE_COUNT, 2))
    for column, targets in enumerate(examples.targets.T):
        if np.bincount(targets > 0.5, examples.weights, minlength=2).min() >= MIN_WEIGHT_PER_CLASS:
            weights[:, column] = _fit_column(examples, column)
    return weights


def _fit_column(examples: CorrectionExamples, column: int) -> Series:
    """Fit a logistic regression with an offset, which scikit-learn does not offer."""
    inputs, counts = examples.inputs, examples.weights
    default, targets = examples.default[:, column], examples.targets[:, column]

    def loss_and_gradient(weights: Series) -> tuple[float, Series]:
        log_odds = default + inputs @ weights
        loss = counts @ (np.logaddexp(0, log_odds) - targets * log_odds)
        gradient = (counts * (expit(log_odds) - targets)) @ inputs
        return float(loss + PENALTY * weights @ weights / 2), gradient + PENALTY * weights

    def hessian(weights: Series) -> Series:
        p = expit(default + inputs @ weights)
        return inputs.T * (counts * p * (1 - p)) @ inputs + PENALTY * np.eye(FEATURE_COUNT)

    return minimize(
        loss_and_gradient,
        np.zeros(FEATURE_COUNT),
        jac=True,
        hess=hessian,
        method="trust-exact",
        options={"initial_trust_radius": 10},
    ).x
