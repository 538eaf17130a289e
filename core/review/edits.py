"""Compute the `Edit` that each of the reviewer's actions makes, from the current findings.

A blink of any kind is read from the eye states, so editing one labels frames. An event of any
other kind is a record of its own, so editing one stores a verdict and leaves the eye states alone.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..events import (
    EYES_HIDDEN_REASONS,
    STATE_BITS,
    Event,
    EventKey,
    EventRecord,
    EventStatus,
    LabelSource,
)
from ..eyes import EyeState
from ..signals import Intervals, Mask
from ..sleepiness import Findings
from .corrections import Edit, LabelInterval

LIDS_DOWN = (EyeState.PARTIAL, EyeState.CLOSED)


def set_eye_state(findings: Findings, first: int, last: int, state: EyeState, text: str) -> Edit:
    """Label a range of frames with one eye state. `text` names the edit."""
    # A confirmed blink that loses an end keeps the rest, but is no longer what was confirmed.
    labels = [
        label
        for event in findings.events.where(_is_partly_covered(findings, first, last))
        if event.kind.is_blink and event.status is EventStatus.CONFIRMED
        for label in _pin(findings, event, LabelSource.RESHAPED)
    ]
    labels.append(LabelInterval(first, last, LabelSource.SET + state))
    withdrawn = _find_overruled(findings, first, last) if state in LIDS_DOWN else ()
    return Edit(text, tuple(labels), withdrawn=withdrawn)


def set_open(frames: Mask, text: str) -> Edit:
    """Label as open the frames of a mask, none of which has a label yet."""
    code = LabelSource.SET + EyeState.OPEN
    return Edit(text, tuple(LabelInterval(*each, code) for each in Intervals.from_mask(frames)))


def resize(findings: Findings, event: Event, first: int, last: int) -> Edit:
    """Move an event's edges to these frames."""
    text, key = f"Resize {event.kind.label}", event_key(event)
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
    labels = label_intervals(first, states, LabelSource.RESHAPED)
    if not rejected:
        labels.insert(0, LabelInterval(*key[1:], LabelSource.CLEARED + EyeState.OPEN))
    return Edit(text, tuple(labels), withdrawn=(key, *_find_overruled(findings, first, last)))


def split(findings: Findings, event: Event, frame: int) -> Edit:
    """Split an event into the parts before and after a frame. A blink's eyes are open there."""
    text, key = f"Split {event.kind.label}", event_key(event)
    if event.kind.is_blink:
        gap = LabelInterval(frame, frame, LabelSource.SET + EyeState.OPEN)
        return Edit(text, (*_pin(findings, event, LabelSource.RESHAPED), gap))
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
            labels += _pin(findings, event, LabelSource.RESHAPED)
        return Edit(text, tuple(labels), withdrawn=_find_overruled(findings, first, last))
    detected = [_record_of(findings, event).replaces or event_key(event)[1:] for event in events]
    replaces = min(each[0] for each in detected), max(each[1] for each in detected)
    whole = EventRecord(events[0].kind, first, last, EventStatus.EDITED, replaces=replaces)
    return Edit(text, verdicts=(whole,), withdrawn=tuple(map(event_key, events)))


def confirm(findings: Findings, events: Sequence[Event]) -> Edit:
    """Confirm events as they are. A rejected blink gets its former eye states back."""
    labels, verdicts, withdrawn = [], [], []
    for event in events:
        if not event.kind.is_blink:
            record = _record_of(findings, event)
            verdicts.append(record._replace(status=EventStatus.CONFIRMED, reason=""))
            continue
        if rejection := _find_rejection(findings, event):
            labels += [
                LabelInterval(first, last, LabelSource.CONFIRMED + state)
                for first, last, state in rejection.former
            ]
        else:
            labels += _pin(findings, event, LabelSource.CONFIRMED)
        if event_key(event) in findings.verdicts:
            withdrawn.append(event_key(event))
    return Edit(_name_edit("Confirm", events), tuple(labels), tuple(verdicts), tuple(withdrawn))


def reject(findings: Findings, events: Sequence[Event], reason: str) -> Edit:
    """Reject events. A blink's frames become open or, if the eyes were hidden, unknown."""
    cleared = cleared_code(reason)
    labels, verdicts = [], []
    for event in events:
        first, last = event.start_frame, event.end_frame
        if not event.kind.is_blink:
            verdict = _record_of(findings, event)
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
                former=tuple(label_intervals(first, findings.states[first : last + 1])),
            )
            labels.append(LabelInterval(first, last, cleared))
        verdicts.append(verdict._replace(status=EventStatus.REJECTED, reason=reason))
    return Edit(_name_edit("Reject", events), tuple(labels), tuple(verdicts))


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
    """Return the rejected blinks whose lids are down throughout, once they are over this range."""
    return tuple(
        (kind, start, end)
        for kind, start, end in findings.verdicts
        if start <= last
        and end >= first
        and kind.is_blink
        and np.isin(findings.states[start:first], LIDS_DOWN).all()
        and np.isin(findings.states[last + 1 : end + 1], LIDS_DOWN).all()
    )
