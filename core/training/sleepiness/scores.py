"""Score a sleepiness model and the baselines on the test windows of each driver left out."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..experiment.base import MIN_DRIVERS
from ..experiment.confidence import (
    BaselineComparison,
    ConfidenceInterval,
    bootstrap_interval,
    compare_with_baseline,
    make_mean_statistic,
)
from .ranking import make_auc_statistic
from .windows import RatedWindows, leave_one_out

Floats = NDArray[np.float64]


@dataclass(frozen=True, eq=False)
class DriverScore:
    """The ratings and the predictions for one driver who was left out of training."""

    driver: str
    rated: NDArray[np.int64]
    predicted: Floats
    """Shape (test windows,), or (repeats, test windows)."""
    constant: float
    """The baseline's prediction: see `find_best_constant`."""

    @property
    def mse(self) -> float:
        return self.compute_mse(self.predicted)

    def compute_mse(self, predicted: Floats | float) -> float:
        """Return the mean squared error of other predictions for this driver's test windows."""
        return float(np.mean((predicted - self.rated) ** 2))

    def compute_confusion(self, levels: NDArray[np.int64]) -> Floats:
        """Count windows by rating (rows) and nearest predicted level, averaged over repeats."""
        predicted = np.atleast_2d(self.predicted)
        nearest = np.clip(np.floor(predicted + 0.5), levels[0], levels[-1]).astype(int)
        cells = (self.rated - levels[0]) * len(levels) + nearest - levels[0]
        counts = np.bincount(cells.ravel(), minlength=len(levels) ** 2)
        return counts.reshape(len(levels), -1) / len(predicted)


def find_best_constant(windows: RatedWindows, drivers: tuple[str, ...]) -> float:
    """Return the constant with the lowest MSE on these drivers, weighting each driver equally."""
    ratings = (windows.value[windows.is_test & (windows.driver == driver)] for driver in drivers)
    return float(np.mean([values.mean() for values in ratings if len(values)]))


@dataclass(frozen=True, eq=False)
class SleepinessScores:
    """The leave-one-driver-out scores of a model. Each MSE property has one value per driver."""

    drivers: list[DriverScore]
    levels: NDArray[np.int64]
    seed: int

    @classmethod
    def from_predictions(
        cls, windows: RatedWindows, predicted: list[Floats], levels: NDArray[np.int64], seed: int
    ) -> "SleepinessScores":
        """Score the predictions for the test rows of each of `leave_one_out(windows.drivers)`."""
        drivers = [
            DriverScore(
                split.test[0],
                windows.value[split.select_rows(windows)[1]],
                values,
                find_best_constant(windows, split.train),
            )
            for split, values in zip(leave_one_out(windows.drivers), predicted, strict=True)
        ]
        return cls(drivers, levels, seed)

    @property
    def mse(self) -> Floats:
        return np.array([driver.mse for driver in self.drivers])

    @property
    def constant_mse(self) -> Floats:
        """The MSE of the constant baseline, which predicts the other drivers' mean rating."""
        return np.array([driver.compute_mse(driver.constant) for driver in self.drivers])

    @property
    def middle(self) -> float:
        """The middle of the scale (2 on the ORS), which is the published baseline."""
        return float(self.levels.mean())

    @property
    def middle_mse(self) -> Floats:
        return np.array([driver.compute_mse(self.middle) for driver in self.drivers])

    @property
    def random_mse(self) -> Floats:
        """The expected MSE of guessing a level uniformly at random."""
        return self.middle_mse + self.levels.var()

    @property
    def confusion(self) -> Floats:
        """All the drivers' test windows, by rating (rows) and nearest predicted level."""
        return np.sum([driver.compute_confusion(self.levels) for driver in self.drivers], axis=0)

    @property
    def share_beyond_one_level(self) -> float:
        """The share of test windows whose nearest level is two or more from the rating."""
        confusion, apart = self.confusion, np.abs(self.levels[:, None] - self.levels)
        return float(confusion[apart > 1].sum() / confusion.sum())

    @property
    def rare_levels(self) -> list[int]:
        """The levels that occur, but in too few drivers for a score to say much of others."""
        by_driver = [np.unique(driver.rated) for driver in self.drivers]
        levels, drivers = np.unique(np.concatenate(by_driver), return_counts=True)
        return levels[drivers < MIN_DRIVERS].tolist()

    @cached_property
    def auc(self) -> ConfidenceInterval | None:
        """The AUC of all the test windows together, if the scale has two levels.

        There is none if a level is rare, as resampling its one or two drivers shows no spread.
        """
        if len(self.levels) != 2 or self.rare_levels:
            return None
        statistic = make_auc_statistic(
            [driver.rated == self.levels[1] for driver in self.drivers],
            [np.atleast_2d(driver.predicted).mean(axis=0) for driver in self.drivers],
        )
        return bootstrap_interval(statistic, len(self.drivers), self.seed, (0, 1))

    @cached_property
    def comparison(self) -> BaselineComparison:
        model, baseline = make_mean_statistic(self.mse), make_mean_statistic(self.constant_mse)
        return compare_with_baseline(model, baseline, len(self.drivers), self.seed)
