"""Rows of an events table laid over a review's events. A missing row changes nothing."""

from collections import Counter
from collections.abc import Iterator

from ...events.events import Event, Kind, Status
from ...events.listing import Entry, Key
from ...eyes.states import EyeState
from ...review import edits
from ...review.corrections import Edit
from ...review.edits import family_of, key_of
from ...review.findings import Findings
from ...wording import counted
from .contents import Contents, EventRow, Frames
from .draft import Draft
from .placing import Placer

ADDED = "added"
HALF_KINDS = Kind.HALF_BLINK, Kind.HALF_LONG_BLINK, Kind.HALF_MICROSLEEP

Rows = list[tuple[Key, EventRow]]


def place_events(contents: Contents, placer: Placer, found: Findings) -> Rows:
    spans = [(placer.kept(placer.span(row.where, row.extent)), row) for row in contents.events]
    rows = [((family_of(row.kind), *span), row) for span, row in spans if span]
    if not placer.unseen.any():
        return rows
    return [(key, row) for key, row in rows if not _cut_by_trim(key, placer, found)]


def _cut_by_trim(key: Key, placer: Placer, found: Findings) -> bool:
    """Such a row would shorten the event to the part that the export saw."""
    return any(
        family_of(event.kind) is key[0] and placer.cut_by_trim(key[1:], key_of(event)[1:])
        for event in found.events.overlapping(*key[1:])
    )


def lay_events(draft: Draft, rows: Rows, contents: Contents) -> tuple[list[str], list[str]]:
    """Over the file's states, if it has any. Returns what changes, and what is not taken over."""
    before, done = _by_key(draft.before), Counter[str]()
    _refuse_doubts(rows, before, draft.before, contents)
    relabelled = draft.now.states != draft.before.states
    asked = [(key, row) for key, row in rows if not _agrees(row, before.get(key))]
    known = before.keys() | _by_key(draft.now).keys()
    new = [
        (key, row)
        for key, row in asked
        if key not in known and row.status is not Status.REJECTED
        if not (contents.labels and _drawn_already(draft.now, key, row))
    ]
    reshaped = _reshape(draft.now, new, {key for key, _ in rows}, done)
    # Resizing opens the frames that an event had, so it must come before what is added there.
    draft.add(sorted(reshaped, key=lambda edit: edit.text == ADDED))

    now, verdicts, unmatched = _by_key(draft.now), [], []
    for key, row in asked:
        if _agrees(row, event := now.get(key)):
            continue
        rejected = event is not None and event.status is Status.REJECTED
        if event and not (rejected and relabelled[key[1] : key[2] + 1].any()):
            verdicts.append(_verdict(draft.now, event, row))
            done[row.status] += 1
        elif key in before and row.status is Status.REJECTED:
            # Its frames were changed as well, and those stand.
            verdicts.append(Edit("", verdicts=_verdict(draft.before, before[key], row).verdicts))
            done[row.status] += 1
        else:
            unmatched.append(row)
    draft.add(verdicts)
    changes = [f"{counted(count, 'event')} {verb}" for verb, count in done.items()]
    return changes, _not_taken(rows, unmatched, draft.before, before, now)


def _not_taken(
    rows: Rows,
    unmatched: list[EventRow],
    found: Findings,
    before: dict[Key, Event],
    now: dict[Key, Event],
) -> list[str]:
    """A sentence for each way in which rows ask for what an import cannot do."""
    held = [(row, before[key]) for key, row in rows if key in before]
    unlisted = now.keys() - {key for key, _ in rows}
    standing = {key[1:] for key in unlisted if now[key].status is not Status.REJECTED}
    limits = {
        "an event of another kind has just these frames, and it stays until it is rejected": [
            row for key, row in rows if key not in before and key[1:] in standing
        ],
        "no event has just these frames, so the status is not taken": unmatched,
        "the seconds do not fit the frames, and the frames are used": [
            row for key, row in rows if _at_odds(found, key, row)
        ],
        "the kind of a blink follows from its frames, so it stays": [
            row for row, event in held if row.kind is not event.kind
        ],
        "a verdict is taken back by undoing it, so it stays": [
            row for row, event in held if _judged(event.status) and not _judged(row.status)
        ],
    }
    return [
        f"In {counted(len(some), 'row')} (first: {some[0].where}), {limit}."
        for limit, some in limits.items()
        if some
    ]


def _refuse_doubts(
    rows: Rows, before: dict[Key, Event], found: Findings, contents: Contents
) -> None:
    seen: dict[Key, EventRow] = {}
    for key, row in rows:
        if (other := seen.setdefault(key, row)).status is not row.status:
            cause = f"the event is {row.status} here, but {other.status} in {other.where}"
            raise contents.refusal(row.where, cause)
        untouched = key in before and before[key].status is Status.UNREVIEWED
        if untouched and _at_odds(found, key, row):
            cause = "its seconds do not fit its frames; change the frames, or empty them"
            raise contents.refusal(row.where, cause)


def _at_odds(found: Findings, key: Key, row: EventRow) -> bool:
    """Whether the row's frames and seconds differ, as they do once one of them is edited."""
    if not (row.seconds and isinstance(row.extent, Frames) and row.extent == key[1:]):
        return False
    times, (start_s, end_s) = found.times, row.seconds
    gap_s = max(abs(start_s - times.starts[key[1]]), abs(end_s - times.ends[key[2]]))
    return bool(gap_s > times.interval / 2)


def _drawn_already(found: Findings, key: Key, row: EventRow) -> bool:
    """A blink as it was exported, whose frames have come with it and must not be filled in."""
    ends_down = all(found.states[frame] in edits.LIDS_DOWN for frame in key[1:])
    as_exported = row.seconds is not None and row.seconds is not row.extent
    # Shortened by hand, it stops while the lids are still down.
    beside = [frame for frame in (key[1] - 1, key[2] + 1) if 0 <= frame < len(found.times)]
    holes = found.times.hole_after
    cut_short = any(
        found.states[f] in edits.LIDS_DOWN and not holes[min(f, key[2])] for f in beside
    )
    return (
        row.kind.of_eyelids
        and ends_down
        and as_exported
        and not (cut_short or _at_odds(found, key, row))
    )


def _reshape(found: Findings, new: Rows, listed: set[Key], done: Counter[str]) -> Iterator[Edit]:
    """A row with new frames resizes the event there that has no row of its own, or adds one."""
    taken = set(listed)
    for (family, first, last), row in dict(new).items():
        free = [
            event
            for event in found.events.overlapping(first, last)
            if family_of(event.kind) is family and key_of(event) not in taken
            if event.status is not Status.REJECTED
        ]
        done["resized" if free else ADDED] += 1
        if free:
            taken.add(key_of(free[0]))
            yield edits.resize(found, free[0], first, last)
        elif family is Kind.BLINK:
            lids = EyeState.PARTIAL if row.kind in HALF_KINDS else EyeState.CLOSED
            yield edits.set_state(found, first, last, lids, ADDED)
        else:
            yield Edit(ADDED, verdicts=(Entry(family, first, last, Status.EDITED),))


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
    return {key_of(event): event for event in found.events}
