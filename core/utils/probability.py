"""Log-odds and chances. SciPy has both, but importing it would delay every analysis."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def expit(log_odds: NDArray[Any]) -> NDArray[Any]:
    return (1 + np.tanh(log_odds / 2)) / 2


def logit(chance: NDArray[Any] | float) -> NDArray[Any]:
    return 2 * np.arctanh(2 * np.asarray(chance) - 1)
