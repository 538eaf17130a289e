"""From values for each frame to spans of frames."""

import numpy as np
from numpy.typing import NDArray

from ..eyes.states import Span


def like_runs(values: NDArray) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The first and the last index of each run of equal values."""
    first = np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)
    return first, np.append(first[1:], len(values)) - 1


def spans_of(chosen: NDArray[np.bool_]) -> list[Span]:
    first, last = like_runs(chosen)
    kept = chosen[first]
    return list(zip(first[kept].tolist(), last[kept].tolist(), strict=True))
