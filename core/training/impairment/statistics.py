"""How well each index parts the classes, and how well a classifier does."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtr

from ...impairment.classifiers import Rows

Labels = NDArray[np.bool_]
ALPHA = 0.05
MEASURES = {
    "geometric": "Balanced accuracy, geometric mean",
    "arithmetic": "Balanced accuracy, arithmetic mean",
    "sensitivity": "Sensitivity",
    "specificity": "Specificity",
}
"""The figures that `Rates` has, and their titles."""


class Welch(NamedTuple):
    t: Rows
    """Normal less impaired, as published: negative where impairment raises the index."""
    freedom: Rows
    p: Rows


class Rates(NamedTuple):
    sensitivity: Any
    specificity: Any

    @classmethod
    def of(cls, counts: NDArray[Any]) -> "Rates":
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


def tallied(impaired: Labels, called: Labels) -> NDArray[np.int64]:
    """Normal called normal, normal called impaired, impaired called normal, and the rest."""
    return np.bincount((2 * impaired + called).ravel(), minlength=4)


def welch(rows: Rows, impaired: Labels) -> Welch:
    classes = rows[~impaired], rows[impaired]
    sizes = np.array([[len(each)] for each in classes])
    with np.errstate(invalid="ignore", divide="ignore"):
        errors = np.array([each.var(axis=0) for each in classes]) / (sizes - 1)
        t = (classes[0].mean(axis=0) - classes[1].mean(axis=0)) / np.sqrt(errors.sum(axis=0))
        freedom = errors.sum(axis=0) ** 2 / (errors**2 / (sizes - 1)).sum(axis=0)
    p = np.where(np.isinf(t), 0, 2 * stdtr(freedom, -np.abs(t)))
    return Welch(t, freedom, np.nan_to_num(p, nan=1))


def fisher_scores(rows: Rows, impaired: Labels) -> Rows:
    """The variance between the classes over that within them."""
    classes = rows[~impaired], rows[impaired]
    between = sum(len(each) * (each.mean(axis=0) - rows.mean(axis=0)) ** 2 for each in classes)
    within = sum(len(each) * each.var(axis=0) for each in classes)
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.nan_to_num(np.divide(between, within), posinf=np.inf)
