"""List each sleepiness rating, and each period still to be rated, beside the estimated ORS."""

from typing import NamedTuple

import numpy as np

from ..signals import Interval, Intervals, Seconds
from ..sleepiness import (
    WINDOW_S,
    FloatArray,
    RatingScale,
    find_rating_at,
    shortest_period_s,
    split_into_rating_periods,
)
from .state import ReviewState

WINDOWS_PER_RATING = 5


class RatingRow(NamedTuple):
    """One rated or unrated period, by its first and last frame."""

    scale: RatingScale
    first: int
    last: int
    value: int | None
    """None if it is not rated yet."""
    estimate: float
    """The period's mean ORS, whatever the scale: the chosen model's, or the built-in estimate.

    It is NaN if too little of the time is usable, or some of the model's values are pending.
    """


def build_rating_sheet(state: ReviewState) -> list[RatingRow]:
    """List the ratings and the unrated ORS periods, in order of their last frames."""
    periods = [(each.scale, each.first, each.last, each.value) for each in state.ratings]
    periods += [(RatingScale.ORS, *period, None) for period in find_unrated_periods(state)]
    first, last = np.array([period[1:3] for period in periods], np.intp).reshape(-1, 2).T
    estimates = _mean_ors(state, state.times.starts[first], state.times.ends[last]).tolist()
    rows = [RatingRow(*each, estimate) for each, estimate in zip(periods, estimates, strict=True)]
    return sorted(rows, key=lambda row: (row.last, row.scale is RatingScale.KSS))


def list_rating_periods(state: ReviewState) -> list[Interval]:
    """Return the periods in which ORS is rated, cut to the trim. None is wholly left out."""
    periods = _cut_periods(state, Intervals.from_pairs(()))
    return periods[~periods.within(state.left_out)].pairs


def find_unrated_periods(state: ReviewState) -> list[Interval]:
    """Return the rating periods with no ORS rating, or the long enough parts that have none."""
    periods = _cut_periods(state, _rated_frames(state))
    return periods[~periods.within(state.left_out)].pairs


def rating_period_at(state: ReviewState, frame: int) -> Interval:
    """Return the frames that an ORS given here would cover.

    They are an existing rating's, or else the unrated part of a period.
    """
    if rating := find_rating_at(state.ratings, RatingScale.ORS, frame):
        return rating.first, rating.last
    periods = split_into_rating_periods(state.times, state.rating_interval_s)
    unrated = Intervals.from_pairs(periods).subtract(_rated_frames(state))
    return next(period for period in unrated if frame <= period[1])


def mean_absolute_error(rows: list[RatingRow]) -> float:
    """Return the mean gap between the estimate and the ORS ratings, or NaN if there are none."""
    observed = [row for row in rows if row.scale is RatingScale.ORS]
    errors = [abs(row.estimate - row.value) for row in observed if row.value is not None]
    return float(_nanmean(np.array(errors)))


def _rated_frames(state: ReviewState) -> Intervals:
    observed = (each for each in state.ratings if each.scale is RatingScale.ORS)
    return Intervals.from_pairs((each.first, each.last) for each in observed)


def _cut_periods(state: ReviewState, cut: Intervals) -> Intervals:
    """Return the rating periods without some frames and the trimmed ones, and with no slivers."""
    times, (first, last) = state.times, state.trim_range
    periods = Intervals.from_pairs(split_into_rating_periods(times, state.rating_interval_s), times)
    trimmed = Intervals.from_pairs([(-1, first - 1), (last + 1, len(times))])
    pieces = periods.subtract(Intervals.concatenate(trimmed, cut))
    shortest_s = min(shortest_period_s(state.rating_interval_s), state.duration_s / 2)
    return pieces[pieces.duration_s >= shortest_s]


def _mean_ors(state: ReviewState, start_s: Seconds, end_s: Seconds) -> FloatArray:
    """Average ORS over windows spread evenly inside each period, so that no other time counts."""
    prediction = state.ors_prediction
    window_s = prediction.window_s if prediction else WINDOW_S
    ends_s = np.linspace(np.minimum(start_s + window_s, end_s), end_s, WINDOWS_PER_RATING)
    if prediction:
        drive_end_s = state.trim_range_s[1]
        ends_s = np.where(start_s < drive_end_s, np.minimum(ends_s, drive_end_s), 0)
        pending = prediction.pending(ends_s).any(axis=0)
        return np.where(pending, np.nan, _nanmean(prediction.cached_at(ends_s)))
    starts_s = np.maximum(ends_s - WINDOW_S, start_s)
    ors = state.ors_between(starts_s.ravel(), ends_s.ravel()).ors
    return _nanmean(ors.reshape(ends_s.shape))


def _nanmean(values: FloatArray) -> FloatArray:
    """Like `np.nanmean` over the first axis, but with no warning where every value is NaN."""
    with np.errstate(invalid="ignore"):
        return np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0)
