"""The drivers on whom training is stopped and a setting is chosen."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..splits import Split, leave_x_out
from ..windows import Windows

VALIDATING_SHARE = 0.25
CANDIDATES = 30


def validation_split(windows: Windows, drivers: Sequence[str], seed: int) -> Split:
    """A quarter of the drivers, drawn so that the rest, and then they, have the most levels.

    The source took a quarter of the windows, which stops only once the drivers are known by heart.
    """
    levels = {driver: set(windows.value[windows.driver == driver]) for driver in drivers}
    splits = leave_x_out(drivers, max(round(VALIDATING_SHARE * len(drivers)), 1), CANDIDATES, seed)
    return max(
        (splits[number] for number in np.random.default_rng(seed).permutation(len(splits))),
        key=lambda split: [len(set().union(*(levels[d] for d in side))) for side in split],
    )


def weights_of(values: NDArray[np.int64]) -> NDArray[np.float64]:
    """They add up to 1, and give each level an equal share."""
    _, level, counts = np.unique(values, return_inverse=True, return_counts=True)
    return 1 / (counts[level] * len(counts))
