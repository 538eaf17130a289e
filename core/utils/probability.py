"""Convert between log-odds and probabilities.

`scipy.special` has both functions, but importing it takes longer than importing NumPy, and would
delay every start.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def expit(log_odds: NDArray[Any]) -> NDArray[Any]:
    """Return the probability for each log-odds (the logistic sigmoid), without overflow."""
    return (1 + np.tanh(log_odds / 2)) / 2


def logit(probability: NDArray[Any] | float) -> NDArray[Any]:
    """Return the log-odds of each probability: the inverse of `expit`."""
    return 2 * np.arctanh(2 * np.asarray(probability) - 1)
