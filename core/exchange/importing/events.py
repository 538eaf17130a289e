"""Rows of an events table laid over a review's events. A missing row changes nothing."""

from collections import Counter
from collections.abc import Iterator

from ...events.events import Event, EventKind, EventStatus
from ...events.listing import EventKey, EventRecord
from ...eyes.states import EyeState
from ...review import edits
from ...review.corrections import Edit
from ...review.edits import event_key, family_of
from ...sleepiness.findings import Findings
from ...utils.text import format_count
from .contents import FileContents, FileFrames, ImportedEvent
from .eye_states import DraftEdit
from .locator import FrameLocator

ADDED = "added"
HALF_KINDS = EventKind.HALF_BLINK, EventKind.HALF_LONG_BLINK, EventKind.HALF_MICROSLEEP

LocatedEvents = list[tuple[EventKey, ImportedEvent]]


def locate_events(contents: FileContents, placer: FrameLocator, found: Findings) -> LocatedEvents:
    spans = [
        (placer.clip_to_trim(placer.locate(row.where, row.extent)), row) for row in contents.events
    ]
    rows = [((family_of(row.kind), *span), row) for span, row in spans if span]
    if not placer.trimmed_at_export.any():
        return rows
    return [(key, row) for key, row in rows if not _is_cut_by_trim(key, placer, found)]


def _is_cut_by_trim(key: EventKey, placer: FrameLocator, found: Findings) -> bool:
    """Such a row would shorten the event to the part that the export saw."""
    return any(
        family_of(event.kind) is key[0] and placer.is_cut_by_trim(key[1:], event_key(event)[1:])
        for event in found.events.overlapping(*key[1:])
    )


def apply_events(
    draft: DraftEdit, rows: LocatedEvents, contents: FileContents
) -> tuple[list[str], list[str]]:
    """Over the file's states, if it has any. Returns what changes, and what is not taken over."""
    before, done = _index_events(draft.before), Counter[str]()
    _check_contradictions(rows, before, draft.before, contents)
    relabelled = draft.after.states != draft.before.states
    asked = [(key, row) for key, row in rows if not _verdict_matches(row, before.get(key))]
    known = before.keys() | _index_events(draft.after).keys()
    new = [
        (key, row)
        for key, row in asked
        if key not in known and row.status is not EventStatus.REJECTED
        if not (contents.labels and _is_covered_by_labels(draft.after, key, row))
    ]
    reshaped = _resize_or_add(draft.after, new, {key for key, _ in rows}, done)
    # Resizing opens the frames that an event had, so it must come before what is added there.
    draft.add(sorted(reshaped, key=lambda edit: edit.text == ADDED))

    now, verdicts, unmatched = _index_events(draft.after), [], []
    for key, row in asked:
        if _verdict_matches(row, event := now.get(key)):
            continue
        rejected = event is not None and event.status is EventStatus.REJECTED
        if event and not (rejected and relabelled[key[1] : key[2] + 1].any()):
            verdicts.append(_make_verdict(draft.after, event, row))
            done[row.status] += 1
        elif key in before and row.status is EventStatus.REJECTED:
            # Its frames were changed as well, and those stand.
            verdicts.append(
                Edit("", verdicts=_make_verdict(draft.before, before[key], row).verdicts)
            )
            done[row.status] += 1
        else:
            unmatched.append(row)
    draft.add(verdicts)
    changes = [f"{format_count(count, 'event')} {verb}" for verb, count in done.items()]
    return changes, _describe_skipped_rows(rows, unmatched, draft.before, before, now)


def _describe_skipped_rows(
    rows: LocatedEvents,
    unmatched: list[ImportedEvent],
    found: Findings,
    before: dict[EventKey, Event],
    now: dict[EventKey, Event],
) -> list[str]:
    """A sentence for each way in which rows ask for what an import cannot do."""
    held = [(row, before[key]) for key, row in rows if key in before]
    unlisted = now.keys() - {key for key, _ in rows}
    standing = {key[1:] for key in unlisted if now[key].status is not EventStatus.REJECTED}
    limits = {
        "an event of another kind has just these frames, and it stays until it is rejected": [
            row for key, row in rows if key not in before and key[1:] in standing
        ],
        "no event has just these frames, so the status is not taken": unmatched,
        "the seconds do not fit the frames, and the frames are used": [
            row for key, row in rows if _seconds_contradict_frames(found, key, row)
        ],
        "the kind of a blink follows from its frames, so it stays": [
            row for row, event in held if row.kind is not event.kind
        ],
        "a verdict is taken back by undoing it, so it stays": [
            row for row, event in held if _is_verdict(event.status) and not _is_verdict(row.status)
        ],
    }
    return [
        f"In {format_count(len(some), 'row')} (first: {some[0].where}), {limit}."
        for limit, some in limits.items()
        if some
    ]


def _check_contradictions(
    rows: LocatedEvents, before: dict[EventKey, Event], found: Findings, contents: FileContents
) -> None:
    seen: dict[EventKey, ImportedEvent] = {}
    for key, row in rows:
        if (other := seen.setdefault(key, row)).status is not row.status:
            cause = f"the event is {row.status} here, but {other.status} in {other.where}"
            raise contents.make_error(row.where, cause)
        untouched = key in before and before[key].status is EventStatus.UNREVIEWED
        if untouched and _seconds_contradict_frames(found, key, row):
            cause = "its seconds do not fit its frames; change the frames, or empty them"
            raise contents.make_error(row.where, cause)


def _seconds_contradict_frames(found: Findings, key: EventKey, row: ImportedEvent) -> bool:
    """Whether the row's frames and seconds differ, as they do once one of them is edited."""
    if not (row.seconds and isinstance(row.extent, FileFrames) and row.extent == key[1:]):
        return False
    times, (start_s, end_s) = found.times, row.seconds
    gap_s = max(abs(start_s - times.starts[key[1]]), abs(end_s - times.ends[key[2]]))
    return bool(gap_s > times.interval / 2)


def _is_covered_by_labels(found: Findings, key: EventKey, row: ImportedEvent) -> bool:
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
        row.kind.is_blink
        and ends_down
        and as_exported
        and not (cut_short or _seconds_contradict_frames(found, key, row))
    )


def _resize_or_add(
    found: Findings, new: LocatedEvents, listed: set[EventKey], done: Counter[str]
) -> Iterator[Edit]:
    """A row with new frames resizes the event there that has no row of its own, or adds one."""
    taken = set(listed)
    for (family, first, last), row in dict(new).items():
        free = [
            event
            for event in found.events.overlapping(first, last)
            if family_of(event.kind) is family and event_key(event) not in taken
            if event.status is not EventStatus.REJECTED
        ]
        done["resized" if free else ADDED] += 1
        if free:
            taken.add(event_key(free[0]))
            yield edits.resize(found, free[0], first, last)
        elif family is EventKind.BLINK:
            lids = EyeState.PARTIAL if row.kind in HALF_KINDS else EyeState.CLOSED
            yield edits.set_eye_state(found, first, last, lids, ADDED)
        else:
            yield Edit(ADDED, verdicts=(EventRecord(family, first, last, EventStatus.EDITED),))


def _make_verdict(found: Findings, event: Event, row: ImportedEvent) -> Edit:
    if row.status is EventStatus.CONFIRMED:
        return edits.confirm(found, [event])
    return edits.reject(found, [event], event.reason if row.reason is None else row.reason)


def _verdict_matches(row: ImportedEvent, event: Event | None) -> bool:
    if event is None or not _is_verdict(row.status):
        return event is not None
    same_reason = row.status is EventStatus.CONFIRMED or row.reason in (None, event.reason.strip())
    return row.status is event.status and same_reason


def _is_verdict(status: EventStatus) -> bool:
    return status in (EventStatus.CONFIRMED, EventStatus.REJECTED)


def _index_events(found: Findings) -> dict[EventKey, Event]:
    return {event_key(event): event for event in found.events}
