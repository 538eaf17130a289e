"""Which events become clips."""

import math
from collections.abc import Collection, Iterable
from typing import NamedTuple

import numpy as np

from ..events.events import Event, Events, Kind, Status
from .clips import Clip

NOT_REJECTED = tuple(status for status in Status if status is not Status.REJECTED)


class Wanted(NamedTuple):
    """The events of these kinds, statuses and lengths, both limits included."""

    kinds: Collection[Kind] = (Kind.MICROSLEEP,)
    statuses: Collection[Status] = NOT_REJECTED
    shortest_s: float = 0
    longest_s: float = math.inf

    def among(self, events: Events) -> Events:
        length_s = events.duration_ms / 1000
        fitting = (length_s >= self.shortest_s - 1e-6) & (length_s <= self.longest_s + 1e-6)
        named = np.isin(events.kind, list(self.kinds)) & np.isin(events.status, list(self.statuses))
        return events.where(named & fitting)


def standing_microsleeps(events: Events) -> Events:
    """The microsleeps that are not rejected."""
    return Wanted().among(events)


def clips_of(events: Iterable[Event]) -> list[Clip]:
    return [Clip(e.start_frame, e.end_frame, e.kind, e.status) for e in events]
