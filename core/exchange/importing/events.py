"""Apply the rows of an imported events table to a review's events.

A row can confirm, reject, resize or add an event. An event with no row is left as it is.
Confirming a possible microsleep makes it a microsleep. So does a confirmed row of the kind
"microsleep" on the frames of a possible microsleep, a look-down or a closure in a yawn.
"""

from collections import Counter
from collections.abc import Iterator

from ...events import STATE_BITS, Event, EventKey, EventRecord, EventStatus, LabelSource
from ...eyes import LOWERING_KINDS, EventKind, EyeState
from ...review import Edit, edits, event_key
from ...signals import Mask
from ...sleepiness import Findings
from ...utils import format_count
from .contents import FileContents, FileFrames, ImportedEvent
from .eye_states import UNLABELLED, DraftEdit, States
from .locator import FrameLocator

ADDED = "added"
HALF_KINDS = EventKind.HALF_BLINK, EventKind.HALF_LONG_BLINK, EventKind.HALF_MICROSLEEP

LocatedEvents = list[tuple[EventKey, ImportedEvent]]


def locate_events(
    contents: FileContents, locator: FrameLocator, findings: Findings
) -> LocatedEvents:
    """Pair each row with the key of its event: the family and the first and last frame."""
    intervals = [
        (locator.clip_to_trim(locator.locate(row.where, row.extent)), row)
        for row in contents.events
    ]
    rows = [((row.kind.family, *interval), row) for interval, row in intervals if interval]
    if not locator.trimmed_at_export.any():
        return rows
    return [(key, row) for key, row in rows if not _is_cut_by_trim(key, locator, findings)]


def _is_cut_by_trim(key: EventKey, locator: FrameLocator, findings: Findings) -> bool:
    """Return whether a row holds only the part of an event that a trimmed export contained."""
    return any(
        event.kind.family is key[0] and locator.is_cut_by_trim(key[1:], event_key(event)[1:])
        for event in findings.events.overlapping(*key[1:])
    )


def keep_rejections(states: States, rows: LocatedEvents, findings: Findings) -> None:
    """Drop a file's states where they would only restore an event that its own row rejects.

    Whoever rejects an event in a workbook leaves its frames as the model had them.
    """
    listed = findings.events
    already = set(map(event_key, listed.where(listed.status == EventStatus.REJECTED.value)))
    for key, row in rows:
        frames = slice(key[1], key[2] + 1)
        rejected = row.status is EventStatus.REJECTED and key in already
        if rejected and (states[frames] == findings.model.state[frames]).all():
            states[frames] = UNLABELLED


def apply_events(
    draft: DraftEdit, rows: LocatedEvents, contents: FileContents, visible: Mask
) -> tuple[list[str], list[str]]:
    """Add the rows' edits to `draft`, after the file's eye states if it has any.

    Returns the lines that describe the changes, and warnings about rows that were skipped.
    `visible` says which eyes can be seen in each frame.
    """
    before, counts = _index_events(draft.before), Counter[str]()
    _check_contradictions(rows, before, draft.before, contents)
    relabelled = draft.after.states != draft.before.states
    sleep = {key for key, row in rows if _confirms_sleep(draft.before, key, row)}
    superseded = _find_superseded(draft.before, before, rows)
    ignored = [row for key, row in rows if key in superseded and key not in sleep]
    changed = [
        (key, row)
        for key, row in rows
        if key not in superseded and not _verdict_matches(row, before.get(key))
    ]
    known = before.keys() | _index_events(draft.after).keys()
    new = [
        (key, row)
        for key, row in changed
        if key not in known and row.status is not EventStatus.REJECTED
        if not (contents.labels and _is_covered_by_labels(draft.after, key, row))
    ]
    reshaped = _resize_or_add(draft.after, new, {key for key, _ in rows}, counts)
    # Resizing opens an event's former frames, so it must come before any event added there.
    draft.add(sorted(reshaped, key=lambda edit: edit.text == ADDED))

    after, verdicts, unmatched = _index_events(draft.after), [], []
    for key, row in changed:
        if key in sleep or _verdict_matches(row, event := after.get(key)):
            continue
        rejected = event is not None and event.status is EventStatus.REJECTED
        if event and not (rejected and relabelled[key[1] : key[2] + 1].any()):
            verdicts.append(_make_verdict(draft.after, event, row, visible))
            counts[row.status] += 1
        elif key in before and row.status is EventStatus.REJECTED:
            # The file changed its frames as well, and those changes are kept.
            rejection = _make_verdict(draft.before, before[key], row, visible)
            verdicts.append(Edit("", verdicts=rejection.verdicts))
            counts[row.status] += 1
        else:
            unmatched.append(row)
    draft.add(verdicts)
    unconfirmed = [key for key in sorted(sleep) if not _is_confirmed_microsleep(draft.after, key)]
    draft.add(edits.confirm_as_microsleep(draft.after, *key[1:]) for key in unconfirmed)
    counts.update(EventStatus.CONFIRMED for _ in unconfirmed)
    changes = [f"{format_count(count, 'event')} {verb}" for verb, count in counts.items()]
    handled = sleep | superseded
    rest = [(key, row) for key, row in rows if key not in handled]
    after = _index_events(draft.after)
    return changes, _describe_skipped_rows(rest, unmatched, ignored, draft.before, before, after)


def _confirms_sleep(findings: Findings, key: EventKey, row: ImportedEvent) -> bool:
    """Return whether a row makes a microsleep of what the definitions alone would not."""
    if row.status is not EventStatus.CONFIRMED or row.kind is not EventKind.MICROSLEEP:
        return row.status is EventStatus.CONFIRMED and row.kind is EventKind.POSSIBLE_MICROSLEEP
    near = findings.events.overlapping(*key[1:])
    in_yawn = near.in_yawn & (near.kind != EventKind.MICROSLEEP)
    return bool((near.of_kinds(LOWERING_KINDS) | in_yawn).any())


def _find_superseded(
    findings: Findings, events: dict[EventKey, Event], rows: LocatedEvents
) -> set[EventKey]:
    """Return the rows of events that have since become part of a microsleep."""
    holders, outdated = {}, set()
    for key, row in rows:
        gone = key not in events and row.kind.spec.lowers_lids
        if gone and (microsleep := _find_microsleep(findings, key)):
            holders[key] = microsleep.start_frame
            joined = findings.codes[key[1]] & ~STATE_BITS == LabelSource.CONFIRMED_SLEEP
            # Any other row of a blink asks for the microsleep to be shortened.
            if not row.kind.is_blink or (joined and row.status is EventStatus.UNREVIEWED):
                outdated.add(microsleep.start_frame)
    return {key for key, start in holders.items() if start in outdated}


def _is_confirmed_microsleep(findings: Findings, key: EventKey) -> bool:
    event = _find_microsleep(findings, key)
    return event is not None and event.status is EventStatus.CONFIRMED


def _find_microsleep(findings: Findings, key: EventKey) -> Event | None:
    """Return the microsleep that holds all these frames, unless it is rejected."""
    near = findings.events.overlapping(*key[1:]).not_rejected
    holds = (near.start_frame <= key[1]) & (near.end_frame >= key[2])
    return next(iter(near.where(holds & (near.kind == EventKind.MICROSLEEP))), None)


def _describe_skipped_rows(
    rows: LocatedEvents,
    unmatched: list[ImportedEvent],
    superseded: list[ImportedEvent],
    findings: Findings,
    before: dict[EventKey, Event],
    after: dict[EventKey, Event],
) -> list[str]:
    """Return a warning for each kind of change that rows ask for and an import cannot make."""
    matched = [(row, before[key]) for key, row in rows if key in before]
    unlisted = after.keys() - {key for key, _ in rows}
    unrejected = {key[1:] for key in unlisted if after[key].status is not EventStatus.REJECTED}
    skipped = {
        "an event of another kind has exactly these frames, and it stays until it is rejected": [
            row for key, row in rows if key not in before and key[1:] in unrejected
        ],
        "no event has exactly these frames, so the status is ignored": unmatched,
        "the frames are in a microsleep, which stays until it is rejected": superseded,
        "the seconds do not match the frames, so the frames are used": [
            row for key, row in rows if _seconds_contradict_frames(findings, key, row)
        ],
        "a blink's kind follows from its frames, so the kind is not changed": [
            row for row, event in matched if row.kind is not event.kind
        ],
        "an import cannot withdraw a verdict; use Undo": [
            row
            for row, event in matched
            if _is_verdict(event.status) and not _is_verdict(row.status)
        ],
    }
    return [
        f"In {format_count(len(affected), 'row')} (first: {affected[0].where}), {cause}."
        for cause, affected in skipped.items()
        if affected
    ]


def _check_contradictions(
    rows: LocatedEvents, before: dict[EventKey, Event], findings: Findings, contents: FileContents
) -> None:
    seen: dict[EventKey, ImportedEvent] = {}
    for key, row in rows:
        if (other := seen.setdefault(key, row)).status is not row.status:
            cause = f"the event is {row.status} here, but {other.status} in {other.where}"
            raise contents.make_error(row.where, cause)
        untouched = key in before and before[key].status is EventStatus.UNREVIEWED
        if untouched and _seconds_contradict_frames(findings, key, row):
            cause = "its seconds do not match its frames; change the frames, or empty them"
            raise contents.make_error(row.where, cause)


def _seconds_contradict_frames(findings: Findings, key: EventKey, row: ImportedEvent) -> bool:
    """Return whether a row's frames and seconds differ, as when only one was edited."""
    if not (row.seconds and isinstance(row.extent, FileFrames) and row.extent == key[1:]):
        return False
    times, (start_s, end_s) = findings.times, row.seconds
    gap_s = max(abs(start_s - times.starts[key[1]]), abs(end_s - times.ends[key[2]]))
    return bool(gap_s > times.interval / 2)


def _is_covered_by_labels(findings: Findings, key: EventKey, row: ImportedEvent) -> bool:
    """Return whether a row is an unedited blink whose eye states the file already gave.

    Such a blink must not be filled in as closed.
    """
    ends_down = all(findings.states[frame] in edits.LIDS_DOWN for frame in key[1:])
    as_exported = row.seconds is not None and row.seconds is not row.extent
    # A row that the user shortened ends while the lids are still down.
    beside = [frame for frame in (key[1] - 1, key[2] + 1) if 0 <= frame < len(findings.times)]
    holes = findings.times.hole_after
    cut_short = any(
        findings.states[f] in edits.LIDS_DOWN and not holes[min(f, key[2])] for f in beside
    )
    return (
        row.kind.is_blink
        and ends_down
        and as_exported
        and not (cut_short or _seconds_contradict_frames(findings, key, row))
    )


def _resize_or_add(
    findings: Findings, new: LocatedEvents, listed: set[EventKey], counts: Counter[str]
) -> Iterator[Edit]:
    """For each row with new frames, resize an overlapping event that has no row, or add one."""
    taken = set(listed)
    for (family, first, last), row in dict(new).items():
        unlisted_events = [
            event
            for event in findings.events.overlapping(first, last)
            if event.kind.family is family and event_key(event) not in taken
            if event.status is not EventStatus.REJECTED
        ]
        counts["resized" if unlisted_events else ADDED] += 1
        if unlisted_events:
            taken.add(event_key(unlisted_events[0]))
            yield edits.resize(findings, unlisted_events[0], first, last)
        elif family is EventKind.BLINK:
            state = EyeState.PARTIAL if row.kind in HALF_KINDS else EyeState.CLOSED
            yield edits.set_eye_state(findings, first, last, state, ADDED)
        elif family in LOWERING_KINDS:
            yield edits.add_lowering(findings, family, first, last, ADDED)
        else:
            yield Edit(ADDED, verdicts=(EventRecord(family, first, last, EventStatus.EDITED),))


def _make_verdict(findings: Findings, event: Event, row: ImportedEvent, visible: Mask) -> Edit:
    if row.status is EventStatus.CONFIRMED:
        return edits.confirm(findings, [event])
    reason = event.reason if row.reason is None else row.reason
    return edits.reject(findings, [event], reason, visible)


def _verdict_matches(row: ImportedEvent, event: Event | None) -> bool:
    if event is None or not _is_verdict(row.status):
        return event is not None
    same_reason = row.status is EventStatus.CONFIRMED or row.reason in (None, event.reason.strip())
    return row.status is event.status and same_reason


def _is_verdict(status: EventStatus) -> bool:
    return status in (EventStatus.CONFIRMED, EventStatus.REJECTED)


def _index_events(findings: Findings) -> dict[EventKey, Event]:
    return {event_key(event): event for event in findings.events}
