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

from ...eyes.classifiers.retrained import (
    EMBEDDING,
    FEATURES,
    LAGS,
    LOWERING,
    default_log_odds,
    features,
)
from ...eyes.states import EyeState
from ...signals.series import Mask, Series
from .lessons import Lesson

PENALTY = 0.1
EMBEDDING_PENALTY = 1.0
SURE = 0.9
ANCHORS_PER_STATE = 1000
ANCHOR_WEIGHT = 0.3
"""What an unreviewed frame counts for beside a reviewed one."""
HELD_WEIGHT = 0.3
FEWEST_PER_SIDE = 3


class Examples(NamedTuple):
    features: Series
    log_odds: Series
    targets: Series
    """How likely each is to be not open, and to be closed."""
    weights: Series

    @classmethod
    def joined(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate(column) for column in zip(*parts, strict=True)))

    def at(self, rows: Mask | NDArray[np.intp]) -> "Examples":
        return Examples(*(column[rows] for column in self))


def examples_of(lesson: Lesson) -> tuple[list[Examples], Examples]:
    """Those of each reviewed stretch, and the anchors."""
    log_odds = default_log_odds(lesson.evidence)
    labels = lesson.states[:, None] >= np.array([EyeState.PARTIAL, EyeState.CLOSED])
    targets = np.where(lesson.labelled[:, None], labels, expit(log_odds))
    weights = np.where(lesson.labelled, 1, ANCHOR_WEIGHT)
    every = Examples(features(lesson.evidence), log_odds, targets, weights)

    unreviewed, anchors = lesson.evidence.seen & ~lesson.reviewed, []
    for sure in targets[:, 0] <= 1 - SURE, targets[:, 1] >= SURE:
        frames = np.flatnonzero(unreviewed & sure)
        anchors.append(frames[:: len(frames) // ANCHORS_PER_STATE + 1])
    return [every.at(frames) for frames in lesson.stretches], every.at(np.concatenate(anchors))


def fit(examples: Examples) -> Series:
    """The weights. A log-odds with examples on one side only is left as the default has it."""
    weights, taught = np.zeros((FEATURES, 2)), Examples.joined([examples, _held(examples)])
    for column in range(2):
        above = np.count_nonzero(examples.targets[:, column] > 0.5)
        if min(above, len(examples.targets) - above) >= FEWEST_PER_SIDE:
            weights[:, column] = _fit_column(taught, column)
    return weights


def _held(examples: Examples) -> Examples:
    """Blinks alone would teach that lids which were down a moment ago are up by now."""
    closed = examples.at(examples.targets[:, 1] > 0.5)
    closed.features[:, LAGS] = closed.features[:, LOWERING, None]
    return closed._replace(weights=closed.weights * HELD_WEIGHT)


def _fit_column(examples: Examples, column: int) -> Series:
    inputs, targets = examples.features.astype(np.float64), examples.targets[:, column]
    penalty = np.full(FEATURES, PENALTY)
    penalty[EMBEDDING] = EMBEDDING_PENALTY

    def loss(weights: Series) -> tuple[float, Series]:
        log_odds = examples.log_odds[:, column] + inputs @ weights
        misfit = examples.weights @ (np.logaddexp(0, log_odds) - targets * log_odds)
        slope = (examples.weights * (expit(log_odds) - targets)) @ inputs
        return misfit + penalty @ weights**2 / 2, slope + penalty * weights

    return minimize(loss, np.zeros(FEATURES), jac=True, method="L-BFGS-B").x
