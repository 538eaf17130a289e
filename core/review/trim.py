"""Hide what lies outside the trim range. Nothing is deleted, so it can be restored."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ..events import EventKey, EventRecord, has_current_rules, tabulate_records
from ..eyes import LOWERING_KINDS, EventKind, ModelStates
from ..signals import Interval
from ..sleepiness import RatingRecord


def fill_outside(values: NDArray, interval: Interval, fill: float) -> NDArray:
    """Return a copy of per-frame values with `fill` on every frame outside the interval."""
    values = values.copy()
    values[: interval[0]] = values[interval[1] + 1 :] = fill
    return values


def trim_model(model: ModelStates, trim_range: Interval) -> ModelStates:
    """Trim the model's output. Like a blink, a lowering of the lids keeps the part inside."""
    first, last = trim_range
    if trim_range == (0, len(model.state) - 1):
        return model
    clipped = {
        kind: [
            each._replace(first=max(each.first, first), last=min(each.last, last))
            for each in found
            if each.last >= first and each.first <= last
        ]
        for kind, found in model.detections.items()
        if kind in LOWERING_KINDS
    }
    return replace(model, detections=model.detections | clipped).trimmed(trim_range)


def find_trimmed_yawns(
    model: ModelStates, verdicts: Iterable[EventRecord], trim_range: Interval
) -> NDArray[np.void] | None:
    """Return records of the yawns that the trim hides, so that it makes no microsleep of one."""
    if trim_range == (0, len(model.state) - 1) or not has_current_rules(model):
        return None
    records = tabulate_records(model, verdicts)
    hidden = (records["first"] < trim_range[0]) | (records["last"] > trim_range[1])
    return records[hidden & (records["kind"] == EventKind.YAWN)]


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
