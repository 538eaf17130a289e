"""Compare a newly trained eye classifier with the default one, on drivers that were left out."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .experiment.confidence import EPSILON, bootstrap_interval, make_mean_statistic

OWN_FOOTAGE = (
    "Use it only on footage like that which it learned from. On the drivers that it learned from,"
    " it looks better than it is."
)


class DefaultComparison(NamedTuple):
    """Whether a classifier beats the default, and a sentence that says so with the figures."""

    beats: bool
    sentence: str


def compare_with_default(
    metric: str, own: Sequence[float], default: Sequence[float], seed: int, best: float = 1
) -> DefaultComparison:
    """Compare scores from 0 to `best`, one for each driver. A win must be beyond chance."""
    score = bootstrap_interval(make_mean_statistic(np.array(own)), len(own), seed, (0, best))
    gain = bootstrap_interval(make_mean_statistic(np.subtract(own, default)), len(own), seed)
    beats = gain.low > EPSILON
    caveat = "; the difference may be chance" if gain.value > EPSILON and not beats else ""
    return DefaultComparison(
        beats,
        f"{'Beats' if beats else 'Does not beat'} the default classifier: {metric}"
        f" {score.format('95% interval ')} against {np.mean(default):.2f}, on {len(own)} drivers"
        f" that it had not seen{caveat}.",
    )
