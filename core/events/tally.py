"""How much of a set of stretches of time falls in any window."""

import numpy as np
from numpy.typing import NDArray

Seconds = NDArray[np.float64]


class Tally:
    """A running total, so that a window costs two look-ups however long it is."""

    def __init__(self, start_s: Seconds, end_s: Seconds) -> None:
        """The stretches are in order and do not overlap."""
        self._starts = np.append(-np.inf, start_s)
        self._lengths = np.append(0.0, end_s - start_s)
        self._before = np.cumsum(self._lengths) - self._lengths

    def between(self, start_s: Seconds, end_s: Seconds) -> Seconds:
        return np.maximum(self._until(end_s) - self._until(start_s), 0)

    def _until(self, time_s: Seconds) -> Seconds:
        row = np.searchsorted(self._starts, time_s, side="right") - 1
        return self._before[row] + np.minimum(time_s - self._starts[row], self._lengths[row])
