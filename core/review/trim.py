"""Hide what lies outside the trim range or is left out. Nothing is deleted, so it can come back."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from ..events import EventKey, EventRecord, has_current_rules, tabulate_records
from ..eyes import LOWERING_KINDS, EventKind, EyeState, ModelStates
from ..signals import Interval, Intervals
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


def fill_inside(values: NDArray, intervals: Intervals, fill: float) -> NDArray:
    """Return per-frame values with `fill` on the frames of some intervals, in a copy if needed."""
    values = values.copy() if len(intervals) else values
    for first, last in intervals:
        values[first : last + 1] = fill
    return values


def leave_out_of_model(model: ModelStates, left_out: Intervals) -> ModelStates:
    """Make the model's output unknown in some frames. A lowering keeps its parts outside them."""
    if not len(left_out):
        return model
    detections = {}
    for kind, found in model.detections.items():
        detections[kind] = kept = []
        for each in found:
            parts = Intervals.from_pairs([(each.first, each.last)]).subtract(left_out)
            if kind in LOWERING_KINDS:
                kept += [each._replace(first=first, last=last) for first, last in parts]
            elif len(parts):
                kept.append(each)
    return replace(
        model,
        state=fill_inside(model.state, left_out, EyeState.UNKNOWN),
        confidence=fill_inside(model.confidence, left_out, np.nan),
        openness=fill_inside(model.openness, left_out, np.nan),
        detections=detections,
    )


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
    verdicts: dict[EventKey, EventRecord], trim_range: Interval, left_out: Intervals
) -> dict[EventKey, EventRecord]:
    """Return the verdicts that lie wholly inside the trim range, and are not wholly left out."""
    first, last = trim_range
    kept = {key: each for key, each in verdicts.items() if first <= each.first <= each.last <= last}
    if not len(left_out):
        return kept
    hidden = Intervals.from_pairs(key[1:] for key in kept).within(left_out)
    return dict(compress(kept.items(), ~hidden))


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
