"""Hide the corrections that lie outside the trim range. None is deleted, so it can be restored."""

from collections.abc import Iterable

from numpy.typing import NDArray

from ..events import EventKey, EventRecord
from ..signals import Interval
from ..sleepiness import RatingRecord


def fill_outside(values: NDArray, interval: Interval, fill: float) -> NDArray:
    """Return a copy of per-frame values with `fill` on every frame outside the interval."""
    values = values.copy()
    values[: interval[0]] = values[interval[1] + 1 :] = fill
    return values


def trim_verdicts(
    verdicts: dict[EventKey, EventRecord], trim_range: Interval
) -> dict[EventKey, EventRecord]:
    """Return the verdicts that lie wholly inside the trim range."""
    first, last = trim_range
    return {key: each for key, each in verdicts.items() if first <= each.first <= each.last <= last}


def trim_ratings(ratings: Iterable[RatingRecord], trim_range: Interval) -> list[RatingRecord]:
    """Return the ratings that overlap the trim range, each starting inside it.

    A rating's last frame identifies it, so that is never moved.
    """
    first, last = trim_range
    return [
        rating._replace(first=max(rating.first, first))
        for rating in ratings
        if rating.last >= first and rating.first <= last
    ]
