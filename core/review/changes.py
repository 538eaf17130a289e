"""Compare the events before and after a re-run: which were gained, lost and moved."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

import numpy as np

from ..events import Event, Events, EventStatus
from ..eyes import GROUPS, EventKind


class ChangeType(StrEnum):
    """What a re-run did to an event."""

    GAINED = "gained"
    LOST = "lost"
    MOVED = "moved"


@dataclass(frozen=True)
class EventChange:
    """One event that a re-run gained, lost or moved."""

    type: ChangeType
    event: Event
    """As it is now or, if it was lost, as it was."""
    previous: Event | None = None
    """What a moved event was."""


def compare_events(before: Events, after: Events) -> list[EventChange]:
    """List the differences in order of time, ignoring rejected events.

    An event that turns into another kind of its own group, as when a possible microsleep becomes a
    microsleep, counts as moved.
    """
    old, new = _find_unmatched(before, after), _find_unmatched(after, before)
    changes = []
    for kinds in GROUPS.values():
        changes += _pair_up(*(list(side.where(side.of_kinds(kinds))) for side in (old, new)))
    return sorted(changes, key=lambda change: change.event.start_frame)


def summarise_changes(changes: Sequence[EventChange]) -> str:
    """Count the changes in words, as in "events gained 1, lost 0, moved 2".

    It goes on to the microsleeps and the possible ones, if any of either came or went.
    """
    if not changes:
        return "no event changed"
    counts = Counter(change.type for change in changes)
    parts = ["events " + ", ".join(f"{each} {counts[each]}" for each in ChangeType)]
    gained, lost = Counter[EventKind](), Counter[EventKind]()
    for change in changes:
        if change.previous is None:
            (gained if change.type is ChangeType.GAINED else lost)[change.event.kind] += 1
        elif change.previous.kind is not change.event.kind:
            gained[change.event.kind] += 1
            lost[change.previous.kind] += 1
    kinds = EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP
    if any(gained[kind] or lost[kind] for kind in kinds):
        parts += [f"{kind.label}s gained {gained[kind]}, lost {lost[kind]}" for kind in kinds]
    return "; ".join(parts)


def _find_unmatched(events: Events, others: Events) -> Events:
    """Return the events that are not rejected and have no exact match among the others."""
    known = set(_kinds_and_frames(others.not_rejected))
    unmatched = np.array([each not in known for each in _kinds_and_frames(events)], bool)
    return events.where(unmatched & (events.status != EventStatus.REJECTED))


def _kinds_and_frames(events: Events) -> Iterator[tuple[str, int, int]]:
    columns = events.kind.tolist(), events.start_frame.tolist(), events.end_frame.tolist()
    return zip(*columns, strict=True)


def _pair_up(old: list[Event], new: list[Event]) -> Iterator[EventChange]:
    """Pair overlapping events one to one, so that a split is one move and one gain."""
    while old and new:
        if old[-1].start_frame > new[-1].end_frame:
            yield EventChange(ChangeType.LOST, old.pop())
        elif new[-1].start_frame > old[-1].end_frame:
            yield EventChange(ChangeType.GAINED, new.pop())
        else:
            yield EventChange(ChangeType.MOVED, new.pop(), old.pop())
    yield from (EventChange(ChangeType.LOST, event) for event in old)
    yield from (EventChange(ChangeType.GAINED, event) for event in new)
