"""Times and amounts as a reader would say them."""

from datetime import datetime

from ..events.events import Status
from ..review.snapshot import Snapshot
from ..video.times import timecode

VERDICTS = {
    Status.CONFIRMED: "Confirmed",
    Status.EDITED: "Edited, not confirmed",
    Status.UNREVIEWED: "Unreviewed",
    Status.REJECTED: "Rejected",
}


def length(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    if round(seconds) < 3600:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, rest = divmod(round(seconds / 60), 60)
    return f"{hours} h {rest} min" if rest else f"{hours} h"


def percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0.995 <= share < 1 - 1e-9:
        return "over 99%"
    return "under 1%" if 1e-9 < share <= 0.005 else f"{share:.0%}"


def elapsed(time_s: float) -> str:
    return timecode(time_s)[:-4]


def _spelt_out(time_s: float) -> str:
    """In units, so that it cannot be taken for a time of day."""
    hours, minutes, seconds = map(int, elapsed(time_s).split(":"))
    return f"{hours} h " * bool(hours) + f"{minutes} min " * bool(hours or minutes) + f"{seconds} s"


def moment(review: Snapshot, time_s: float) -> str:
    clock = review.clock_time(time_s)
    return f"{clock:%H:%M:%S} by the clock ({_spelt_out(time_s)} in)" if clock else elapsed(time_s)


def date_and_time(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M %z}".strip()
