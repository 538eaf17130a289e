"""Which events a merge takes."""

import numpy as np

from ..events.events import Event, Events, Status
from ..eyes.states import Span
from ..review.changes import FAMILIES

REACH_S = 1.0


def to_merge(events: Events, marked: Span | None, frame: int) -> list[Event]:
    """Those in the marked range, or else the one on the frame and the next, if that is close."""
    standing = events.where(events.status != Status.REJECTED)
    for kinds in FAMILIES:
        family = standing.where(np.isin(standing.kind, kinds))
        if marked:
            if len(found := family.overlapping(*marked)) > 1:
                return list(found)
        elif event := family.at(frame):
            following = family.after(event.start_frame)
            if following and following.start_s - event.end_s <= REACH_S:
                return [event, following]
    return []
