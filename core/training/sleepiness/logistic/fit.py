"""Fit the logistic regression, with a penalty that is chosen on the training drivers alone."""

from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from ....signals import IndexArray
from ....utils import Job, Progress, expit
from ..scores import Floats
from ..windows import DriverSplit, RatedWindows

PENALTIES = (0.03, 0.1, 0.3)
"""The ridge penalties that are tried, on the mean log loss and standardised inputs.

Weaker ones score no better, and set large weights against each other that suit one tracker only.
"""
INNER_FOLDS = 4
RESAMPLES = 20


@dataclass(frozen=True, eq=False)
class LogisticExamples:
    """Rated windows, each with a row of inputs and its rating as a share of the scale."""

    windows: RatedWindows
    inputs: Floats
    shares: Floats
    directions: Floats
    """For each input: 1 if its weight may not be negative, -1 if not positive, 0 if it is free."""


class Regression(NamedTuple):
    """A fitted regression, on inputs that are clipped to `limits` and centred on `usual`."""

    usual: Floats
    limits: Floats
    weights: Floats
    intercept: float

    @classmethod
    def fit(cls, examples: LogisticExamples, rows: IndexArray, penalty: float) -> Self:
        """Fit to these rows, which may repeat."""
        inputs, shares = examples.inputs[rows], examples.shares[rows]
        measured = np.ma.masked_invalid(inputs)
        usual = np.ma.filled(measured.mean(axis=0), 0)
        centred = np.nan_to_num(inputs - usual)
        spread = np.maximum(centred.std(axis=0), 1e-3)
        design = np.column_stack([centred / spread, np.ones(len(rows))])
        ridge = np.append(np.full(len(usual), penalty), 0)

        def loss(weights: Floats) -> tuple[float, Floats]:
            log_odds = design @ weights
            slope = (expit(log_odds) - shares) @ design / len(rows) + ridge * weights
            return _log_loss(log_odds, shares).mean() + ridge @ weights**2 / 2, slope

        # Without the bounds, a measure that overlaps another can learn that closed eyes are safe.
        signs = np.append(examples.directions, 0)
        bounds = [(0 if sign > 0 else None, 0 if sign < 0 else None) for sign in signs]
        found = minimize(loss, np.zeros(len(ridge)), jac=True, method="L-BFGS-B", bounds=bounds).x
        limits = usual + np.stack([centred.min(axis=0), centred.max(axis=0)])
        return cls(usual, limits, found[:-1] / spread, float(found[-1]))

    def log_odds(self, inputs: Floats) -> Floats:
        centred = np.nan_to_num(np.clip(inputs, *self.limits) - self.usual)
        return centred @ self.weights + self.intercept


def _log_loss(log_odds: Floats, shares: Floats) -> Floats:
    """A rating between the scale's ends is partly an example of each end."""
    return np.logaddexp(0, log_odds) - shares * log_odds


def choose_penalty(examples: LogisticExamples, drivers: tuple[str, ...]) -> Job[float]:
    """Return the penalty with the least log loss on drivers left out from among these."""
    losses, folds = np.zeros(len(PENALTIES)), min(INNER_FOLDS, len(drivers))
    for fold in range(folds):
        yield Progress("Choosing the penalty", fold, folds)
        split = DriverSplit.leaving_out(drivers[fold::folds], drivers)
        train, test = split.select_rows(examples.windows)
        for number, penalty in enumerate(PENALTIES):
            log_odds = Regression.fit(examples, train, penalty).log_odds(examples.inputs[test])
            losses[number] += _log_loss(log_odds, examples.shares[test]).sum()
    return PENALTIES[int(losses.argmin())]


def score_split(examples: LogisticExamples, split: DriverSplit) -> Job[dict[str, NDArray[Any]]]:
    """Return the "penalty" that the training drivers choose, and the test windows' "shares"."""
    penalty = yield from choose_penalty(examples, split.train)
    train, test = split.select_rows(examples.windows)
    log_odds = Regression.fit(examples, train, penalty).log_odds(examples.inputs[test])
    return {"shares": expit(log_odds), "penalty": np.array(penalty)}


def fit_with_resamples(
    examples: LogisticExamples, penalty: float, seed: int
) -> Job[list[Regression]]:
    """Fit to every driver, and then to resamples of the drivers, all on the first's centre."""
    windows, random = examples.windows, np.random.default_rng(seed)
    rows_of = [np.flatnonzero(windows.is_train & (windows.driver == d)) for d in windows.drivers]
    whole = Regression.fit(examples, np.concatenate(rows_of), penalty)
    regressions = [whole]
    for done, drawn in enumerate(random.integers(len(rows_of), size=(RESAMPLES, len(rows_of)))):
        yield Progress("Fitting the model", done, RESAMPLES)
        fit = Regression.fit(examples, np.concatenate([rows_of[n] for n in drawn]), penalty)
        intercept = fit.intercept + float((whole.usual - fit.usual) @ fit.weights)
        regressions.append(whole._replace(weights=fit.weights, intercept=intercept))
    return regressions
