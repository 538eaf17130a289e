"""Compute 95% confidence intervals for rates, shares and medians. docs/studies.md has the method.

Microsleeps are not independent: they come in bouts, and a driver has good and bad days. A Poisson
interval would be far too narrow, so both kinds of overdispersion are estimated from the study.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..signals import IndexArray

FloatArray = NDArray[np.float64]
TAIL = 0.025
FIT_ROUNDS = 12
MIN_DEGREES_OF_FREEDOM = 3
"""With fewer, a variance cannot be told from chance."""
AMPLE_DEGREES_OF_FREEDOM = 10
MAX_DRIVE_VARIANCE = 10.0
MIN_SHARE_COUNT = 5


class Estimate(NamedTuple):
    """Values with the ends of their intervals. All three are NaN where there is too little data."""

    value: FloatArray
    low: FloatArray
    high: FloatArray

    def where(self, known: NDArray[np.bool_]) -> "Estimate":
        return Estimate(*(np.where(known, column, np.nan) for column in self))

    def at(self, row: int) -> tuple[float, float, float]:
        return self.value.item(row), self.low.item(row), self.high.item(row)


class Dispersion(NamedTuple):
    """How a drive's count varies about its mean m: the variance is `bout` m + `drive` m²."""

    bout: float = 1.0
    """1 if the events are independent."""
    drive: float = 0.0
    """The relative variance of the rate from one drive of a driver to the next."""
    bout_degrees: float = np.inf
    drive_degrees: float = np.inf
    """The degrees of freedom behind each. They are infinite for one that was not estimated."""

    @classmethod
    def estimate(
        cls,
        counts: FloatArray,
        hours: FloatArray,
        drive: IndexArray,
        driver: IndexArray,
        trends: Sequence[IndexArray] = (),
        coarse_trends: Sequence[IndexArray] = (),
    ) -> Self:
        """Estimate it by the method of moments, from blocks of time that are longer than a bout.

        Each argument has a row for each block. `trends` are factors such as the time of day, whose
        effect is real and must not be taken for chance. `coarse_trends` stand in for them in a
        study too small to spare their degrees of freedom.
        """
        bout, bout_degrees = _estimate_within_drives(counts, hours, drive, trends)
        for factors, needed in (
            ([driver, *trends], AMPLE_DEGREES_OF_FREEDOM),
            ([driver, *coarse_trends], MIN_DEGREES_OF_FREEDOM),
            ([driver], MIN_DEGREES_OF_FREEDOM),
        ):
            expected, _ = fit_rates(counts, hours, factors)
            means, totals = (np.bincount(drive, each).astype(float) for each in (expected, counts))
            degrees = np.count_nonzero(means) - _count_between_drives(expected, drive, factors)
            if degrees >= needed:
                variance = _solve_drive_variance(totals[means > 0], means[means > 0], bout, degrees)
                # A gamma's long tail makes its variance harder to estimate than a normal's.
                degrees = max(degrees / (1 + 3 * variance), MIN_DEGREES_OF_FREEDOM)
                # The two now add up to the variance that was seen, so it is uncertain only once.
                return cls(bout, variance, np.inf if variance else bout_degrees, degrees)
        return cls(bout, 0, bout_degrees)

    def estimate_rates(
        self, counts: FloatArray, hours: FloatArray, effective_drives: ArrayLike = 1
    ) -> Estimate:
        """Return events per hour, for counts that come from about so many drives.

        Jeffreys' interval of a quasi-Poisson count, and that of a gamma-distributed rate, are
        combined on the log scale.
        """
        from scipy.special import gammaincinv  # Slow to import.

        quantiles = np.array([[TAIL], [0.5], [1 - TAIL]])
        bout = 1 + (self.bout - 1) * _widen(self.bout_degrees)
        low, middle, high = bout * gammaincinv(counts / bout + 0.5, quantiles)
        below, above = np.log(middle / low), np.log(high / middle)
        if self.drive:
            shape = np.divide(effective_drives, self.drive * _widen(self.drive_degrees))
            shape = np.broadcast_to(shape, counts.shape)
            lucky, usual, unlucky = gammaincinv(shape, quantiles) / shape
            below = np.hypot(below, np.log(unlucky / usual))
            above = np.hypot(above, np.log(usual / lucky))
            middle = middle / usual
        hours = np.where(hours > 0, hours, np.nan)
        low = np.minimum(middle * np.exp(-below), counts)
        return Estimate(counts / hours, low / hours, middle * np.exp(above) / hours)


def count_effective_clusters(
    group: IndexArray, cluster: IndexArray, weights: FloatArray, groups: int
) -> FloatArray:
    """Return how many equal clusters, such as drives, each group's weight amounts to (Kish)."""
    cells = _sum_cells(group, cluster, weights, groups)
    total, squares = (np.bincount(cells[0], cells[1] ** power, groups) for power in (1, 2))
    return np.divide(total**2, squares, out=np.ones(groups), where=squares > 0)


def estimate_shares(
    group: IndexArray, cluster: IndexArray, success: NDArray[np.bool_], groups: int
) -> Estimate:
    """Return each group's share of successes, with Wilson's interval.

    If the clusters, such as drivers, differ by more than chance, the sample counts as smaller.
    """
    from scipy.special import stdtrit  # Slow to import.

    count = np.bincount(group, minlength=groups)
    size = np.maximum(count, 1)
    share = np.bincount(group, success, groups) / size
    of_cell, residual = _sum_cells(group, cluster, success - share[group], groups)
    clusters = np.bincount(of_cell, minlength=groups)
    degrees = np.maximum(clusters - 1, 1)
    variance = np.bincount(of_cell, residual**2, groups) * clusters / degrees
    variance *= (stdtrit(degrees, TAIL) / stdtrit(np.inf, TAIL)) ** 2
    binomial = size * share * (1 - share)
    effect = np.divide(variance, binomial, out=np.ones(groups), where=binomial > 0)
    # At worst, each cluster counts as a single observation.
    effective = np.maximum(size / np.maximum(effect, 1), np.maximum(clusters, 1))
    pull = stdtrit(np.inf, TAIL) ** 2 / effective
    centre = (share + pull / 2) / (1 + pull)
    half = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    bounds = np.clip([centre - half, centre + half], 0, 1)
    return Estimate(share, *bounds).where(count >= MIN_SHARE_COUNT)


def estimate_medians(group: IndexArray, values: FloatArray, groups: int) -> Estimate:
    """Return each group's median, between the order statistics that hold it with 95% or more."""
    from scipy.special import bdtr, ndtri  # Slow to import.

    result = np.full((3, groups), np.nan)
    for row in np.flatnonzero(np.bincount(group)):
        ordered = np.sort(values[group == row])
        count = len(ordered)
        # The normal approximation is within a rank, so only its neighbours need the exact sum.
        first = max(int((count + ndtri(TAIL) * np.sqrt(count)) / 2) - 2, 0)
        ranks = np.arange(first, min(first + 5, count))
        if outside := first + np.count_nonzero(bdtr(ranks, count, 0.5) <= TAIL):
            median = (ordered[(count - 1) // 2] + ordered[count // 2]) / 2
            result[:, row] = median, ordered[outside - 1], ordered[-outside]
    return Estimate(*result)


def _sum_cells(
    group: IndexArray, cluster: IndexArray, values: FloatArray, groups: int
) -> tuple[IndexArray, FloatArray]:
    """Return the group and the sum of each pair of a group and a cluster that occurs."""
    keys = cluster.astype(np.intp) * groups + group
    # Neighbouring rows mostly share their cell. Summing them first leaves little to sort.
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    pairs, cell = np.unique(keys[starts], return_inverse=True)
    sums = np.bincount(cell, np.add.reduceat(values, starts), len(pairs))
    return pairs % max(groups, 1), sums.astype(np.float64)


def _widen(degrees: float) -> float:
    """Return the factor on a variance that allows for its being estimated, as Student's t does."""
    from scipy.special import stdtrit  # Slow to import.

    return float(stdtrit(degrees, TAIL) / stdtrit(np.inf, TAIL)) ** 2


def _estimate_within_drives(
    counts: FloatArray, hours: FloatArray, drive: IndexArray, trends: Sequence[IndexArray]
) -> tuple[float, float]:
    """Return the variance of the blocks' counts over their mean, and its degrees of freedom."""
    expected, parameters = fit_rates(counts, hours, [drive, *trends])
    fitted, totals = expected > 0, np.bincount(drive, counts)
    # What a trend explains between drives, their own rates have explained already.
    parameters -= max(_count_between_drives(expected, drive, trends) - 1, 0)
    blocks = np.count_nonzero(fitted)
    if (degrees := blocks - parameters) < MIN_DEGREES_OF_FREEDOM:
        return 1, np.inf
    # A ratio of sums. Pearson's statistic comes out too low where a drive has a single bout.
    independent = np.sum(expected[fitted] * (1 - expected[fitted] / totals[drive[fitted]]))
    independent *= degrees / (blocks - np.count_nonzero(totals))
    return max(float(np.sum((counts - expected) ** 2) / independent), 1), degrees


def fit_rates(
    counts: FloatArray, hours: FloatArray, factors: Sequence[IndexArray]
) -> tuple[FloatArray, int]:
    """Fit a Poisson model by iterative scaling. Return its means, and its number of parameters."""
    expected = hours.astype(np.float64)
    totals = [np.bincount(factor, counts) for factor in factors]
    for _ in range(FIT_ROUNDS):
        for factor, total in zip(factors, totals, strict=True):
            fitted = np.bincount(factor, expected)
            expected = expected * (total / np.where(fitted > 0, fitted, 1))[factor]
    return expected, 1 + sum(int(np.count_nonzero(total)) - 1 for total in totals)


def _count_between_drives(
    expected: FloatArray, drive: IndexArray, factors: Sequence[IndexArray]
) -> float:
    """Return how many of a fit's parameters are spent on the differences between drives.

    A level that each drive spends the same share of its time in, as with time on task, costs none.
    """
    fitted = expected > 0
    expected, drive = expected[fitted], drive[fitted]
    means, spent = np.bincount(drive, expected), 1.0
    for factor in factors:
        pairs, cell = np.unique(factor[fitted] * len(means) + drive, return_inverse=True)
        level, of_drive = np.divmod(pairs, max(len(means), 1))
        margins = np.bincount(factor[fitted], expected)[level] * means[of_drive]
        spent += np.sum(np.bincount(cell, expected) ** 2 / margins) - 1
    return float(spent) if fitted.any() else 0.0


def _solve_drive_variance(
    totals: FloatArray, means: FloatArray, bout: float, degrees: float
) -> float:
    """Return the variance at which Pearson's statistic equals its degrees of freedom."""
    candidates = np.append(0, np.geomspace(1e-3, MAX_DRIVE_VARIANCE, 200))[:, None]
    pearson = np.sum((totals - means) ** 2 / (bout * means + candidates * means**2), axis=1)
    return candidates.item(min(int(np.count_nonzero(pearson > degrees)), len(candidates) - 1))
