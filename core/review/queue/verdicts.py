"""Give a verdict on queue items of any kind. However many there are, it is one undo step.

`chosen` is always an array of indices into `items`.
"""

from dataclasses import replace

import numpy as np

from ...events import DURATION_TOLERANCE_S, NORMAL_BLINK_S, Event, Events, LabelSource
from ...eyes import FAMILIES, EyeState
from ...signals import IndexArray, Interval, Intervals
from ...sleepiness import Findings
from .. import edits
from ..corrections import Edit, LabelInterval
from ..review import Review
from .finder import dip_to_blink
from .items import LOWERS_LIDS, REJECTED, UNREVIEWED, GapKind, QueueItems

MAX_MERGE_GAP_S = 1.0


def confirm_items(review: Review, items: QueueItems, chosen: IndexArray) -> Interval:
    """Confirm the events, add the suspected misses as blinks, and accept the unknown as unknown."""
    events, labels = _events_among(items, chosen), []
    if len(events) == len(chosen):
        return review.confirm(events)
    for item in _gaps_among(items, chosen, GapKind.UNKNOWN_INTERVAL):
        labels += _label_unknown(review, items, item, EyeState.UNKNOWN)
    for first, last in map(items.interval, _gaps_among(items, chosen, GapKind.SUSPECTED_MISS)):
        states = dip_to_blink(review.state.signals.ear[first : last + 1])
        labels += edits.label_intervals(first, states, LabelSource.CONFIRMED)
    text = f"Confirm {describe_items(items, chosen)}"
    return review.apply(lambda findings: _extend(edits.confirm(findings, events), labels, text))


def confirm_as_microsleeps(review: Review, items: QueueItems, chosen: IndexArray) -> Interval:
    """Make confirmed microsleeps of items, such as a look-down or a closure in a yawn."""
    if events := _events_among(items, chosen):
        review.check_events(events)
    text = f"Confirm {describe_items(items, chosen)} as sleep"
    return review.apply(
        lambda findings: edits.combine(
            text, [edits.confirm_as_microsleep(findings, *items.interval(item)) for item in chosen]
        )
    )


def reject_items(review: Review, items: QueueItems, chosen: IndexArray, reason: str) -> Interval:
    """Reject the events, and dismiss the suspected misses."""
    events = _events_among(items, chosen)
    if len(events) == len(chosen):
        return review.reject(events, reason)
    misses = _gaps_among(items, chosen, GapKind.SUSPECTED_MISS)
    labels = [LabelInterval(*items.interval(item), edits.cleared_code(reason)) for item in misses]
    text = f"Reject {describe_items(items, chosen)}" + (f" ({reason})" if reason else "")
    visible = review.state.signals.visible
    return review.apply(
        lambda findings: _extend(edits.reject(findings, events, reason, visible), labels, text)
    )


def label_items(review: Review, items: QueueItems, chosen: IndexArray, state: EyeState) -> Interval:
    """Give unknown intervals an eye state."""
    labels = [label for item in chosen for label in _label_unknown(review, items, item, state)]

    def make_edit(findings: Findings) -> Edit:
        parts = [edits.set_eye_state(findings, first, last, state, "") for first, last, _ in labels]
        text = f"Set {describe_items(items, chosen)} to {state.label}"
        return edits.combine(text, [*parts, Edit("", tuple(labels))])

    return review.apply(make_edit)


def filter_confirmable(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Leave out the rejected items if any are unreviewed: confirming the rest restores none."""
    return chosen[items.status[chosen] != REJECTED] if items.waiting[chosen].any() else chosen


def filter_could_be_sleep(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Keep the items that could be microsleeps: not yawns or nods, and longer than a blink."""
    of_the_eyes = LOWERS_LIDS.take(items.kind) | items.of_kinds(GapKind.UNKNOWN_INTERVAL)
    long = items.duration_ms > 1000 * (NORMAL_BLINK_S + DURATION_TOLERANCE_S)
    return filter_confirmable(items, chosen[(of_the_eyes & long)[chosen]])


def filter_rejectable(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Leave out the unknown intervals, which claim nothing that could be rejected."""
    return chosen[~items.of_kinds(GapKind.UNKNOWN_INTERVAL)[chosen]]


def describe_items(items: QueueItems, chosen: IndexArray) -> str:
    """Name one item by its kind, and several by their number."""
    return items.kind_of(chosen[0]).label if len(chosen) == 1 else f"{len(chosen):,} items"


def events_to_merge(events: Events, marked: Interval | None, frame: int) -> list[Event]:
    """Return the events of one family that a merge would join, or none.

    They are those in the marked range or, without one, the event on or before the frame and the
    next, if the two are close.
    """
    events = events.not_rejected
    families = [events.where(events.of_kinds(kinds)) for kinds in FAMILIES.values()]
    if marked:
        found = (family.overlapping(*marked) for family in families)
        return next((list(some) for some in found if len(some) > 1), [])
    pairs = [pair for family in families if (pair := _find_close_pair(family, frame))]
    # A split leaves the playhead on the one frame between its halves.
    halves = [pair for pair in pairs if pair[0].end_frame + 1 == frame == pair[1].start_frame - 1]
    return next(iter(halves or pairs), [])


def _find_close_pair(family: Events, frame: int) -> list[Event]:
    event = family.at(frame) or family.before(frame)
    following = family.after(event.start_frame) if event else None
    if event and following and following.start_s - event.end_s <= MAX_MERGE_GAP_S:
        return [event, following]
    return []


def _gaps_among(items: QueueItems, chosen: IndexArray, kind: GapKind) -> list[int]:
    return chosen[items.of_kinds(kind)[chosen]].tolist()


def _events_among(items: QueueItems, chosen: IndexArray) -> list[Event]:
    return list(items.events.where(np.isin(np.arange(len(items.events)), chosen)))


def _label_unknown(
    review: Review, items: QueueItems, item: int, state: EyeState
) -> list[LabelInterval]:
    """Label an unknown interval. A first verdict spares its labelled frames; a second does not."""
    first, last = items.interval(item)
    intervals = [(first, last)]
    if items.status[item] == UNREVIEWED:
        unlabelled = ~review.state.corrected[first : last + 1]
        intervals = Intervals.from_mask(unlabelled).shifted(first).pairs
    return [LabelInterval(*interval, LabelSource.SET + state) for interval in intervals]


def _extend(edit: Edit, labels: list[LabelInterval], text: str) -> Edit:
    return replace(edit, text=text, labels=(*labels, *edit.labels))
