"""Predictions for drivers who were left out, scored on the same windows as the baselines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..study.intervals import Verdict, mean_of, verdict
from .splits import leave_one_out
from .windows import Windows

Figures = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class Scored:
    """One driver who was left out."""

    driver: str
    rated: NDArray[np.int64]
    predicted: Figures
    """A column for each test window; with repeats, a row for each."""
    constant: float
    """The best constant that the other drivers give: see `best_constant`."""

    @property
    def mse(self) -> float:
        return self.mse_of(self.predicted)

    def mse_of(self, guess: Figures | float) -> float:
        return float(np.mean((guess - self.rated) ** 2))

    def confusion(self, levels: NDArray[np.int64]) -> Figures:
        """Windows by rated level (rows) and nearest predicted level, averaged over repeats."""
        predicted = np.atleast_2d(self.predicted)
        nearest = np.clip(np.floor(predicted + 0.5), levels[0], levels[-1]).astype(int)
        cells = (self.rated - levels[0]) * len(levels) + nearest - levels[0]
        counts = np.bincount(cells.ravel(), minlength=len(levels) ** 2)
        return counts.reshape(len(levels), -1) / len(predicted)


def best_constant(windows: Windows, drivers: tuple[str, ...]) -> float:
    """The guess with the least MSE on these drivers, each counting alike, as in the score."""
    of_each = (windows.value[windows.tests & (windows.driver == driver)] for driver in drivers)
    return float(np.mean([values.mean() for values in of_each if len(values)]))


@dataclass(frozen=True, eq=False)
class Scores:
    drivers: list[Scored]
    levels: NDArray[np.int64]
    seed: int

    @classmethod
    def of(
        cls, windows: Windows, predicted: list[Figures], levels: NDArray[np.int64], seed: int
    ) -> "Scores":
        """`predicted` is for the test rows of each split of `leave_one_out(windows.drivers)`."""
        scored = [
            Scored(
                split.tested[0],
                windows.value[split.rows(windows)[1]],
                figures,
                best_constant(windows, split.learned),
            )
            for split, figures in zip(leave_one_out(windows.drivers), predicted, strict=True)
        ]
        return cls(scored, levels, seed)

    @property
    def mse(self) -> Figures:
        """For each driver, as are the baselines'."""
        return np.array([driver.mse for driver in self.drivers])

    @property
    def constant_mse(self) -> Figures:
        return np.array([driver.mse_of(driver.constant) for driver in self.drivers])

    @property
    def middle(self) -> float:
        """The source's constant: 2 on the ORS."""
        return float(self.levels.mean())

    @property
    def middle_mse(self) -> Figures:
        return np.array([driver.mse_of(self.middle) for driver in self.drivers])

    @property
    def random_mse(self) -> Figures:
        """Of drawing any level alike: the expected figure, which no lucky draw changes."""
        return self.middle_mse + self.levels.var()

    @cached_property
    def verdict(self) -> Verdict:
        return verdict(mean_of(self.mse), mean_of(self.constant_mse), len(self.drivers), self.seed)
