"""Score how well predictions rank ratings, as statistics of a sample of drivers."""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from ...signals import IndexArray, Mask
from ..experiment.confidence import Statistic

Floats = NDArray[np.float64]


def make_auc_statistic(positive: Sequence[Mask], predicted: Sequence[Floats]) -> Statistic:
    """Return the AUC of the drivers' windows together. Each argument has an array per driver."""
    highs = [values[mask] for mask, values in zip(positive, predicted, strict=True)]
    lows = [np.sort(values[~mask]) for mask, values in zip(positive, predicted, strict=True)]
    # Counting the pairs once for each two drivers makes a resample cost next to nothing.
    wins = np.array([[_count_wins(high, low) for low in lows] for high in highs])
    pairs = np.outer(list(map(len, highs)), list(map(len, lows)))

    def auc(sample: IndexArray) -> float:
        drawn = np.bincount(sample, minlength=len(highs))
        total = drawn @ pairs @ drawn
        return float(drawn @ wins @ drawn / total) if total else math.nan

    return auc


def make_spearman_statistic(rated: Sequence[NDArray], predicted: Sequence[Floats]) -> Statistic:
    """Return Spearman's correlation over the drivers' windows together."""

    def spearman(sample: IndexArray) -> float:
        truth, guess = (
            rankdata(np.concatenate([of[n] for n in sample])) for of in (rated, predicted)
        )
        if not np.ptp(truth):
            return math.nan
        return float(np.corrcoef(truth, guess)[0, 1]) if np.ptp(guess) else 0.0

    return spearman


def make_share_statistic(hits: Sequence[Mask]) -> Statistic:
    """Return the share of the drivers' windows that are marked."""
    marked, sizes = np.array([[mask.sum(), len(mask)] for mask in hits]).T

    def share(sample: IndexArray) -> float:
        total = sizes[sample].sum()
        return float(marked[sample].sum() / total) if total else math.nan

    return share


def _count_wins(high: Floats, sorted_low: Floats) -> float:
    """Count the pairs in which `high` is above `sorted_low`. A tie counts half."""
    below, up_to = (np.searchsorted(sorted_low, high, side) for side in ("left", "right"))
    return float((below + up_to).sum() / 2)
