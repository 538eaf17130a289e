"""What a fit hands back, which is plain arrays so that a study can keep it and resume."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....sleepiness.models.shut_eyes import ShutEyes
from ....sleepiness.models.steps import Scaling
from ....sleepiness.models.temporal import Lstm, Tcn, Temporal
from ....sleepiness.predictor import Target
from .examples import Examples
from .options import Setting

Fitted = dict[str, NDArray[Any]]
"""The validation "losses" and "errors" of each epoch; then either the model's arrays, or the test
windows' "predicted" and, for each group of channels, what is predicted "without" it."""
MODELS: dict[str, type[Temporal]] = {"lstm": Lstm, "tcn": Tcn}


@dataclass(frozen=True, eq=False)
class Search:
    """Every setting, fitted to one split."""

    fits: dict[Setting, Fitted]

    def error(self, setting: Setting) -> float:
        """The validation drivers' MSE at the epoch that is kept."""
        fitted = self.fits[setting]
        return float(fitted["errors"][fitted["losses"].argmin()])

    @property
    def setting(self) -> Setting:
        """Chosen with no sight of the tested driver."""
        return min(self.fits, key=self.error)

    @property
    def chosen(self) -> Fitted:
        return self.fits[self.setting]


def levels_of(target: Target) -> NDArray[np.float64]:
    return np.arange(target.low, target.high + 1, dtype=float)


def assemble(examples: Examples, net: str, setting: Setting, arrays: Fitted) -> Temporal:
    return MODELS[net](
        examples.target,
        setting.window_s,
        examples.rate_hz,
        examples.channels,
        setting.hidden,
        setting.layers,
        levels_of(examples.target),
        Scaling(arrays["usual"], arrays["gain"]),
        {name: array for name, array in arrays.items() if "." in name},
        ShutEyes(*arrays["shut_eyes"].tolist()),
    )
