"""The table of times as a review's files hold it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..video.times import FrameTimes

LONGEST_DAYS = 31
MOST_FPS = 10_000


def checked_times(starts: NDArray[Any]) -> FrameTimes:
    """Windows are laid out in time, so absurd times would ask for absurd memory."""
    if starts.ndim != 1 or starts.dtype != np.float64:
        raise ValueError("the frame times are not a list of numbers")
    if not (starts[0] == 0 and (starts[1:] > starts[:-1]).all()):
        raise ValueError("the frame times do not rise from 0")
    times = FrameTimes(starts)
    if starts[-1] > LONGEST_DAYS * 86_400 or times.interval < 1 / MOST_FPS:
        raise ValueError(
            f"the frame times span over {LONGEST_DAYS} days, or come at over {MOST_FPS:,} a second"
        )
    return times
