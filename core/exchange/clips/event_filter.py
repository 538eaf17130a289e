"""Which events become clips."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from ...events.events import Event, EventKind, Events, EventStatus
from .cutting import Clip

NOT_REJECTED = tuple(status for status in EventStatus if status is not EventStatus.REJECTED)


class EventFilter(NamedTuple):
    """The events of these kinds, statuses and lengths, both limits included."""

    kinds: Collection[EventKind] = (EventKind.MICROSLEEP,)
    statuses: Collection[EventStatus] = NOT_REJECTED
    shortest_s: float = 0
    longest_s: float = math.inf

    def select(self, events: Events) -> Events:
        length_s = events.duration_ms / 1000
        fitting = (length_s >= self.shortest_s - 1e-6) & (length_s <= self.longest_s + 1e-6)
        named = np.isin(events.kind, list(self.kinds)) & np.isin(events.status, list(self.statuses))
        return events.where(named & fitting)


def select_microsleeps(events: Events) -> Events:
    """The microsleeps that are not rejected."""
    return EventFilter().select(events)


def make_clips(events: Iterable[Event]) -> list[Clip]:
    return [Clip(e.start_frame, e.end_frame, e.kind, e.status) for e in events]
