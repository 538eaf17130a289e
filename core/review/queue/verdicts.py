"""Which events a merge takes.

Verdicts on items of any topic. However many there are, they make one step to undo.
"""

from dataclasses import replace

import numpy as np

from ...events.events import Event, Events
from ...events.runs import IndexArray, LabelSource
from ...eyes.states import EyeState, Interval
from ...sleepiness.findings import Findings
from .. import edits
from ..changes import FAMILIES
from ..corrections import Edit, LabelInterval
from ..review import Review
from .finder import dip_to_blink
from .items import REJECTED, UNREVIEWED, ItemKind, QueueItems
from .spans import spans_of

REACH_S = 1.0


def events_to_merge(events: Events, marked: Interval | None, frame: int) -> list[Event]:
    """Those in the marked range, or else two that are close: on or before the frame, and next."""
    standing = events.not_rejected
    families = [standing.where(np.isin(standing.kind, kinds)) for kinds in FAMILIES]
    if marked:
        found = (family.overlapping(*marked) for family in families)
        return next((list(some) for some in found if len(some) > 1), [])
    pairs = [pair for family in families if (pair := _close_pair(family, frame))]
    # A split leaves the playhead on the one frame between its halves.
    halves = [pair for pair in pairs if pair[0].end_frame + 1 == frame == pair[1].start_frame - 1]
    return next(iter(halves or pairs), [])


def _close_pair(family: Events, frame: int) -> list[Event]:
    event = family.at(frame) or family.before(frame)
    following = family.after(event.start_frame) if event else None
    if event and following and following.start_s - event.end_s <= REACH_S:
        return [event, following]
    return []


def confirm_items(review: Review, items: QueueItems, chosen: IndexArray) -> Interval:
    """Pin the events, add the suspected misses, and record that the unknown cannot be seen."""
    events, strokes = _events(items, chosen), []
    if len(events) == len(chosen):
        return review.confirm(events)
    for item in _of(ItemKind.UNKNOWN_STRETCH, items, chosen):
        strokes += _labelling(review, items, item, EyeState.UNKNOWN)
    for first, last in map(items.interval, _of(ItemKind.SUSPECTED_MISS, items, chosen)):
        states = dip_to_blink(review.signals.ear[first : last + 1])
        strokes += edits.label_intervals(first, states, LabelSource.CONFIRMED)
    text = f"Confirm {describe_items(items, chosen)}"
    return review.apply(lambda found: _with(edits.confirm(found, events), strokes, text))


def filter_confirmable(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Confirming all the rest must not bring back what was rejected on the way."""
    status = items.status[chosen]
    return chosen[status != REJECTED] if (status == UNREVIEWED).any() else chosen


def filter_rejectable(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """An unknown stretch claims nothing that could be denied."""
    return chosen[items.kind[chosen] != ItemKind.UNKNOWN_STRETCH.value]


def reject_items(review: Review, items: QueueItems, chosen: IndexArray, reason: str) -> Interval:
    """Reject the events, and dismiss the suspected misses."""
    events = _events(items, chosen)
    if len(events) == len(chosen):
        return review.reject(events, reason)
    misses = _of(ItemKind.SUSPECTED_MISS, items, chosen)
    strokes = [LabelInterval(*items.interval(item), edits.cleared_code(reason)) for item in misses]
    text = f"Reject {describe_items(items, chosen)}" + (f" ({reason})" if reason else "")
    return review.apply(lambda found: _with(edits.reject(found, events, reason), strokes, text))


def label_items(review: Review, items: QueueItems, chosen: IndexArray, state: EyeState) -> Interval:
    """Give unknown stretches a state."""
    strokes = [stroke for item in chosen for stroke in _labelling(review, items, item, state)]

    def make(found: Findings) -> Edit:
        parts = [edits.set_eye_state(found, first, last, state, "") for first, last, _ in strokes]
        return Edit(
            f"Set {describe_items(items, chosen)} to {state.label}",
            (*(stroke for part in parts for stroke in part.labels), *strokes),
            withdrawn=tuple(key for part in parts for key in part.withdrawn),
        )

    return review.apply(make)


def describe_items(items: QueueItems, chosen: IndexArray) -> str:
    return items.kind_of(chosen[0]).label if len(chosen) == 1 else f"{len(chosen):,} items"


def _of(topic: ItemKind, items: QueueItems, chosen: IndexArray) -> list[int]:
    return chosen[items.kind[chosen] == topic.value].tolist()


def _events(items: QueueItems, chosen: IndexArray) -> list[Event]:
    return list(items.events.where(np.isin(np.arange(len(items.events)), chosen)))


def _labelling(
    review: Review, items: QueueItems, item: int, state: EyeState
) -> list[LabelInterval]:
    """Finishing a stretch spares what was labelled in it. A second verdict covers all of it."""
    first, last = items.interval(item)
    spans = [(first, last)]
    if items.status[item] == UNREVIEWED:
        spans = (first + spans_of(~review.corrected[first : last + 1])).tolist()
    return [LabelInterval(start, end, LabelSource.SET + state) for start, end in spans]


def _with(edit: Edit, strokes: list[LabelInterval], text: str) -> Edit:
    return replace(edit, text=text, labels=(*strokes, *edit.labels))
