"""The figures that a chart draws and a sentence quotes, so that the two agree."""

import numpy as np
from numpy.typing import NDArray

from ..events.definitions import TOLERANCE_S
from ..review.snapshot import Figures, Snapshot


def whole_window_perclos(review: Snapshot, frames: NDArray[np.intp]) -> Figures:
    """NaN until a window or the drive is over, since one blink fills much of the first seconds."""
    start_s, end_s = review.kept_s
    first_s = min(start_s + review.definitions.perclos_window_s, end_s) - TOLERANCE_S
    return np.where(review.times.ends[frames] >= first_s, review.perclos(frames), np.nan)
