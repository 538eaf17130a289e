"""Which events a merge takes."""

import numpy as np

from ..events.events import Event, Events
from ..eyes.states import Span
from ..review.changes import FAMILIES

REACH_S = 1.0


def to_merge(events: Events, marked: Span | None, frame: int) -> list[Event]:
    """Those in the marked range, or else two that are close: on or before the frame, and next."""
    standing = events.standing
    families = [standing.where(np.isin(standing.kind, kinds)) for kinds in FAMILIES]
    if marked:
        found = (family.overlapping(*marked) for family in families)
        return next((list(some) for some in found if len(some) > 1), [])
    pairs = [pair for family in families if (pair := _close_pair(family, frame))]
    # A split leaves the playhead on the one frame between its halves.
    halves = [pair for pair in pairs if pair[0].end_frame + 1 == frame == pair[1].start_frame - 1]
    return next(iter(halves or pairs), [])


def _close_pair(family: Events, frame: int) -> list[Event]:
    event = family.at(frame) or family.before(frame)
    following = family.after(event.start_frame) if event else None
    if event and following and following.start_s - event.end_s <= REACH_S:
        return [event, following]
    return []
