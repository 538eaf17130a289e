"""What a re-run did to the events: which were gained, lost and moved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..events.events import BLINK_KINDS, Event, EventKind, Events, EventStatus

FAMILIES = BLINK_KINDS, (EventKind.YAWN,), (EventKind.NOD,)
"""An event can turn into another kind of its own family, and still be the same event."""


class ChangeType(StrEnum):
    GAINED = "gained"
    LOST = "lost"
    MOVED = "moved"


@dataclass(frozen=True)
class EventChange:
    type: ChangeType
    event: Event
    """As it is now or, if it is lost, as it was."""
    previous: Event | None = None
    """What a moved event was."""


def compare_events(before: Events, after: Events) -> list[EventChange]:
    """In order of time. Rejected events do not count."""
    old, new = _without(before, after), _without(after, before)
    changes = [
        change
        for kinds in FAMILIES
        for change in _paired(*(list(side.where(np.isin(side.kind, kinds))) for side in (old, new)))
    ]
    return sorted(changes, key=lambda change: change.event.start_frame)


def summarise_changes(changes: Sequence[EventChange]) -> str:
    if not changes:
        return "no event changed"
    counts = Counter(change.type for change in changes)
    return "events " + ", ".join(f"{how} {counts[how]}" for how in ChangeType)


def _without(events: Events, others: Events) -> Events:
    """The standing events that have no exact match among the others."""
    known = set(_identities(others.not_rejected))
    unmatched = np.array([each not in known for each in _identities(events)], bool)
    return events.where(unmatched & (events.status != EventStatus.REJECTED))


def _identities(events: Events) -> Iterator[tuple[str, int, int]]:
    columns = events.kind.tolist(), events.start_frame.tolist(), events.end_frame.tolist()
    return zip(*columns, strict=True)


def _paired(old: list[Event], new: list[Event]) -> Iterator[EventChange]:
    """Overlapping events pair off one to one, so a split is a move and a gain."""
    while old and new:
        if old[-1].start_frame > new[-1].end_frame:
            yield EventChange(ChangeType.LOST, old.pop())
        elif new[-1].start_frame > old[-1].end_frame:
            yield EventChange(ChangeType.GAINED, new.pop())
        else:
            yield EventChange(ChangeType.MOVED, new.pop(), old.pop())
    yield from (EventChange(ChangeType.LOST, event) for event in old)
    yield from (EventChange(ChangeType.GAINED, event) for event in new)
