"""Rows of an events table laid over a review's events. A missing row changes nothing."""

from collections import Counter
from collections.abc import Iterator

from ...events.events import Event, Kind, Status
from ...events.listing import Entry, Key
from ...eyes.states import EyeState
from ...review import edits
from ...review.corrections import Edit
from ...review.findings import Findings
from .contents import Contents, EventRow, Frames, counted
from .draft import Draft
from .placing import Placer

HALF_KINDS = Kind.HALF_BLINK, Kind.HALF_LONG_BLINK, Kind.HALF_MICROSLEEP

Rows = list[tuple[Key, EventRow]]


def place_events(contents: Contents, placer: Placer) -> Rows:
    spans = [(placer.kept(placer.span(row.where, row.extent)), row) for row in contents.events]
    return [((_family(row.kind), *span), row) for span, row in spans if span]


def lay_events(draft: Draft, rows: Rows, contents: Contents) -> tuple[list[str], list[str]]:
    """Returns what changes, and what cannot be taken over."""
    before, done = _by_key(draft.before), Counter[str]()
    _refuse_doubts(rows, before, contents)
    asked = [(key, row) for key, row in rows if not _agrees(row, before.get(key))]
    now = _by_key(draft.now)
    for key, row in asked:
        if key in before and key not in now and row.status is Status.CONFIRMED:
            raise contents.refusal(row.where, "it is confirmed here, but its frames were changed")
    known = before.keys() | now.keys()
    new = [(k, r) for k, r in asked if k not in known and r.status is not Status.REJECTED]
    listed = {key for key, _ in rows}
    draft.add(sorted(_reshape(draft.now, new, listed, done), key=lambda e: e.text == "added"))

    now, verdicts, unmatched = _by_key(draft.now), [], []
    for key, row in asked:
        if event := now.get(key):
            if not _agrees(row, event):
                verdicts.append(_verdict(draft.now, event, row))
                done[row.status] += 1
        elif key in before and row.status is Status.REJECTED:
            # Its frames were changed as well, and those stand.
            verdicts.append(Edit("", verdicts=_verdict(draft.before, before[key], row).verdicts))
            done[row.status] += 1
        else:
            unmatched.append(row)
    draft.add(verdicts)

    held = [(row, before[key]) for key, row in rows if key in before]
    limits = {
        "no event has just these frames, so the status is not taken": unmatched,
        "the kind of a blink follows from its frames, so it stays": [
            row for row, event in held if row.kind is not event.kind
        ],
        "a verdict is taken back by undoing it, so it stays": [
            row for row, event in held if _judged(event.status) and not _judged(row.status)
        ],
    }
    changes = [f"{counted(count, 'event')} {verb}" for verb, count in done.items()]
    return changes, [
        f"In {counted(len(some), 'row')} (first: {some[0].where}), {limit}."
        for limit, some in limits.items()
        if some
    ]


def _refuse_doubts(rows: Rows, before: dict[Key, Event], contents: Contents) -> None:
    seen: dict[Key, EventRow] = {}
    for key, row in rows:
        if (other := seen.setdefault(key, row)).status is not row.status:
            cause = f"the event is {row.status} here, but {other.status} in {other.where}"
            raise contents.refusal(row.where, cause)
        if (event := before.get(key)) and row.seconds and row.extent == Frames(*key[1:]):
            frame_s = (event.end_s - event.start_s) / (key[2] - key[1] + 1)
            moved_s = abs(row.seconds.start - event.start_s), abs(row.seconds.end - event.end_s)
            if max(moved_s) > frame_s:
                cause = "its seconds do not fit its frames; change the frames, or empty them"
                raise contents.refusal(row.where, cause)


def _reshape(found: Findings, new: Rows, listed: set[Key], done: Counter[str]) -> Iterator[Edit]:
    """A row with new frames resizes the event there that has no row of its own, or adds one."""
    taken = set(listed)
    for (family, first, last), row in dict(new).items():
        free = [
            event
            for event in found.events.overlapping(first, last)
            if _family(event.kind) is family and _key(event) not in taken
            if event.status is not Status.REJECTED
        ]
        done["resized" if free else "added"] += 1
        if free:
            taken.add(_key(free[0]))
            yield edits.resize(found, free[0], first, last)
        elif family is Kind.BLINK:
            lids = EyeState.PARTIAL if row.kind in HALF_KINDS else EyeState.CLOSED
            yield edits.set_state(found, first, last, lids, "added")
        else:
            yield Edit("added", verdicts=(Entry(family, first, last, Status.EDITED),))


def _verdict(found: Findings, event: Event, row: EventRow) -> Edit:
    if row.status is Status.CONFIRMED:
        return edits.confirm(found, [event])
    return edits.reject(found, [event], event.reason if row.reason is None else row.reason)


def _agrees(row: EventRow, event: Event | None) -> bool:
    if event is None or not _judged(row.status):
        return event is not None
    same_reason = row.status is Status.CONFIRMED or row.reason in (None, event.reason.strip())
    return row.status is event.status and same_reason


def _judged(status: Status) -> bool:
    return status in (Status.CONFIRMED, Status.REJECTED)


def _by_key(found: Findings) -> dict[Key, Event]:
    return {_key(event): event for event in found.events}


def _key(event: Event) -> Key:
    return _family(event.kind), event.start_frame, event.end_frame


def _family(kind: Kind) -> Kind:
    return Kind.BLINK if kind.of_eyelids else kind
