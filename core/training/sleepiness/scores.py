"""Predictions for drivers who were left out, scored on the same windows as the baselines."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..experiment.confidence import BaselineComparison, compare_with_baseline, make_mean_statistic
from .windows import RatedWindows, leave_one_out

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class DriverScore:
    """One driver who was left out."""

    driver: str
    rated: NDArray[np.int64]
    predicted: Floats
    """A column for each test window; with repeats, a row for each."""
    constant: float
    """The best constant that the other drivers give: see `best_constant`."""

    @property
    def mse(self) -> float:
        return self.compute_mse(self.predicted)

    def compute_mse(self, predicted: Floats | float) -> float:
        return float(np.mean((predicted - self.rated) ** 2))

    def compute_confusion(self, levels: NDArray[np.int64]) -> Floats:
        """Windows by rated level (rows) and nearest predicted level, averaged over repeats."""
        predicted = np.atleast_2d(self.predicted)
        nearest = np.clip(np.floor(predicted + 0.5), levels[0], levels[-1]).astype(int)
        cells = (self.rated - levels[0]) * len(levels) + nearest - levels[0]
        counts = np.bincount(cells.ravel(), minlength=len(levels) ** 2)
        return counts.reshape(len(levels), -1) / len(predicted)


def find_best_constant(windows: RatedWindows, drivers: tuple[str, ...]) -> float:
    """The guess with the least MSE on these drivers, each counting alike, as in the score."""
    of_each = (windows.value[windows.is_test & (windows.driver == driver)] for driver in drivers)
    return float(np.mean([values.mean() for values in of_each if len(values)]))


@dataclass(frozen=True, eq=False)
class SleepinessScores:
    drivers: list[DriverScore]
    levels: NDArray[np.int64]
    seed: int

    @classmethod
    def from_predictions(
        cls, windows: RatedWindows, predicted: list[Floats], levels: NDArray[np.int64], seed: int
    ) -> "SleepinessScores":
        """`predicted` is for the test rows of each split of `leave_one_out(windows.drivers)`."""
        scored = [
            DriverScore(
                split.test[0],
                windows.value[split.select_rows(windows)[1]],
                figures,
                find_best_constant(windows, split.train),
            )
            for split, figures in zip(leave_one_out(windows.drivers), predicted, strict=True)
        ]
        return cls(scored, levels, seed)

    @property
    def mse(self) -> Floats:
        """For each driver, as are the baselines'."""
        return np.array([driver.mse for driver in self.drivers])

    @property
    def constant_mse(self) -> Floats:
        return np.array([driver.compute_mse(driver.constant) for driver in self.drivers])

    @property
    def middle(self) -> float:
        """The source's constant: 2 on the ORS."""
        return float(self.levels.mean())

    @property
    def middle_mse(self) -> Floats:
        return np.array([driver.compute_mse(self.middle) for driver in self.drivers])

    @property
    def random_mse(self) -> Floats:
        """Of drawing any level alike: the expected figure, which no lucky draw changes."""
        return self.middle_mse + self.levels.var()

    @cached_property
    def comparison(self) -> BaselineComparison:
        return compare_with_baseline(
            make_mean_statistic(self.mse),
            make_mean_statistic(self.constant_mse),
            len(self.drivers),
            self.seed,
        )
