"""How far a score may be off, given that its drivers are a small sample of all drivers."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import stdtrit

DRAWS = 2000
NO_SPREAD = "no interval, since every driver scored alike"
Statistic = Callable[[NDArray[np.intp]], float]
"""A score of some drivers, given by number, among whom one may stand several times."""


@dataclass(frozen=True)
class ConfidenceInterval:
    value: float
    low: float
    high: float

    def __str__(self) -> str:
        return self.format()

    def format(self, prefix: str = "") -> str:
        """Drivers who all score alike give it no width, which must not pass for certainty."""
        span = f"{prefix}{self.low:.2f} to {self.high:.2f}"
        return f"{self.value:.2f} ({span if self.high - self.low > 1e-9 else NO_SPREAD})"


@dataclass(frozen=True)
class BaselineComparison:
    model: ConfidenceInterval
    baseline: ConfidenceInterval
    gain: ConfidenceInterval
    """How much better the model is on the same drivers."""
    beats_baseline: bool
    sentence: str


def bootstrap_interval(
    statistic: Statistic, drivers: int, seed: int, limits: tuple[float, float] = (-np.inf, np.inf)
) -> ConfidenceInterval:
    """95%, by resampling drivers. Draws that have no score (NaN) are passed over.

    The percentiles alone are far too narrow for a few drivers, so it also spans Student's interval.
    """
    value = statistic(np.arange(drivers))
    draws = np.random.default_rng(seed).integers(drivers, size=(DRAWS, drivers))
    scores = np.array([statistic(draw) for draw in draws])
    low, high = np.nanpercentile(scores, [2.5, 97.5])
    reach = stdtrit(drivers - 1, 0.975) * np.nanstd(scores) * np.sqrt(drivers / (drivers - 1))
    low, high = np.clip([min(low, value - reach), max(high, value + reach)], *limits)
    return ConfidenceInterval(float(value), float(low), float(high))


def make_mean_statistic(per_driver: NDArray[np.floating]) -> Statistic:
    return lambda drivers: float(per_driver[drivers].mean())


def compare_with_baseline(
    model: Statistic,
    baseline: Statistic,
    drivers: int,
    seed: int,
    metric: str = "MSE",
    higher_is_better: bool = False,
    limits: tuple[float, float] = (0, np.inf),
) -> BaselineComparison:
    """The model beats the baseline only if the whole interval of its gain is above zero."""
    sign = 1 if higher_is_better else -1
    own, constant = (
        bootstrap_interval(score, drivers, seed, limits) for score in (model, baseline)
    )
    gain = bootstrap_interval(lambda drawn: sign * (model(drawn) - baseline(drawn)), drivers, seed)
    beats = gain.low > 1e-9
    finding = "Beats the constant baseline" if beats else "Does not beat the constant baseline"
    doubt = "; the difference may be chance" if gain.value > 1e-9 and not beats else ""
    sentence = (
        f"{finding}: {metric} {own.format('95% interval ')}"
        f" against {constant.value:.2f}, on {drivers} drivers each left out in turn{doubt}."
    )
    return BaselineComparison(own, constant, gain, beats, sentence)
