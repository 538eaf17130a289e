"""Bootstrap confidence intervals over drivers, and the comparison of a model with its baseline."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

RESAMPLES = 2000
EPSILON = 1e-9
"""A width or a gain below this is rounding error."""
NO_SPREAD = "no interval, since every driver scored alike"
Statistic = Callable[[NDArray[np.intp]], float]
"""A function from a sample of driver numbers, which may repeat, to their score."""


@dataclass(frozen=True)
class ConfidenceInterval:
    """A score with the ends of its 95% confidence interval."""

    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return self.format()

    def format(self, prefix: str = "") -> str:
        """Return text such as "1.21 (0.90 to 1.52)", with `prefix` inside the brackets.

        An interval of no width is not shown, as it would be mistaken for certainty.
        """
        ends = f"{prefix}{self.low:.2f} to {self.high:.2f}"
        return f"{self.value:.2f} ({ends if self.high - self.low > EPSILON else NO_SPREAD})"


@dataclass(frozen=True)
class BaselineComparison:
    """A model's score beside that of the constant baseline, on the same drivers."""

    model: ConfidenceInterval
    baseline: ConfidenceInterval
    gain: ConfidenceInterval
    """The paired difference; positive where the model is better."""
    beats_baseline: bool
    sentence: str


def bootstrap_interval(
    statistic: Statistic, drivers: int, seed: int, limits: tuple[float, float] = (-np.inf, np.inf)
) -> ConfidenceInterval:
    """Estimate a statistic's 95% interval by resampling drivers. NaN scores are ignored.

    The percentile interval is far too narrow for a few drivers, so the result also covers
    Student's t interval. Its ends are clipped to `limits`.
    """
    value = statistic(np.arange(drivers))
    samples = np.random.default_rng(seed).integers(drivers, size=(RESAMPLES, drivers))
    scores = np.array([statistic(sample) for sample in samples])
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    margin = stdtrit(drivers - 1, 0.975) * np.nanstd(scores) * np.sqrt(drivers / (drivers - 1))
    low, high = np.clip([min(low, value - margin), max(high, value + margin)], *limits)
    return ConfidenceInterval(float(value), float(low), float(high))


def make_mean_statistic(per_driver: NDArray[np.floating]) -> Statistic:
    """Return the statistic that averages these scores, one for each driver."""
    return lambda sample: float(per_driver[sample].mean())


def compare_with_baseline(
    model: Statistic,
    baseline: Statistic,
    drivers: int,
    seed: int,
    metric: str = "MSE",
    higher_is_better: bool = False,
    limits: tuple[float, float] = (0, np.inf),
) -> BaselineComparison:
    """Compare a model with the baseline, which it beats only if its gain's interval is above 0."""
    sign = 1 if higher_is_better else -1
    own, constant = (bootstrap_interval(each, drivers, seed, limits) for each in (model, baseline))
    gain = bootstrap_interval(
        lambda sample: sign * (model(sample) - baseline(sample)), drivers, seed
    )
    beats = gain.low > EPSILON
    finding = "Beats the constant baseline" if beats else "Does not beat the constant baseline"
    caveat = "; the difference may be chance" if gain.value > EPSILON and not beats else ""
    sentence = (
        f"{finding}: {metric} {own.format('95% interval ')}"
        f" against {constant.value:.2f}, on {drivers} drivers each left out in turn{caveat}."
    )
    return BaselineComparison(own, constant, gain, beats, sentence)
