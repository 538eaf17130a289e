"""From PVT scores to the threshold of impairment."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import f as f_distribution
from scipy.stats import studentized_range

from ...impairment.classifiers import Rows
from .statistics import ALPHA


def normalised(scores: Rows, people: NDArray[np.intp]) -> Rows:
    """Each person's scores over their Euclidean norm. Someone who never lapses stays at 0."""
    norms = np.sqrt(np.bincount(people, scores**2))[people]
    return scores / np.where(norms > 0, norms, 1)


@dataclass(frozen=True, eq=False)
class Anova:
    """One-way, of the normalised scores across the tests in their order."""

    tests: Rows
    sizes: NDArray[np.intp]
    means: Rows
    error: float
    """The mean square within tests."""

    @classmethod
    def of(cls, scores: Rows, order: Rows) -> "Anova":
        tests, place, sizes = np.unique(order, return_inverse=True, return_counts=True)
        means = np.bincount(place, scores) / sizes
        error = ((scores - means[place]) ** 2).sum() / max(len(scores) - len(tests), 1)
        return cls(tests, sizes, means, max(float(error), 1e-12))

    @property
    def freedom(self) -> tuple[int, int]:
        return len(self.tests) - 1, int(self.sizes.sum()) - len(self.tests)

    @property
    def f(self) -> float:
        apart = self.means - np.average(self.means, weights=self.sizes)
        return float(self.sizes @ apart**2) / max(self.freedom[0], 1) / self.error

    @property
    def p(self) -> float:
        return float(f_distribution.sf(self.f, *self.freedom)) if min(self.freedom) else 1.0

    def rise_p(self, later: int, early: int) -> float:
        """Tukey-Kramer's p against the early test that is nearest; 1 unless it is above all."""
        spreads = np.sqrt(self.error / 2 * (1 / self.sizes[later] + 1 / self.sizes[:early]))
        q = ((self.means[later] - self.means[:early]) / spreads).min()
        if q <= 0 or not min(self.freedom):
            return 1.0
        return float(studentized_range.sf(q, len(self.tests), self.freedom[1]))

    def onset(self, early: int) -> int | None:
        """The place of the first test that is significantly worse than the early ones."""
        later = range(early, len(self.tests)) if self.p < ALPHA else ()
        return next((test for test in later if self.rise_p(test, early) < ALPHA), None)
