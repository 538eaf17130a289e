"""The statistics of the impairment experiment: tests on indices and scores, and accuracy."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import stats

from ...sleepiness.impairment import Matrix

Labels = NDArray[np.bool_]
"""For each test, whether it is impaired."""
People = NDArray[np.intp]
"""For each test, the number of the person who took it."""
ALPHA = 0.05
METRICS = {
    "geometric": "Balanced accuracy, geometric mean",
    "arithmetic": "Balanced accuracy, arithmetic mean",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
"""The attributes of `DetectionRates`, with their titles."""


class DetectionRates(NamedTuple):
    """Sensitivity and specificity, as floats or arrays, and the two means of them."""

    sensitivity: Any
    specificity: Any

    @classmethod
    def from_counts(cls, counts: NDArray[Any]) -> Self:
        """Convert the counts of `count_confusion`, on the last axis. An empty class gives NaN."""
        normal, false_alarms, missed, detected = np.moveaxis(counts, -1, 0)
        with np.errstate(invalid="ignore"):
            return cls(detected / (detected + missed), normal / (normal + false_alarms))

    @property
    def geometric(self) -> Any:
        """The geometric mean, which Daley and others call balanced accuracy."""
        return np.sqrt(self.sensitivity * self.specificity)

    @property
    def arithmetic(self) -> Any:
        return (self.sensitivity + self.specificity) / 2


def count_confusion(impaired: Labels, predicted: Labels) -> NDArray[np.int64]:
    """Count true negatives, false positives, false negatives and true positives, in that order."""
    return np.bincount((2 * impaired + predicted).ravel(), minlength=4)


class WelchTest(NamedTuple):
    """The result of Welch's t-test, with one value for each index."""

    t: Matrix
    """Normal minus impaired, as published: negative where impairment raises the index."""
    df: Matrix
    p: Matrix


def run_welch_test(rows: Matrix, impaired: Labels) -> WelchTest:
    """Test each column for a difference between the classes. Where it is undefined, p is 1."""
    # An index may be constant within a class, of which SciPy would warn on every fold.
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        result: Any = stats.ttest_ind(rows[~impaired], rows[impaired], equal_var=False)
    return WelchTest(result.statistic, result.df, np.nan_to_num(result.pvalue, nan=1))


def compute_fisher_scores(rows: Matrix, impaired: Labels) -> Matrix:
    """Return each column's variance between the classes, divided by that within them."""
    classes = rows[~impaired], rows[impaired]
    between = sum(len(each) * (each.mean(axis=0) - rows.mean(axis=0)) ** 2 for each in classes)
    within = sum(len(each) * each.var(axis=0) for each in classes)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nan_to_num(np.divide(between, within), posinf=np.inf)


def normalise_scores(scores: Matrix, people: People) -> Matrix:
    """Divide each person's PVT scores by their Euclidean norm. Scores that are all 0 stay 0."""
    norms = np.sqrt(np.bincount(people, scores**2))[people]
    return scores / np.where(norms > 0, norms, 1)


@dataclass(frozen=True, eq=False)
class Anova:
    """A one-way ANOVA of the normalised PVT scores, with one group for each test of the series."""

    tests: Matrix
    """The order number of each group, ascending."""
    sizes: NDArray[np.intp]
    means: Matrix
    within: float
    """The mean square within the groups."""
    f: float
    p: float

    @classmethod
    def from_scores(cls, scores: Matrix, order: Matrix) -> Self:
        """Group the scores by `order`. Where the test is undefined, F is 0 and p is 1."""
        tests, group, sizes = np.unique(order, return_inverse=True, return_counts=True)
        means = np.bincount(group, scores) / sizes
        within = ((scores - means[group]) ** 2).sum() / max(len(scores) - len(tests), 1)
        f, p = 0.0, 1.0
        if 1 < len(tests) < len(scores) and np.ptp(scores) > 0:
            with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
                f, p = stats.f_oneway(*(scores[order == test] for test in tests))
        return cls(tests, sizes, means, max(float(within), 1e-12), float(f), float(p))

    @property
    def df(self) -> tuple[int, int]:
        """The degrees of freedom between the groups and within them."""
        return len(self.tests) - 1, int(self.sizes.sum()) - len(self.tests)

    def tukey_p(self, later: int, early: int) -> float:
        """Return the Tukey-Kramer p of group `later` against the nearest of the first `early`.

        It is 1 unless that group's mean is above them all.
        """
        # Not `stats.tukey_hsd`, which refuses a test that only one person took, and takes a
        # second for each fold to compare every pair.
        errors = np.sqrt(self.within / 2 * (1 / self.sizes[later] + 1 / self.sizes[:early]))
        q = ((self.means[later] - self.means[:early]) / errors).min()
        if q <= 0 or not min(self.df):
            return 1.0
        return float(stats.studentized_range.sf(q, len(self.tests), self.df[1]))

    def find_onset(self, early: int) -> int | None:
        """Return the first group that is significantly worse than the first `early`, if any is."""
        later = range(early, len(self.tests)) if self.p < ALPHA else ()
        return next((group for group in later if self.tukey_p(group, early) < ALPHA), None)
