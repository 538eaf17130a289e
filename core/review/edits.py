"""What each of the reviewer's actions writes, given the findings that were on show."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from ..events.events import EYES_HIDDEN_REASONS, Event, EventKind, EventStatus
from ..events.listing import EventKey, EventRecord
from ..events.runs import STATE_BITS, LabelSource
from ..eyes.states import EyeState
from ..sleepiness.findings import Findings
from .corrections import Edit, LabelInterval

LIDS_DOWN = (EyeState.PARTIAL, EyeState.CLOSED)


def set_eye_state(found: Findings, first: int, last: int, state: EyeState, text: str) -> Edit:
    # A confirmed blink that loses an end keeps the rest, but is no longer what was confirmed.
    touched = [
        event
        for event in found.events.where(_cut_by(found, first, last))
        if event.kind.is_blink and event.status is EventStatus.CONFIRMED
    ]
    strokes = [stroke for event in touched for stroke in _pin(found, event, LabelSource.RESHAPED)]
    strokes.append(LabelInterval(first, last, LabelSource.SET + state))
    withdrawn = _overruled(found, first, last) if state in LIDS_DOWN else ()
    return Edit(text, tuple(strokes), withdrawn=withdrawn)


def resize(found: Findings, event: Event, first: int, last: int) -> Edit:
    text, key = f"Resize {event.kind.label}", event_key(event)
    if not event.kind.is_blink:
        moved = _gesture(found, event)._replace(
            first=first, last=last, status=EventStatus.EDITED, reason=""
        )
        moved = moved._replace(replaces=moved.replaces or key[1:])
        return Edit(text, verdicts=(moved,), withdrawn=(key,))

    lids = EyeState.CLOSED if event.closed_ms else EyeState.PARTIAL
    states = found.states[first : last + 1].copy()
    filled = ~np.isin(states, LIDS_DOWN)
    # Gaps that the blink bridged stay what they were, so they add nothing to its closed time.
    frames = np.arange(first, last + 1)
    own = (frames >= event.start_frame) & (frames <= event.end_frame)
    closed = np.flatnonzero(own & (states == EyeState.CLOSED))
    standing = len(closed) and event.status is not EventStatus.REJECTED
    if standing:
        filled[closed[0] : closed[-1]] = False
    states[filled] = lids
    # An edge that is pulled outwards takes the lids' fall or rise with it.
    if standing and first < event.start_frame:
        _move_ramp(states[: closed[0]], event.start_frame - first)
    if standing and last > event.end_frame:
        _move_ramp(states[: closed[-1] : -1], last - event.end_frame)
    strokes = label_intervals(first, states, LabelSource.RESHAPED)
    if event.status is not EventStatus.REJECTED:
        strokes.insert(
            0,
            LabelInterval(event.start_frame, event.end_frame, LabelSource.CLEARED + EyeState.OPEN),
        )
    return Edit(text, tuple(strokes), withdrawn=(key, *_overruled(found, first, last)))


def _move_ramp(flank: NDArray[np.int8], by: int) -> None:
    """`flank` runs from the new edge up to the closed part."""
    flank[:-by], flank[-by:] = EyeState.PARTIAL, EyeState.CLOSED


def split(found: Findings, event: Event, frame: int) -> Edit:
    """Two events, with the frame between them. A blink's eyes are open there."""
    text, key = f"Split {event.kind.label}", event_key(event)
    if event.kind.is_blink:
        gap = LabelInterval(frame, frame, LabelSource.SET + EyeState.OPEN)
        return Edit(text, (*_pin(found, event, LabelSource.RESHAPED), gap))
    (whole,) = resize(found, event, *key[1:]).verdicts
    halves = whole._replace(last=frame - 1), whole._replace(first=frame + 1)
    return Edit(text, verdicts=halves, withdrawn=(key,))


def merge(found: Findings, events: Sequence[Event]) -> Edit:
    """One event from several of a family. The eyes are closed between blinks that closed."""
    first, last = events[0].start_frame, events[-1].end_frame
    text = f"Merge {len(events)} events"
    if events[0].kind.is_blink:
        lids = EyeState.CLOSED if any(event.closed_ms for event in events) else EyeState.PARTIAL
        strokes = [LabelInterval(first, last, LabelSource.RESHAPED + lids)]
        strokes += [
            stroke for event in events for stroke in _pin(found, event, LabelSource.RESHAPED)
        ]
        return Edit(text, tuple(strokes), withdrawn=_overruled(found, first, last))
    found_at = [_gesture(found, event).replaces or event_key(event)[1:] for event in events]
    replaces = min(span[0] for span in found_at), max(span[1] for span in found_at)
    whole = EventRecord(events[0].kind, first, last, EventStatus.EDITED, replaces=replaces)
    return Edit(text, verdicts=(whole,), withdrawn=tuple(map(event_key, events)))


def confirm(found: Findings, events: Sequence[Event]) -> Edit:
    strokes, verdicts, withdrawn = [], [], []
    for event in events:
        if not event.kind.is_blink:
            verdicts.append(
                _gesture(found, event)._replace(status=EventStatus.CONFIRMED, reason="")
            )
            continue
        if rejected := _rejection(found, event):
            strokes += [
                LabelInterval(a, b, LabelSource.CONFIRMED + state)
                for a, b, state in rejected.former
            ]
        else:
            strokes += _pin(found, event, LabelSource.CONFIRMED)
        if event_key(event) in found.verdicts:
            withdrawn.append(event_key(event))
    return Edit(_text("Confirm", events), tuple(strokes), tuple(verdicts), tuple(withdrawn))


def reject(found: Findings, events: Sequence[Event], reason: str) -> Edit:
    cleared = cleared_code(reason)
    strokes, verdicts = [], []
    for event in events:
        first, last = event.start_frame, event.end_frame
        if not event.kind.is_blink:
            verdict = _gesture(found, event)
        elif verdict := _rejection(found, event):
            # Only the reason changes, so frames that were labelled in the meantime stand.
            codes = found.codes[first : last + 1]
            strokes += [
                stroke._replace(code=cleared)
                for stroke in label_intervals(first, codes)
                if stroke.code & ~STATE_BITS == LabelSource.CLEARED
            ]
        else:
            verdict = EventRecord(
                *event_key(event),
                closed_s=event.closed_ms / 1000,
                cut_off=event.cut_off,
                former=tuple(label_intervals(first, found.states[first : last + 1])),
            )
            strokes.append(LabelInterval(first, last, cleared))
        verdicts.append(verdict._replace(status=EventStatus.REJECTED, reason=reason))
    return Edit(_text("Reject", events), tuple(strokes), tuple(verdicts))


def cleared_code(reason: str) -> int:
    """The code of frames that turn out to hold no blink."""
    return LabelSource.CLEARED + (
        EyeState.UNKNOWN if reason in EYES_HIDDEN_REASONS else EyeState.OPEN
    )


def family_of(kind: EventKind) -> EventKind:
    """`BLINK` stands for all six kinds, between which an edit or a definition can move an event."""
    return EventKind.BLINK if kind.is_blink else kind


def event_key(event: Event) -> EventKey:
    return family_of(event.kind), event.start_frame, event.end_frame


def _gesture(found: Findings, event: Event) -> EventRecord:
    return found.verdicts.get(event_key(event)) or EventRecord(*event_key(event))


def _rejection(found: Findings, event: Event) -> EventRecord | None:
    """The verdict that rejects a blink, also if the event was read just before it was given."""
    verdict = found.verdicts.get(event_key(event))
    standing = (
        event.status is not EventStatus.REJECTED and found.states[event.start_frame] in LIDS_DOWN
    )
    return None if standing else verdict


def _text(verb: str, events: Sequence[Event]) -> str:
    return f"{verb} {events[0].kind.label if len(events) == 1 else f'{len(events)} events'}"


def _pin(found: Findings, event: Event, mark: LabelSource) -> list[LabelInterval]:
    return label_intervals(
        event.start_frame, found.states[event.start_frame : event.end_frame + 1], mark
    )


def label_intervals(first: int, states: NDArray[np.int8], mark: int = 0) -> list[LabelInterval]:
    """One for each run of like states, which begin at frame `first`."""
    starts = [0, *(np.flatnonzero(states[1:] != states[:-1]) + 1).tolist()]
    return [
        LabelInterval(first + start, first + stop - 1, mark + int(states[start]))
        for start, stop in zip(starts, [*starts[1:], len(states)], strict=True)
    ]


def _cut_by(found: Findings, first: int, last: int) -> NDArray[np.bool_]:
    """The events that a span covers in part."""
    starts, ends = found.events.start_frame, found.events.end_frame
    return (starts <= last) & (ends >= first) & ((starts < first) | (ends > last))


def _overruled(found: Findings, first: int, last: int) -> tuple[EventKey, ...]:
    """The rejected blinks that have the lids down throughout, once they are down over a span."""
    return tuple(
        (kind, start, end)
        for kind, start, end in found.verdicts
        if start <= last
        and end >= first
        and kind is EventKind.BLINK
        and np.isin(found.states[start:first], LIDS_DOWN).all()
        and np.isin(found.states[last + 1 : end + 1], LIDS_DOWN).all()
    )
