"""Verdicts on items of any topic. However many there are, they make one step to undo."""

from dataclasses import replace

import numpy as np

from ..events.events import Event
from ..events.runs import Mark, Rows
from ..eyes.states import EyeState, Span
from ..review import edits
from ..review.corrections import Edit, Stroke
from ..review.findings import Findings
from ..review.review import Review
from .dips import as_blink
from .items import REJECTED, UNREVIEWED, Items, Topic
from .spans import spans_of


def confirm(review: Review, items: Items, chosen: Rows) -> Span:
    """Pin the events, add the suspected misses, and record that the unknown cannot be seen."""
    events, strokes = _events(items, chosen), []
    if len(events) == len(chosen):
        return review.confirm(events)
    for item in _of(Topic.UNKNOWN_STRETCH, items, chosen):
        strokes += _labelling(review, items, item, EyeState.UNKNOWN)
    for first, last in map(items.span, _of(Topic.SUSPECTED_MISS, items, chosen)):
        states = as_blink(review.signals.ear[first : last + 1])
        strokes += edits.strokes_of(first, states, Mark.CONFIRMED)
    text = f"Confirm {named(items, chosen)}"
    return review.apply(lambda found: _with(edits.confirm(found, events), strokes, text))


def confirmable(items: Items, chosen: Rows) -> Rows:
    """Confirming all the rest must not bring back what was rejected on the way."""
    status = items.status[chosen]
    return chosen[status != REJECTED] if (status == UNREVIEWED).any() else chosen


def rejectable(items: Items, chosen: Rows) -> Rows:
    """An unknown stretch claims nothing that could be denied."""
    return chosen[items.topic[chosen] != Topic.UNKNOWN_STRETCH.value]


def reject(review: Review, items: Items, chosen: Rows, reason: str) -> Span:
    """Reject the events, and dismiss the suspected misses."""
    events = _events(items, chosen)
    if len(events) == len(chosen):
        return review.reject(events, reason)
    misses = _of(Topic.SUSPECTED_MISS, items, chosen)
    strokes = [Stroke(*items.span(item), edits.cleared_for(reason)) for item in misses]
    text = f"Reject {named(items, chosen)}" + (f" ({reason})" if reason else "")
    return review.apply(lambda found: _with(edits.reject(found, events, reason), strokes, text))


def label(review: Review, items: Items, chosen: Rows, state: EyeState) -> Span:
    """Give unknown stretches a state."""
    strokes = [stroke for item in chosen for stroke in _labelling(review, items, item, state)]

    def make(found: Findings) -> Edit:
        parts = [edits.set_state(found, first, last, state, "") for first, last, _ in strokes]
        return Edit(
            f"Set {named(items, chosen)} to {state.label}",
            (*(stroke for part in parts for stroke in part.strokes), *strokes),
            withdrawn=tuple(key for part in parts for key in part.withdrawn),
        )

    return review.apply(make)


def named(items: Items, chosen: Rows) -> str:
    return items.topic_of(chosen[0]).label if len(chosen) == 1 else f"{len(chosen):,} items"


def _of(topic: Topic, items: Items, chosen: Rows) -> list[int]:
    return chosen[items.topic[chosen] == topic.value].tolist()


def _events(items: Items, chosen: Rows) -> list[Event]:
    return list(items.events.where(np.isin(np.arange(len(items.events)), chosen)))


def _labelling(review: Review, items: Items, item: int, state: EyeState) -> list[Stroke]:
    """Finishing a stretch spares what was labelled in it. A second verdict covers all of it."""
    first, last = items.span(item)
    spans = [(first, last)]
    if items.status[item] == UNREVIEWED:
        spans = (first + spans_of(~review.corrected[first : last + 1])).tolist()
    return [Stroke(start, end, Mark.SET + state) for start, end in spans]


def _with(edit: Edit, strokes: list[Stroke], text: str) -> Edit:
    return replace(edit, text=text, strokes=(*strokes, *edit.strokes))
