"""Choose the events that are exported as clips."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from ...events import Event, Events, EventStatus
from ...eyes import EventKind
from ...utils import format_count
from .cutting import Clip

NOT_REJECTED = tuple(status for status in EventStatus if status is not EventStatus.REJECTED)


class EventFilter(NamedTuple):
    """Selects events by kind, status and duration. Both limits are included."""

    kinds: Collection[EventKind] = (EventKind.MICROSLEEP,)
    statuses: Collection[EventStatus] = NOT_REJECTED
    shortest_s: float = 0
    longest_s: float = math.inf

    def select(self, events: Events) -> Events:
        """Return the events that pass the filter."""
        length_s = events.duration_ms / 1000
        in_range = (length_s >= self.shortest_s - 1e-6) & (length_s <= self.longest_s + 1e-6)
        listed = np.isin(events.kind, list(self.kinds)) & np.isin(
            events.status, list(self.statuses)
        )
        return events.where(listed & in_range)

    def count_left_out(self, events: Events) -> int:
        """Count the possible microsleeps that a filter for microsleeps leaves out by kind."""
        if EventKind.MICROSLEEP not in self.kinds or EventKind.POSSIBLE_MICROSLEEP in self.kinds:
            return 0
        possible = self._replace(kinds=(EventKind.POSSIBLE_MICROSLEEP,))
        return len(possible.select(events).not_rejected)


def describe_left_out(count: int) -> str:
    """Say how many possible microsleeps get no clip, without a full stop."""
    return f"{format_count(count, 'possible microsleep')} {'is' if count == 1 else 'are'} left out"


def make_clips(events: Iterable[Event]) -> list[Clip]:
    """Make a clip of each event, labelled with its kind."""
    return [
        Clip(
            event.start_frame,
            event.end_frame,
            event.kind,
            event.status,
            event.closed_ms if event.kind.is_blink else math.nan,
            event.cut_off,
        )
        for event in events
    ]
