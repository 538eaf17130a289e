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

from ...eyes.classifiers.retrained import FEATURES, Features
from ...eyes.states import EyeState
from ...signals.series import Series
from .lessons import Lesson

PENALTY = 0.02
SURE = 0.9
ANCHORS_PER_STATE = 1000
ANCHOR_WEIGHT = 0.3
"""What an unreviewed frame counts for beside a reviewed one."""
HELD_WEIGHT = 0.3
FEWEST_PER_SIDE = 3
"""In reviewed frames, or unreviewed ones that count for as much."""


class Examples(NamedTuple):
    inputs: Series
    default: Series
    targets: Series
    """How likely each is to be not open, and to be closed."""
    weights: Series

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))


def examples_of(lesson: Lesson) -> tuple[list[Examples], Examples]:
    """Those of each reviewed stretch, and the anchors."""
    features = Features.of(lesson.evidence)
    labels = lesson.states[:, None] >= np.array([EyeState.PARTIAL, EyeState.CLOSED])
    targets = np.where(lesson.labelled[:, None], labels, expit(features.default))

    def examples(frames: NDArray[np.intp], weight: float) -> Examples:
        # Blinks alone would teach that lids which were down a moment ago are up by now.
        closed = frames[targets[frames, 1] > 0.5]
        rows = np.append(frames, closed)
        return Examples(
            np.vstack([features.at(frames).inputs(), features.at(closed).held().inputs()]),
            features.default[rows],
            targets[rows],
            weight * np.repeat([1, HELD_WEIGHT], [len(frames), len(closed)]),
        )

    unreviewed, anchors = lesson.evidence.seen & ~lesson.reviewed, []
    sure = {EyeState.OPEN: targets[:, 0] <= 1 - SURE, EyeState.CLOSED: targets[:, 1] >= SURE}
    for state, chosen in sure.items():
        # In a look down the default may be sure and yet be overruled.
        frames = np.flatnonzero(unreviewed & chosen & (lesson.before == state))
        anchors.append(frames[:: len(frames) // ANCHORS_PER_STATE + 1])
    reviewed = [examples(frames, 1) for frames in lesson.stretches]
    return reviewed, examples(np.concatenate(anchors), ANCHOR_WEIGHT)


def fit(examples: Examples) -> Series:
    """The weights. A log-odds with examples on one side only is left as the default has it."""
    weights = np.zeros((FEATURES, 2))
    for column, targets in enumerate(examples.targets.T):
        if np.bincount(targets > 0.5, examples.weights, minlength=2).min() >= FEWEST_PER_SIDE:
            weights[:, column] = _fit_column(examples, column)
    return weights


def _fit_column(examples: Examples, column: int) -> Series:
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
        return inputs.T * (counts * chances * (1 - chances)) @ inputs + PENALTY * np.eye(FEATURES)

    start, options = np.zeros(FEATURES), {"initial_trust_radius": 10}
    return minimize(loss, start, jac=True, hess=curvature, method="trust-exact", options=options).x
