"""The two fitted decision functions: a sum of RBF kernels, and a vote of pixel pairs."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .features import Features, describe, squared_distances
from .patch import PIXELS, Patches, Scores, in_batches

TOLERANCES = 5, 10, 25, 50
COMPARISONS = np.array([(1, 255), *((-within, within) for within in TOLERANCES)], np.int16)
"""The least and the most by which one pixel exceeds another: brighter, or within a tolerance."""


@dataclass(frozen=True, eq=False)
class KernelSum:
    """One SVM for each feature, over shared support patches, which are smaller than features."""

    features: Sequence[str]
    support: Patches
    gammas: NDArray[np.floating]
    weights: NDArray[np.floating]
    """For each feature and support patch; 0 where that feature's SVM does not use the patch."""
    bias: float

    def __call__(self, patches: Patches) -> Scores:
        return in_batches(self._score, patches)

    @cached_property
    def vectors(self) -> list[Features]:
        pairs = zip(self.features, self.weights, strict=True)
        return [describe(self.support[weights != 0], feature) for feature, weights in pairs]

    def _score(self, patches: Patches) -> Scores:
        scores = np.full(len(patches), self.bias)
        for feature, vectors, gamma, weights in zip(
            self.features, self.vectors, self.gammas.tolist(), self.weights, strict=True
        ):
            distances = squared_distances(describe(patches, feature), vectors)
            scores += np.exp(-gamma * distances) @ weights[weights != 0]
        return scores


@dataclass(frozen=True, eq=False)
class PairVote:
    tests: NDArray[np.integer]
    """For each round: two pixels, and a row of `COMPARISONS`."""
    weights: NDArray[np.floating]
    """Negative for the inverse of a test."""

    def __call__(self, patches: Patches) -> Scores:
        return in_batches(self._score, patches)

    def first(self, rounds: int) -> "PairVote":
        return PairVote(self.tests[:rounds], self.weights[:rounds])

    def _score(self, patches: Patches) -> Scores:
        return 2 * (self.weights @ passes(self.tests, by_pixel(patches))) - self.weights.sum()


def by_pixel(patches: Patches) -> Patches:
    """A row for each pixel and a column for each patch."""
    return np.ascontiguousarray(patches.reshape(-1, PIXELS).T)


def passes(tests: NDArray[np.integer], pixels: Patches) -> NDArray[np.bool_]:
    """For each test and each column of `pixels`."""
    first, second, comparison = tests.T
    excess = pixels[first].astype(np.int16) - pixels[second]
    return (excess >= COMPARISONS[comparison, :1]) & (excess <= COMPARISONS[comparison, 1:])
