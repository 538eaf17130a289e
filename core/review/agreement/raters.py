"""Compare the ORS ratings of several blind raters, and settle on one rating for each period."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import NamedTuple, Self

import numpy as np

from ...signals import Interval, Mask
from ...sleepiness import (
    LEVEL_DESCRIPTIONS,
    FloatArray,
    Rating,
    RatingScale,
    rating_values_at,
    resolve_ratings,
)
from ...utils import LidwatchError, format_count
from .. import edits
from ..blind import find_raters
from ..rating_sheet import list_rating_periods
from ..review import Review
from ..state import ReviewState
from .opinions import replay_blind_log

ORS_LEVELS = len(LEVEL_DESCRIPTIONS[RatingScale.ORS])
MIN_CONCORDANCE, MIN_RATERS = 0.7, 3
"""What it takes for video raters to stand in for KSS, after Regulation (EU) 2021/1341."""

RatingsByRater = dict[str, tuple[Rating, ...]]


class Score(NamedTuple):
    """A measure of agreement, which is NaN if it is undefined, and how many periods it rests on."""

    value: float
    periods: int


@dataclass(frozen=True, eq=False)
class RatingMatrix:
    """Each rater's ORS for each period that any of them has rated. NaN is no rating."""

    raters: tuple[str, ...]
    periods: tuple[Interval, ...]
    values: FloatArray
    """A row for each period, and a column for each rater."""
    settled: FloatArray
    """The review's own rating of each period."""

    @classmethod
    def from_ratings(cls, state: ReviewState, ratings: RatingsByRater) -> Self:
        """Tabulate the ratings that cover the middle of each of the review's rating periods."""
        periods = np.array(list_rating_periods(state), np.intp).reshape(-1, 2)
        middles_s = state.times.starts[periods.sum(axis=1) // 2]
        numbers = _tabulate([_number_ratings(each) for each in ratings.values()], middles_s)
        # Ratings that span several periods, as after the interval is shortened, count once.
        steps = np.diff(np.nan_to_num(numbers, nan=-1), axis=0, prepend=-2)
        differs = np.count_nonzero(steps, axis=1) > 0
        ends = np.append(differs[1:], True)[: len(periods)]
        rated = np.isfinite(numbers[differs]).sum(axis=1) > 0
        first, last = periods[differs, 0][rated], periods[ends, 1][rated]
        middles_s = middles_s[differs][rated]
        return cls(
            tuple(ratings),
            tuple(zip(first.tolist(), last.tolist(), strict=True)),
            _tabulate(list(ratings.values()), middles_s),
            rating_values_at(state.ratings, RatingScale.ORS, middles_s),
        )

    @classmethod
    def pool(cls, matrices: Sequence["RatingMatrix"]) -> Self:
        """Put several drives' periods into one matrix. Raters are matched by name, in any case."""
        names = {name.casefold(): name for each in reversed(matrices) for name in each.raters}
        folded, blocks = sorted(names), []
        for each in matrices:
            blocks.append(block := np.full((len(each.periods), len(folded)), np.nan))
            block[:, [folded.index(name.casefold()) for name in each.raters]] = each.values
        return cls(
            tuple(names[name] for name in folded),
            tuple(period for each in matrices for period in each.periods),
            np.concatenate(blocks),
            np.concatenate([each.settled for each in matrices]),
        )

    @property
    def compared(self) -> Mask:
        """The periods that two or more have rated."""
        return np.isfinite(self.values).sum(axis=1) > 1

    @property
    def differing(self) -> Mask:
        """The periods on which any two raters differ."""
        highest = np.fmax.reduce(self.values, axis=1, initial=0)
        return highest > np.fmin.reduce(self.values, axis=1, initial=ORS_LEVELS)

    @property
    def unsettled(self) -> Mask:
        """The periods on which the raters differ, and that have no settled rating."""
        return self.differing & np.isnan(self.settled)

    @property
    def acceptable(self) -> Mask:
        """The periods with no settled rating to which every rater has given the same one."""
        return np.isfinite(self.values).all(axis=1) & ~self.differing & np.isnan(self.settled)

    def kappas(self) -> dict[tuple[str, str], Score]:
        """Return the weighted kappa of each pair of raters, over the periods that both rated."""
        scores = {}
        for (one, first), (other, second) in combinations(
            zip(self.raters, self.values.T, strict=True), 2
        ):
            both = np.isfinite(first + second)
            scores[one, other] = Score(weighted_kappa(first[both], second[both]), int(both.sum()))
        return scores

    @property
    def mean_kappa(self) -> float:
        """The mean over the pairs that have a kappa, which is Light's kappa."""
        defined = [each.value for each in self.kappas().values() if not math.isnan(each.value)]
        return sum(defined) / len(defined) if defined else math.nan

    def concordances(self) -> dict[str, Score]:
        """Return each rater's concordance with the settled ratings.

        Where a period has none yet, the median of the other raters is the reference.
        """
        scores = {}
        for column, rater in enumerate(self.raters):
            others = np.delete(self.values, column, axis=1)
            reference, given = self.settled.copy(), self.values[:, column]
            unsettled = np.isnan(reference) & np.isfinite(others).any(axis=1)
            if unsettled.any():
                reference[unsettled] = np.nanmedian(others[unsettled], axis=1)
            both = np.isfinite(reference + given)
            scores[rater] = Score(concordance(reference[both], given[both]), int(both.sum()))
        return scores


def weighted_kappa(first: FloatArray, second: FloatArray) -> float:
    """Return Cohen's kappa with quadratic weights. It is NaN if all the ratings are the same."""
    if not len(first):
        return math.nan
    # With these weights it has a closed form: the mean squared difference against that by chance.
    by_chance = first.var() + second.var() + (first.mean() - second.mean()) ** 2
    return float(1 - np.mean((first - second) ** 2) / by_chance) if by_chance else math.nan


def concordance(reference: FloatArray, given: FloatArray) -> float:
    """Return the mean of 1 - |reference - given| / the highest reference, or NaN if that is 0."""
    highest = reference.max(initial=0)
    return float(1 - np.abs(reference - given).mean() / highest) if highest else math.nan


def load_ratings_by_rater(state: ReviewState) -> RatingsByRater:
    """Read the ORS ratings of each of a review's blind raters who has given any."""
    found = {}
    for rater, folder in find_raters(state.folder).items():
        records = replay_blind_log(state, folder).corrections.ratings.values()
        observed = [each for each in records if each.scale is RatingScale.ORS]
        if ratings := resolve_ratings(observed, state.times):
            found[rater] = ratings
    return found


def accept_agreed_ratings(review: Review, matrix: RatingMatrix) -> int:
    """Settle every `acceptable` period on its raters' rating, in one step. Return how many."""
    rows = np.flatnonzero(matrix.acceptable)
    if not len(rows):
        raise LidwatchError(f"{review.state.name}: no period that the raters agree on is unsettled")
    text = f"Settle {format_count(len(rows), 'agreed rating')}"
    ratings = [(*matrix.periods[row], int(matrix.values[row, 0])) for row in rows]
    review.apply(lambda _: edits.rate_ors(review.untrimmed_ratings, ratings, text))
    return len(rows)


def _number_ratings(ratings: Sequence[Rating]) -> list[Rating]:
    return [rating._replace(value=number) for number, rating in enumerate(ratings)]


def _tabulate(raters: Sequence[Sequence[Rating]], times_s: FloatArray) -> FloatArray:
    columns = [rating_values_at(each, RatingScale.ORS, times_s) for each in raters]
    return np.array(columns).reshape(len(raters), len(times_s)).T
