"""Compute PERCLOS: the percentage of usable time in which the eyes are closed."""

import numpy as np
from numpy.typing import NDArray

from ..events import DURATION_TOLERANCE_S, Blinks, Runs
from ..eyes import EyeState
from ..signals import Seconds

MIN_USABLE_S = 3.0
MIN_USABLE_SHARE = 0.25


class Perclos:
    """PERCLOS for any window of a drive. With the state `PARTIAL`, it is half PERCLOS."""

    def __init__(
        self, blinks: Blinks, state: EyeState = EyeState.CLOSED, counts_blinks: bool = True
    ) -> None:
        self._runs = blinks.runs
        counted = self._runs.has_state(state)
        self.duration = self._runs.cumulative_duration(
            counted if counts_blinks else counted & ~blinks.in_normal_blink
        )

    def between(self, start_s: Seconds, end_s: Seconds) -> NDArray[np.float64]:
        """Return the percentage for each window; NaN if it has too little usable time."""
        usable_s = usable_time_or_nan(self._runs, start_s, end_s)
        return np.minimum(100 * self.duration.between(start_s, end_s) / usable_s, 100)


def usable_time_or_nan(runs: Runs, start_s: Seconds, end_s: Seconds) -> Seconds:
    """Return each window's usable seconds, or NaN if they are too few to give a metric."""
    usable_s = runs.usable.between(start_s, end_s)
    needed_s = np.maximum(MIN_USABLE_S, MIN_USABLE_SHARE * (end_s - start_s))
    return np.where(usable_s >= needed_s - DURATION_TOLERANCE_S, usable_s, np.nan)
