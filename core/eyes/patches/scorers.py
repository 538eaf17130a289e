"""The two fitted decision functions: a sum of RBF kernels, and a vote of pixel pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .features import Features, describe, squared_distances
from .patch import PIXELS, Patches, Scores, in_batches, mirrored

TOLERANCES = 5, 10, 25, 50
COMPARISONS = np.array([(1, 255), *((-within, within) for within in TOLERANCES)], np.int16)
"""The least and the most by which one pixel exceeds another: brighter, or within a tolerance."""


@dataclass(frozen=True, eq=False)
class KernelSum:
    """For each feature, weighted RBF kernels round some centres."""

    features: Sequence[str]
    centres: Sequence[Features]
    gammas: Sequence[float]
    weights: NDArray[np.floating]
    """For the centres of one feature after another."""
    bias: float

    def __call__(self, patches: Patches) -> Scores:
        return in_batches(lambda batch: self.kernels(batch) @ self.weights + self.bias, patches)

    def kernels(self, patches: Patches) -> Features:
        """Of each patch and its mirror image, averaged: a left eye shuts as a right one does."""
        return np.mean([self._kernels(patches), self._kernels(mirrored(patches))], axis=0)

    def _kernels(self, patches: Patches) -> Features:
        parts = zip(self.features, self.centres, self.gammas, strict=True)
        exponents = [
            -gamma * squared_distances(describe(patches, feature), centres)
            for feature, centres, gamma in parts
        ]
        return np.exp(np.hstack(exponents))


def to_bytes(vectors: Features) -> NDArray[np.uint8]:
    """Features lie between 0 and 1, mostly near 0, so their square roots are stored."""
    return np.rint(255 * np.sqrt(vectors.clip(0, 1))).astype(np.uint8)


def from_bytes(stored: NDArray[np.integer]) -> Features:
    return np.square(stored / 255, dtype=np.float32)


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
