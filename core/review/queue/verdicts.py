"""Give a verdict on queue items of any kind. However many there are, it is one undo step.

`chosen` is always an array of indices into `items`.
"""

from collections.abc import Sequence

import numpy as np

from ...events import (
    DURATION_TOLERANCE_S,
    NORMAL_BLINK_S,
    Event,
    Events,
    EventStatus,
    LabelSource,
    frames_of_runs,
)
from ...eyes import FAMILIES, EventKind, EyeState
from ...signals import IndexArray, Interval, Intervals, Mask, Unseen
from ...sleepiness import Findings
from .. import edits
from ..corrections import Edit, LabelInterval
from ..records import GapVerdict, Record, WarningVerdict
from ..review import Review
from .items import REJECTED, UNREVIEWED, GapKind, QueueItems
from .misses import dip_to_blink
from .unseen import find_unknown_frames

MAX_MERGE_GAP_S = 1.0


def confirm_items(review: Review, items: QueueItems, chosen: IndexArray) -> Interval | None:
    """Confirm items. A suspected miss becomes a blink, and a warning counts as justified."""
    events = _events_among(items, chosen)
    if len(events) == len(chosen):
        return review.confirm(events)
    labels, records = [], _judge_warnings(items, chosen, EventStatus.CONFIRMED)
    for item, frames in _find_unseen_frames(review, items, chosen).items():
        labels += [LabelInterval(*each, LabelSource.SET + EyeState.UNKNOWN) for each in frames]
        if not frames:
            records.append(GapVerdict(*items.interval(item)))
    for first, last in map(items.interval, _gaps_among(items, chosen, GapKind.SUSPECTED_MISS)):
        states = dip_to_blink(review.state.signals.ear[first : last + 1])
        labels += edits.label_intervals(first, states, LabelSource.CONFIRMED)
    text = f"Confirm {describe_items(items, chosen)}"
    return review.apply(lambda found: _extend(edits.confirm(found, events), text, labels, records))


def confirm_as_microsleeps(
    review: Review, items: QueueItems, chosen: IndexArray
) -> Interval | None:
    """Make confirmed microsleeps of items, such as a look-down or a closure in a yawn."""
    if events := _events_among(items, chosen):
        review.check_events(events)
    text = f"Confirm {describe_items(items, chosen)} as sleep"
    return review.apply(
        lambda findings: edits.combine(
            text, [edits.confirm_as_microsleep(findings, *items.interval(item)) for item in chosen]
        )
    )


def reject_items(
    review: Review, items: QueueItems, chosen: IndexArray, reason: str
) -> Interval | None:
    """Reject items. A suspected miss is dismissed, and a warning counts as false."""
    events = _events_among(items, chosen)
    if len(events) == len(chosen):
        return review.reject(events, reason)
    misses = _gaps_among(items, chosen, GapKind.SUSPECTED_MISS)
    labels = [LabelInterval(*items.interval(item), edits.cleared_code(reason)) for item in misses]
    text = f"Reject {describe_items(items, chosen)}" + (f" ({reason})" if reason else "")
    visible = review.state.signals.visible
    records = _judge_warnings(items, chosen, EventStatus.REJECTED, reason)
    return review.apply(
        lambda found: _extend(edits.reject(found, events, reason, visible), text, labels, records)
    )


def label_items(
    review: Review, items: QueueItems, chosen: IndexArray, state: EyeState
) -> Interval | None:
    """Give the frames of unseen stretches an eye state."""
    stretches = _find_unseen_frames(review, items, chosen).values()
    frames = [interval for intervals in stretches for interval in intervals]

    def make_edit(findings: Findings) -> Edit:
        parts = [edits.set_eye_state(findings, first, last, state, "") for first, last in frames]
        labels = [LabelInterval(*interval, LabelSource.SET + state) for interval in frames]
        text = f"Set {describe_items(items, chosen)} to {state.label}"
        return edits.combine(text, [*parts, Edit("", tuple(labels))])

    return review.apply(make_edit)


def filter_confirmable(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Leave out the rejected items if any are unreviewed: confirming the rest restores none."""
    return chosen[items.status[chosen] != REJECTED] if items.waiting[chosen].any() else chosen


def filter_could_be_sleep(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Keep the items that could be microsleeps: not yawns or nods, and longer than a blink."""
    of_the_eyes = items.lowers_lids | _can_be_labelled(items)
    long = items.duration_ms > 1000 * (NORMAL_BLINK_S + DURATION_TOLERANCE_S)
    return filter_confirmable(items, chosen[(of_the_eyes & long)[chosen]])


def filter_rejectable(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Leave out the unseen stretches, which claim nothing that could be rejected."""
    return chosen[~items.of_kinds(GapKind.UNSEEN)[chosen]]


def filter_labellable(items: QueueItems, chosen: IndexArray) -> IndexArray:
    """Keep the unseen stretches that have pictures, to which an eye state can be given."""
    return chosen[_can_be_labelled(items)[chosen]]


def describe_items(items: QueueItems, chosen: IndexArray) -> str:
    """Name one item by its kind, and several by their number."""
    if len(chosen) != 1:
        return f"{len(chosen):,} rows"
    kind = items.kind_of(chosen[0])
    return "unseen stretch" if kind is GapKind.UNSEEN else kind.label


def events_to_merge(events: Events, marked: Interval | None, frame: int) -> list[Event]:
    """Return the events of one family that a merge would join, or none.

    They are those in the marked range or, without one, the event on or before the frame and the
    next, if the two are close.
    """
    events = events.not_rejected
    tags = [(EventKind(tag),) for tag in np.unique(events.kind[events.is_tag])]
    families = [events.where(events.of_kinds(kinds)) for kinds in (*FAMILIES.values(), *tags)]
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


def _can_be_labelled(items: QueueItems) -> Mask:
    no_pictures = np.isin(items.cause, (Unseen.NOT_RECORDED, Unseen.FROZEN))
    return items.of_kinds(GapKind.UNSEEN) & ~no_pictures


def _judge_warnings(
    items: QueueItems, chosen: IndexArray, status: EventStatus, reason: str = ""
) -> list[Record]:
    warnings = _gaps_among(items, chosen, GapKind.WARNING)
    return [WarningVerdict(*items.interval(item), status, reason) for item in warnings]


def _find_unseen_frames(
    review: Review, items: QueueItems, chosen: IndexArray
) -> dict[int, list[Interval]]:
    """Return the frames that a verdict labels, for each unseen stretch. A hole has none.

    A first verdict spares those that have a label already; a second does not.
    """
    if not (stretches := _gaps_among(items, chosen, GapKind.UNSEEN)):
        return {}
    state, found = review.state, {}
    unknown, runs = find_unknown_frames(state), state.findings.runs
    corrected = frames_of_runs(runs, ~runs.has_source(LabelSource.MODEL))
    for item in stretches:
        stretch = Intervals.from_pairs([items.interval(item)])
        frames = unknown[unknown.within(stretch)]
        if items.status[item] == UNREVIEWED:
            frames = frames.subtract(corrected)
        elif not len(frames) and items.cause[item] == Unseen.UNCLEAR:
            frames = stretch  # It is the reviewer's own.
        found[item] = frames.pairs
    return found


def _extend(
    edit: Edit, text: str, labels: Sequence[LabelInterval], records: Sequence[Record]
) -> Edit:
    return edits.combine(text, [Edit("", tuple(labels), records=tuple(records)), edit])
