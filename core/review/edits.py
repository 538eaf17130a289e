"""Compute the `Edit` that each of the reviewer's actions makes, from the current findings.

A blink, a possible microsleep or a look-down is read from the frames, so editing one labels them.
A yawn, nod or tag stands by itself, so editing one stores a verdict and changes no eye state.
"""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from ..events import (
    DURATION_TOLERANCE_S,
    EYES_HIDDEN_REASONS,
    LOWERING_SOURCES,
    NORMAL_BLINK_S,
    STATE_BITS,
    Event,
    EventKey,
    EventRecord,
    EventStatus,
    LabelSource,
)
from ..eyes import EventKind, EyeState
from ..signals import Intervals, Mask
from ..sleepiness import Findings, Rating, RatingRecord, RatingScale
from .corrections import Edit, LabelInterval

LIDS_DOWN = (EyeState.PARTIAL, EyeState.CLOSED)


def set_eye_state(findings: Findings, first: int, last: int, state: EyeState, text: str) -> Edit:
    """Label a range of frames with one eye state. `text` names the edit."""
    # A confirmed blink that loses an end keeps the rest, but is no longer what was confirmed.
    labels = [
        label
        for event in findings.events.where(_is_partly_covered(findings, first, last))
        if event.kind.is_blink and event.status is EventStatus.CONFIRMED
        for label in pin_reshaped(findings, event)
    ]
    labels.append(LabelInterval(first, last, LabelSource.SET + state))
    withdrawn = _find_overruled(findings, first, last) if state in LIDS_DOWN else ()
    return Edit(text, tuple(labels), withdrawn=withdrawn)


def set_open(frames: Mask, text: str) -> Edit:
    """Label as open the frames of a mask, none of which has a label yet."""
    code = LabelSource.SET + EyeState.OPEN
    return Edit(text, tuple(LabelInterval(*each, code) for each in Intervals.from_mask(frames)))


def add_lowering(findings: Findings, kind: EventKind, first: int, last: int, text: str) -> Edit:
    """Make a range of frames a possible microsleep or a look-down."""
    return _claim(findings, kind, EventStatus.EDITED, first, last, text)


def add_tag(findings: Findings, kind: EventKind, first: int, last: int) -> Edit:
    """Mark a range of frames with a tag. Marks of that tag which it overlaps join it."""
    near = findings.events.overlapping(first, last)
    same = near.where(near.kind == kind)
    joined = same.not_rejected
    first, last = (
        min([first, *joined.start_frame.tolist()]),
        max([last, *joined.end_frame.tolist()]),
    )
    record = EventRecord(kind, first, last, EventStatus.CONFIRMED)
    return Edit(f"Tag {kind.label}", verdicts=(record,), withdrawn=tuple(map(event_key, same)))


def resize(findings: Findings, event: Event, first: int, last: int) -> Edit:
    """Move an event's edges to these frames."""
    text, key = f"Resize {event.kind.label}", event_key(event)
    if event.kind in LOWERING_SOURCES:
        states = findings.states[event.start_frame : event.end_frame + 1]
        cut = _label_where(key[1], states, LabelSource.CLEARED, ~np.isin(states, LIDS_DOWN))
        edit = add_lowering(findings, event.kind, first, last, text)
        return Edit(text, (*cut, *edit.labels), withdrawn=(key, *edit.withdrawn))
    if not event.kind.is_blink:
        record = _record_of(findings, event)
        moved = record._replace(
            first=first,
            last=last,
            status=EventStatus.EDITED,
            reason="",
            replaces=record.replaces or key[1:],
        )
        return Edit(text, verdicts=(moved,), withdrawn=(key,))

    rejected = event.status is EventStatus.REJECTED
    states = findings.states[first : last + 1].copy()
    to_fill = ~np.isin(states, LIDS_DOWN)
    frames = np.arange(first, last + 1)
    in_event = (frames >= event.start_frame) & (frames <= event.end_frame)
    closed = np.flatnonzero(in_event & (states == EyeState.CLOSED))
    has_closed_part = len(closed) and not rejected
    # Gaps that the blink bridged stay what they were, so they add nothing to its closed time.
    if has_closed_part:
        to_fill[closed[0] : closed[-1]] = False
    states[to_fill] = EyeState.CLOSED if event.closed_ms else EyeState.PARTIAL
    # An edge that is pulled outwards takes the lids' fall or rise with it.
    if has_closed_part and first < event.start_frame:
        _move_ramp(states[: closed[0]], event.start_frame - first)
    if has_closed_part and last > event.end_frame:
        _move_ramp(states[: closed[-1] : -1], last - event.end_frame)
    labels = label_intervals(first, states, _choose_reshaped_source(findings, event))
    if not rejected:
        labels.insert(0, LabelInterval(*key[1:], LabelSource.CLEARED + EyeState.OPEN))
    return Edit(text, tuple(labels), withdrawn=(key, *_find_overruled(findings, first, last)))


def split(findings: Findings, event: Event, frame: int) -> Edit:
    """Split an event into the parts before and after a frame. A blink's eyes are open there."""
    text, key = f"Split {event.kind.label}", event_key(event)
    if event.kind.is_blink:
        gap = LabelInterval(frame, frame, LabelSource.SET + EyeState.OPEN)
        return Edit(text, (*pin_reshaped(findings, event), gap))
    if event.kind in LOWERING_SOURCES:
        gap = LabelInterval(frame, frame, LabelSource.CLEARED + EyeState.OPEN)
        return Edit(text, (*add_lowering(findings, *key, text).labels, gap))
    (whole,) = resize(findings, event, *key[1:]).verdicts
    halves = whole._replace(last=frame - 1), whole._replace(first=frame + 1)
    return Edit(text, verdicts=halves, withdrawn=(key,))


def merge(findings: Findings, events: Sequence[Event]) -> Edit:
    """Merge events of one family, given in order. The eyes are closed between full blinks."""
    first, last = events[0].start_frame, events[-1].end_frame
    text = f"Merge {len(events)} events"
    if events[0].kind.is_blink:
        lids = EyeState.CLOSED if any(event.closed_ms for event in events) else EyeState.PARTIAL
        labels = [LabelInterval(first, last, LabelSource.RESHAPED + lids)]
        for event in events:
            labels += pin_reshaped(findings, event)
        return Edit(text, tuple(labels), withdrawn=_find_overruled(findings, first, last))
    if events[0].kind in LOWERING_SOURCES:
        return add_lowering(findings, events[0].kind, first, last, text)
    detected = [_record_of(findings, event).replaces or event_key(event)[1:] for event in events]
    replaces = min(each[0] for each in detected), max(each[1] for each in detected)
    whole = EventRecord(events[0].kind, first, last, EventStatus.EDITED, replaces=replaces)
    return Edit(text, verdicts=(whole,), withdrawn=tuple(map(event_key, events)))


def confirm(findings: Findings, events: Sequence[Event]) -> Edit:
    """Confirm events as they are, except that a possible microsleep becomes a microsleep.

    A rejected blink gets its former eye states back.
    """
    return combine(_name_edit("Confirm", events), [_confirm(findings, each) for each in events])


def confirm_as_microsleep(findings: Findings, first: int, last: int) -> Edit:
    """Make a range of frames a confirmed microsleep, whatever the definitions, even in a yawn.

    The blinks that it touches are part of the same closure, so they join it. Frames that are in no
    blink become closed. If it all is no longer than a normal blink, it is confirmed as a blink.
    """
    times, hole_after = findings.times, findings.times.hole_after
    reach = first - (not hole_after[first - 1]), last + (not hole_after[last])
    near = findings.events.overlapping(*reach)
    blinks = near.where(near.is_blink & (near.status != EventStatus.REJECTED))
    start = min([first, *blinks.start_frame.tolist()])
    end = max([last, *blinks.end_frame.tolist()])
    states = findings.states[start : end + 1].copy()
    frames = np.arange(start, end + 1)
    in_closure = Intervals(blinks.start_frame, blinks.end_frame)[blinks.closed_ms > 0]
    states[(frames >= first) & (frames <= last) & ~in_closure.contains(frames)] = EyeState.CLOSED
    brief = times.ends[end] - times.starts[start] <= NORMAL_BLINK_S + DURATION_TOLERANCE_S
    source = LabelSource.CONFIRMED if brief else LabelSource.CONFIRMED_SLEEP
    overruled = tuple(
        key
        for key in map(event_key, near.where(near.status == EventStatus.REJECTED))
        if key[0].spec.lowers_lids and start <= key[1] and key[2] <= end
    )
    labels = label_intervals(start, states, source)
    return Edit("Confirm as a microsleep", tuple(labels), withdrawn=overruled)


def reject(findings: Findings, events: Sequence[Event], reason: str, visible: Mask) -> Edit:
    """Reject events. A blink's frames become open or, if the eyes were hidden, unknown.

    So do those of a possible microsleep, but they stay unknown where neither eye is `visible`.
    """
    cleared = cleared_code(reason)
    labels, verdicts = [], []
    for event in events:
        first, last = event.start_frame, event.end_frame
        if not event.kind.is_blink:
            verdict = _record_of(findings, event)
            if event.kind.spec.lowers_lids:
                verdict = verdict._replace(cut_off=event.cut_off)
            if event.kind is EventKind.POSSIBLE_MICROSLEEP:
                labels += _clear_possible_microsleep(findings, event, reason, visible)
        elif verdict := _find_rejection(findings, event):
            # Only the reason changes, so frames that were labelled in the meantime are left alone.
            labels += [
                label._replace(code=cleared)
                for label in label_intervals(first, findings.codes[first : last + 1])
                if label.code & ~STATE_BITS == LabelSource.CLEARED
            ]
        else:
            verdict = EventRecord(
                *event_key(event),
                closed_s=event.closed_ms / 1000,
                cut_off=event.cut_off,
                fixed_kind=_find_fixed_kind(findings, event),
                former=tuple(label_intervals(first, findings.states[first : last + 1])),
            )
            labels.append(LabelInterval(first, last, cleared))
        verdicts.append(verdict._replace(status=EventStatus.REJECTED, reason=reason))
    return Edit(_name_edit("Reject", events), tuple(labels), tuple(verdicts))


def rate_ors(old: Sequence[Rating], new: Iterable[tuple[int, int, int]], text: str) -> Edit:
    """Rate exactly these ranges, given as first frame, last frame and ORS.

    The `old` ratings that they overlap keep their other frames.
    """
    scale, removals, remains = RatingScale.ORS, [], []
    added = [RatingRecord(scale, *each) for each in new]
    rated = Intervals.from_pairs((each.first, each.last) for each in added)
    observed = [each for each in old if each.scale is scale]
    spans = Intervals.from_pairs((each.first, each.last) for each in observed)
    for row in np.flatnonzero(spans.overlaps(rated)):
        _, first, last, _, _, value = observed[row]
        removals.append(RatingRecord(scale, first, last, None))
        parts = Intervals.from_pairs([(first, last)]).subtract(rated)
        remains += [RatingRecord(scale, *part, value) for part in parts]
    return Edit(text, ratings=(*removals, *remains, *added))


def combine(text: str, parts: Sequence[Edit]) -> Edit:
    """Return one edit, named `text`, with the labels, verdicts and records of several."""
    return Edit(
        text,
        tuple(label for part in parts for label in part.labels),
        tuple(verdict for part in parts for verdict in part.verdicts),
        tuple(key for part in parts for key in part.withdrawn),
        records=tuple(record for part in parts for record in part.records),
        removed=tuple(key for part in parts for key in part.removed),
    )


def pin_reshaped(findings: Findings, event: Event) -> list[LabelInterval]:
    """Return labels that hold a blink's eye states, and mark it as edited."""
    return _pin(findings, event, _choose_reshaped_source(findings, event))


def cleared_code(reason: str) -> int:
    """Return the label code of frames whose blink is rejected for this reason."""
    state = EyeState.UNKNOWN if reason in EYES_HIDDEN_REASONS else EyeState.OPEN
    return LabelSource.CLEARED + state


def event_key(event: Event) -> EventKey:
    """Return what a verdict on an event is stored under: its family, first and last frame."""
    return event.kind.family, event.start_frame, event.end_frame


def label_intervals(first: int, states: NDArray[np.int8], source: int = 0) -> list[LabelInterval]:
    """Return one label for each run of equal states. `states[0]` is that of frame `first`."""
    starts = [0, *(np.flatnonzero(states[1:] != states[:-1]) + 1).tolist()]
    return [
        LabelInterval(first + start, first + stop - 1, source + int(states[start]))
        for start, stop in zip(starts, [*starts[1:], len(states)], strict=True)
    ]


def _confirm(findings: Findings, event: Event) -> Edit:
    key = event_key(event)
    if event.kind is EventKind.POSSIBLE_MICROSLEEP:
        return confirm_as_microsleep(findings, *key[1:])
    if event.kind is EventKind.LOOK_DOWN:
        return _claim(findings, event.kind, EventStatus.CONFIRMED, *key[1:], "")
    if not event.kind.is_blink:
        record = _record_of(findings, event)
        return Edit("", verdicts=(record._replace(status=EventStatus.CONFIRMED, reason=""),))
    source = LabelSource.CONFIRMED
    if fixed_kind := _find_fixed_kind(findings, event):
        asleep = fixed_kind is EventKind.MICROSLEEP
        source = LabelSource.CONFIRMED_SLEEP if asleep else LabelSource.CONFIRMED_IN_YAWN
    if rejection := _find_rejection(findings, event):
        labels = [LabelInterval(a, b, source + state) for a, b, state in rejection.former]
    else:
        labels = _pin(findings, event, source)
    return Edit("", tuple(labels), withdrawn=(key,) if key in findings.verdicts else ())


def _claim(
    findings: Findings, kind: EventKind, status: EventStatus, first: int, last: int, text: str
) -> Edit:
    """Give frames to a possible microsleep or look-down. Microsleeps and confirmed blinks stay."""
    near = findings.events.overlapping(first, last)
    rejected, confirmed = near.status == EventStatus.REJECTED, near.status == EventStatus.CONFIRMED
    stays = near.is_blink & ~rejected & (confirmed | (near.kind == EventKind.MICROSLEEP))
    spared = Intervals(near.start_frame, near.end_frame)[stays].contains(np.arange(first, last + 1))
    unknown = findings.states[first : last + 1] == EyeState.UNKNOWN
    unknown |= kind is EventKind.POSSIBLE_MICROSLEEP
    states = np.where(unknown, EyeState.UNKNOWN, EyeState.OPEN).astype(np.int8)
    labels = _label_where(first, states, LOWERING_SOURCES[kind][status], ~spared)
    overruled = map(event_key, near.where(rejected & (near.kind == kind)))
    return Edit(text, tuple(labels), withdrawn=tuple(overruled))


def _clear_possible_microsleep(
    findings: Findings, event: Event, reason: str, visible: Mask
) -> list[LabelInterval]:
    """Return the labels of a rejected possible microsleep."""
    frames = slice(event.start_frame, event.end_frame + 1)
    is_open = visible[frames].any(axis=1) & (reason not in EYES_HIDDEN_REASONS)
    states = np.where(is_open, EyeState.OPEN, EyeState.UNKNOWN).astype(np.int8)
    # If only the reason changes, frames that were labelled in the meantime are left alone.
    chosen = findings.codes[frames] & ~STATE_BITS == LabelSource.CLEARED
    chosen |= event_key(event) not in findings.verdicts
    return _label_where(event.start_frame, states, LabelSource.CLEARED, chosen)


def _label_where(
    first: int, states: NDArray[np.int8], source: LabelSource, chosen: Mask
) -> list[LabelInterval]:
    """Return labels for the chosen ones among some states, which begin at frame `first`."""
    codes = np.where(chosen, states + source.value, 0).astype(np.int8)
    return [label for label in label_intervals(first, codes) if label.code]


def _find_fixed_kind(findings: Findings, event: Event) -> EventKind | None:
    """Return a blink's kind if a yawn or the reviewer decided it, so that edits can keep it."""
    if rejection := _find_rejection(findings, event):
        return rejection.fixed_kind
    overrides = findings.overrides
    row = int(np.searchsorted(findings.blinks.start_s, event.start_s))
    if row == len(overrides.in_yawn):
        return None
    outweighs_yawn = overrides.in_yawn[row] and not overrides.ignored_by_ors[row]
    if event.kind is EventKind.MICROSLEEP and (overrides.always_microsleep[row] or outweighs_yawn):
        return EventKind.MICROSLEEP
    return event.kind if overrides.never_microsleep[row] else None


def _choose_reshaped_source(findings: Findings, event: Event) -> LabelSource:
    asleep = _find_fixed_kind(findings, event) is EventKind.MICROSLEEP
    return LabelSource.RESHAPED_SLEEP if asleep else LabelSource.RESHAPED


def _move_ramp(flank: NDArray[np.int8], frames: int) -> None:
    """Move the partial frames outwards. `flank` runs from the new edge to the closed part."""
    flank[:-frames], flank[-frames:] = EyeState.PARTIAL, EyeState.CLOSED


def _record_of(findings: Findings, event: Event) -> EventRecord:
    """Return the stored verdict on an event that is not a blink, or a blank record of it."""
    return findings.verdicts.get(event_key(event)) or EventRecord(*event_key(event))


def _find_rejection(findings: Findings, event: Event) -> EventRecord | None:
    """Return the verdict that rejects a blink, even if `event` was read before it was given."""
    lids_down = findings.states[event.start_frame] in LIDS_DOWN
    if lids_down and event.status is not EventStatus.REJECTED:
        return None
    return findings.verdicts.get(event_key(event))


def _name_edit(verb: str, events: Sequence[Event]) -> str:
    return f"{verb} {events[0].kind.label if len(events) == 1 else f'{len(events)} events'}"


def _pin(findings: Findings, event: Event, source: LabelSource) -> list[LabelInterval]:
    """Return labels that hold an event's current eye states, so that no re-run changes them."""
    states = findings.states[event.start_frame : event.end_frame + 1]
    return label_intervals(event.start_frame, states, source)


def _is_partly_covered(findings: Findings, first: int, last: int) -> Mask:
    """Return which events a range covers in part, but not wholly."""
    starts, ends = findings.events.start_frame, findings.events.end_frame
    return (starts <= last) & (ends >= first) & ((starts < first) | (ends > last))


def _find_overruled(findings: Findings, first: int, last: int) -> tuple[EventKey, ...]:
    """Return the rejected events whose lids are down throughout, once they are over this range."""
    return tuple(
        (kind, start, end)
        for kind, start, end in findings.verdicts
        if start <= last
        and end >= first
        and kind.spec.lowers_lids
        and np.isin(findings.states[start:first], LIDS_DOWN).all()
        and np.isin(findings.states[last + 1 : end + 1], LIDS_DOWN).all()
    )
