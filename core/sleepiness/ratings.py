"""Sleepiness ratings by an observer (ORS) or by the driver (KSS), and the periods they cover."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..signals import Interval, Seconds
from ..video import FrameTimes


class RatingScale(StrEnum):
    """The observer rating of sleepiness, or the Karolinska Sleepiness Scale."""

    ORS = "ORS"
    KSS = "KSS"


RATING_PERIOD_S = {RatingScale.ORS: 300.0, RatingScale.KSS: 600.0}
LEVEL_DESCRIPTIONS = {
    RatingScale.ORS: {
        0: "Awake, with no sign of sleepiness",
        1: "A little sleepy, but no microsleep",
        2: "Struggling; a microsleep or two at most",
        3: "Repeated microsleeps; sleep is winning",
        4: "Dropping off; someone has to take over",
    },
    RatingScale.KSS: {
        1: "As alert as can be",
        2: "Wide awake",
        3: "Awake",
        4: "Fairly awake",
        5: "Between awake and sleepy",
        6: "Starting to feel sleepy",
        7: "Sleepy, but staying awake is easy",
        8: "Sleepy, and staying awake takes work",
        9: "Very sleepy, and fighting it hard",
        10: "Unable to stay awake",
    },
}
MIN_PERIOD_S = 30.0
"""Less than this at the end of a recording is too little to judge, and joins the period before."""


class RatingRecord(NamedTuple):
    """A rating as it was entered. It replaces the one on its scale that ends on the same frame."""

    scale: RatingScale
    first: int
    last: int
    value: int | None
    """None removes the rating."""

    @property
    def key(self) -> tuple[RatingScale, int]:
        return self.scale, self.last


class Rating(NamedTuple):
    """A rating that is in force, with the frames and the time that it covers."""

    scale: RatingScale
    first: int
    last: int
    start_s: float
    end_s: float
    value: int


def resolve_ratings(records: Iterable[RatingRecord], times: FrameTimes) -> tuple[Rating, ...]:
    """Return the ratings in force, ordered by end and cut so that none overlap on a scale."""
    ratings, free = [], dict.fromkeys(RatingScale, 0)
    for scale, first, last, value in sorted(
        records, key=lambda record: (record.last, record.scale)
    ):
        if value is not None:
            first, free[scale] = max(first, free[scale]), last + 1
            start_s, end_s = float(times.starts[first]), float(times.ends[last])
            ratings.append(Rating(scale, first, last, start_s, end_s, value))
    return tuple(ratings)


def split_into_rating_periods(
    times: FrameTimes, period_s: float = RATING_PERIOD_S[RatingScale.ORS]
) -> list[Interval]:
    """Split a recording into the periods that an observer rates."""
    starts_s = np.arange(period_s, times.duration - shortest_period_s(period_s), period_s)
    stops = np.unique(np.append(np.searchsorted(times.starts, starts_s - 1e-6), len(times)))
    return list(zip([0, *stops[:-1].tolist()], (stops - 1).tolist(), strict=True))


def shortest_period_s(period_s: float) -> float:
    """Return the least time that is worth a rating of its own, among periods of this length."""
    return min(MIN_PERIOD_S, period_s / 2)


def period_before(scale: RatingScale, last: int, times: FrameTimes) -> Interval:
    """Return the frames that a rating given on frame `last` looks back over."""
    return int(
        np.searchsorted(times.starts, times.ends[last] - RATING_PERIOD_S[scale] - 1e-6)
    ), last


def find_rating_at(ratings: Iterable[Rating], scale: RatingScale, frame: int) -> Rating | None:
    """Return the rating on a scale that covers a frame, if any."""
    return next((r for r in ratings if r.scale is scale and r.first <= frame <= r.last), None)


def rating_values_at(
    ratings: Sequence[Rating], scale: RatingScale, times_s: Seconds
) -> NDArray[np.float64]:
    """Return the rating on a scale at each time; NaN where none covers it."""
    rows = [(r.start_s, r.end_s, r.value) for r in ratings if r.scale is scale]
    start_s, end_s, value = np.array([*rows, (np.inf, np.inf, np.nan)]).T
    following = np.searchsorted(end_s, times_s, side="right")
    return np.where(start_s[following] <= times_s, value[following], np.nan)
