"""Which events become clips."""

from collections.abc import Collection, Iterable

import numpy as np

from ..events.events import Event, Events, Kind, Status
from .clips import Clip


def standing(events: Events, kinds: Collection[Kind] = (Kind.MICROSLEEP,)) -> Events:
    """The events of these kinds that the reviewer has not rejected."""
    return events.where(np.isin(events.kind, list(kinds)) & (events.status != Status.REJECTED))


def clips_of(events: Iterable[Event]) -> list[Clip]:
    return [Clip(event.start_frame, event.end_frame, event.kind) for event in events]
