"""What a fit hands back, which is plain arrays so that a study can keep it and resume."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....sleepiness.models.long_closures import LongClosureRule
from ....sleepiness.models.temporal import Lstm, Tcn, TemporalModel
from ....sleepiness.models.temporal_inputs import Scaling
from ....sleepiness.predictor import Target
from .examples import SequenceExamples
from .options import NetworkSettings

FitArrays = dict[str, NDArray[Any]]
"""The validation "losses" and "errors" of each epoch; then either the model's arrays, or the test
windows' "predicted" and, for each group of channels, what is predicted "without" it."""
MODELS: dict[str, type[TemporalModel]] = {"lstm": Lstm, "tcn": Tcn}


@dataclass(frozen=True, eq=False)
class GridSearch:
    """Every setting, fitted to one split."""

    fits: dict[NetworkSettings, FitArrays]

    def validation_mse(self, setting: NetworkSettings) -> float:
        """The validation drivers' MSE at the epoch that is kept."""
        fitted = self.fits[setting]
        return float(fitted["errors"][fitted["losses"].argmin()])

    @property
    def best_settings(self) -> NetworkSettings:
        """Chosen with no sight of the tested driver."""
        return min(self.fits, key=self.validation_mse)

    @property
    def best_fit(self) -> FitArrays:
        return self.fits[self.best_settings]


def list_levels(target: Target) -> NDArray[np.float64]:
    return np.arange(target.low, target.high + 1, dtype=float)


def assemble_model(
    examples: SequenceExamples, net: str, setting: NetworkSettings, arrays: FitArrays
) -> TemporalModel:
    return MODELS[net](
        examples.target,
        setting.window_s,
        examples.rate_hz,
        examples.channels,
        setting.hidden,
        setting.layers,
        list_levels(examples.target),
        Scaling(arrays["usual"], arrays["gain"]),
        {name: array for name, array in arrays.items() if "." in name},
        LongClosureRule(*arrays["shut_eyes"].tolist()),
    )
