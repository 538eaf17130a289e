"""The results of fitting networks, and the stored model that is assembled from them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....sleepiness import Target
from ....sleepiness.models import LongClosureRule, Lstm, Scaling, Tcn, TemporalModel
from ..scores import Floats, SleepinessScores
from .examples import SequenceDataset, SequenceExamples
from .options import NetworkSettings, TemporalOptions

FitArrays = dict[str, NDArray[Any]]
"""The result of one fit, as plain arrays so that it can be cached.

It has the validation "losses" and "errors" of each epoch. A fit with test drivers adds "predicted"
for their windows, and "ablated": the same with each group of channels switched off. A fit with
none adds the model's arrays.
"""
MODELS: dict[str, type[TemporalModel]] = {"lstm": Lstm, "tcn": Tcn}


@dataclass(frozen=True, eq=False)
class GridSearch:
    """The fits of every point of the grid to one split."""

    fits: dict[NetworkSettings, FitArrays]

    def validation_mse(self, settings: NetworkSettings) -> float:
        """Return the MSE on the validation drivers at the best epoch."""
        fit = self.fits[settings]
        return float(fit["errors"][fit["losses"].argmin()])

    @property
    def best_settings(self) -> NetworkSettings:
        """The settings with the lowest validation MSE. The test driver plays no part in this."""
        return min(self.fits, key=self.validation_mse)

    @property
    def best_fit(self) -> FitArrays:
        return self.fits[self.best_settings]


@dataclass(frozen=True, eq=False)
class TemporalResults:
    """The results of cross-validating a network by driver."""

    options: TemporalOptions
    dataset: SequenceDataset
    folds: list[GridSearch]
    """One for each driver who was left out."""
    final: GridSearch
    """The search over all the drivers, which gives the stored model."""
    scores: SleepinessScores

    def compute_mse(self, settings: NetworkSettings) -> Floats:
        """Return each driver's test MSE if these settings had been used in every fold."""
        pairs = zip(self.scores.drivers, self.folds, strict=True)
        return np.array(
            [driver.compute_mse(fold.fits[settings]["predicted"]) for driver, fold in pairs]
        )


def list_levels(target: Target) -> Floats:
    """Return the whole levels of a scale, which are the network's classes."""
    return np.arange(target.low, target.high + 1, dtype=float)


def assemble_model(
    examples: SequenceExamples, net: str, settings: NetworkSettings, arrays: FitArrays
) -> TemporalModel:
    """Build the NumPy model that runs without PyTorch from the arrays of a fit."""
    return MODELS[net](
        examples.target,
        settings.window_s,
        examples.rate_hz,
        examples.channels,
        settings.hidden,
        settings.layers,
        list_levels(examples.target),
        Scaling(arrays["usual"], arrays["gain"]),
        {name: array for name, array in arrays.items() if "." in name},  # PyTorch's parameters.
        LongClosureRule(*arrays["closure_rule"].tolist()),
    )
