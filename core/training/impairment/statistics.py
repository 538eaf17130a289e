"""How well each index parts the classes, and how well a classifier does.

From PVT scores to the threshold of impairment.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr
from scipy.stats import f as f_distribution
from scipy.stats import studentized_range

from ...sleepiness.impairment.classifiers import Matrix

Labels = NDArray[np.bool_]
ALPHA = 0.05
METRICS = {
    "geometric": "Balanced accuracy, geometric mean",
    "arithmetic": "Balanced accuracy, arithmetic mean",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
"""The figures that `Rates` has, and their titles."""


class WelchTest(NamedTuple):
    t: Matrix
    """Normal less impaired, as published: negative where impairment raises the index."""
    df: Matrix
    p: Matrix


class DetectionRates(NamedTuple):
    sensitivity: Any
    specificity: Any

    @classmethod
    def from_counts(cls, counts: NDArray[Any]) -> "DetectionRates":
        """From `tallied` counts on the last axis. NaN for a class with no tests."""
        normal, false_alarms, missed, caught = np.moveaxis(counts, -1, 0)
        with np.errstate(invalid="ignore"):
            return cls(caught / (caught + missed), normal / (normal + false_alarms))

    @property
    def geometric(self) -> Any:
        """What Daley and others call balanced accuracy."""
        return np.sqrt(self.sensitivity * self.specificity)

    @property
    def arithmetic(self) -> Any:
        return (self.sensitivity + self.specificity) / 2


def count_confusion(impaired: Labels, predicted: Labels) -> NDArray[np.int64]:
    """Normal called normal, normal called impaired, impaired called normal, and the rest."""
    return np.bincount((2 * impaired + predicted).ravel(), minlength=4)


def run_welch_test(rows: Matrix, impaired: Labels) -> WelchTest:
    classes = rows[~impaired], rows[impaired]
    sizes = np.array([[len(each)] for each in classes])
    with np.errstate(invalid="ignore", divide="ignore"):
        errors = np.array([each.var(axis=0) for each in classes]) / (sizes - 1)
        t = (classes[0].mean(axis=0) - classes[1].mean(axis=0)) / np.sqrt(errors.sum(axis=0))
        freedom = errors.sum(axis=0) ** 2 / (errors**2 / (sizes - 1)).sum(axis=0)
    p = np.where(np.isinf(t), 0, 2 * stdtr(freedom, -np.abs(t)))
    return WelchTest(t, freedom, np.nan_to_num(p, nan=1))


def compute_fisher_scores(rows: Matrix, impaired: Labels) -> Matrix:
    """The variance between the classes over that within them."""
    classes = rows[~impaired], rows[impaired]
    between = sum(len(each) * (each.mean(axis=0) - rows.mean(axis=0)) ** 2 for each in classes)
    within = sum(len(each) * each.var(axis=0) for each in classes)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nan_to_num(np.divide(between, within), posinf=np.inf)


def normalise_scores(scores: Matrix, people: NDArray[np.intp]) -> Matrix:
    """Each person's scores over their Euclidean norm. Someone who never lapses stays at 0."""
    norms = np.sqrt(np.bincount(people, scores**2))[people]
    return scores / np.where(norms > 0, norms, 1)


@dataclass(frozen=True, eq=False)
class Anova:
    """One-way, of the normalised scores across the tests in their order."""

    tests: Matrix
    sizes: NDArray[np.intp]
    means: Matrix
    error: float
    """The mean square within tests."""

    @classmethod
    def from_scores(cls, scores: Matrix, order: Matrix) -> "Anova":
        tests, place, sizes = np.unique(order, return_inverse=True, return_counts=True)
        means = np.bincount(place, scores) / sizes
        error = ((scores - means[place]) ** 2).sum() / max(len(scores) - len(tests), 1)
        return cls(tests, sizes, means, max(float(error), 1e-12))

    @property
    def df(self) -> tuple[int, int]:
        return len(self.tests) - 1, int(self.sizes.sum()) - len(self.tests)

    @property
    def f(self) -> float:
        apart = self.means - np.average(self.means, weights=self.sizes)
        return float(self.sizes @ apart**2) / max(self.df[0], 1) / self.error

    @property
    def p(self) -> float:
        return float(f_distribution.sf(self.f, *self.df)) if min(self.df) else 1.0

    def tukey_p(self, later: int, early: int) -> float:
        """Tukey-Kramer's p against the early test that is nearest; 1 unless it is above all."""
        spreads = np.sqrt(self.error / 2 * (1 / self.sizes[later] + 1 / self.sizes[:early]))
        q = ((self.means[later] - self.means[:early]) / spreads).min()
        if q <= 0 or not min(self.df):
            return 1.0
        return float(studentized_range.sf(q, len(self.tests), self.df[1]))

    def find_onset(self, early: int) -> int | None:
        """The place of the first test that is significantly worse than the early ones."""
        later = range(early, len(self.tests)) if self.p < ALPHA else ()
        return next((test for test in later if self.tukey_p(test, early) < ALPHA), None)
