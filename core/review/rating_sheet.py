"""Each rating, and each stretch still to be rated, beside the estimate for the same time."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..eyes.states import Interval
from ..signals.intervals import Seconds
from ..sleepiness.ors import WINDOW_S
from ..sleepiness.ratings import (
    RatingScale,
    find_rating_at,
    rating_values_at,
    split_into_rating_periods,
)
from .state import ReviewState

WINDOWS_A_RATING = 5


class RatingRow(NamedTuple):
    scale: RatingScale
    first: int
    last: int
    value: int | None
    estimate: float
    """Of ORS, whatever the scale: the chosen model's, or else the shipped estimate.

    NaN if too little of the time is usable, or the model's figures are not all worked out.
    """


def build_rating_sheet(review: ReviewState) -> list[RatingRow]:
    """In order of their ends."""
    times = review.times
    rows = [(r.scale, r.first, r.last, r.value) for r in review.ratings]
    rows += [(RatingScale.ORS, *span, None) for span in find_unrated_periods(review)]
    first, last = np.array([row[1:3] for row in rows]).T
    estimates = _mean_estimate(review, times.starts[first], times.ends[last]).tolist()
    lines = [RatingRow(*row, estimate) for row, estimate in zip(rows, estimates, strict=True)]
    return sorted(lines, key=lambda line: (line.last, line.scale is RatingScale.KSS))


def find_unrated_periods(review: ReviewState) -> list[Interval]:
    spans = split_into_rating_periods(review.times)
    middles_s = review.times.starts[np.sum(spans, axis=1) // 2]
    values = rating_values_at(review.ratings, RatingScale.ORS, middles_s)
    return [spans[row] for row in np.flatnonzero(np.isnan(values))]


def rating_period_at(review: ReviewState, frame: int) -> Interval:
    """What an ORS given on a frame is of. A rating that is there already keeps its own frames."""
    if rating := find_rating_at(review.ratings, RatingScale.ORS, frame):
        return rating.first, rating.last
    return next(span for span in split_into_rating_periods(review.times) if frame <= span[1])


def mean_absolute_error(lines: list[RatingRow]) -> float:
    """How far the estimate is from the observer's ratings. NaN if there is nothing to compare."""
    rated = [line for line in lines if line.scale is RatingScale.ORS]
    gaps = [abs(line.estimate - line.value) for line in rated if line.value is not None]
    return float(_known_mean(np.array(gaps)))


def _mean_estimate(review: ReviewState, start_s: Seconds, end_s: Seconds) -> NDArray[np.float64]:
    """Over windows spread evenly inside each span, so that no other time has a say."""
    model = review.ors_prediction
    window_s = model.window_s if model else WINDOW_S
    ends_s = np.linspace(np.minimum(start_s + window_s, end_s), end_s, WINDOWS_A_RATING)
    if model:
        ends_s = np.where(
            start_s < review.trim_range_s[1], np.minimum(ends_s, review.trim_range_s[1]), 0
        )
        return np.where(
            model.pending(ends_s).any(axis=0), np.nan, _known_mean(model.cached_at(ends_s))
        )
    starts_s = np.maximum(ends_s - WINDOW_S, start_s)
    ors = review.ors_between(starts_s.ravel(), ends_s.ravel()).ors
    return _known_mean(ors.reshape(ends_s.shape))


def _known_mean(values: NDArray[np.float64]) -> NDArray[np.float64]:
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)
