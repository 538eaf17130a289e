"""Times and amounts as a reader would say them."""

from datetime import datetime

from ...events.events import EventStatus
from ...review.state import ReviewState
from ...video.times import format_timecode

STATUS_LABELS = {
    EventStatus.CONFIRMED: "Confirmed",
    EventStatus.EDITED: "Edited, not confirmed",
    EventStatus.UNREVIEWED: "Unreviewed",
    EventStatus.REJECTED: "Rejected",
}


def format_length(seconds: float) -> str:
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    if round(seconds) < 3600:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, rest = divmod(round(seconds / 60), 60)
    return f"{hours} h {rest} min" if rest else f"{hours} h"


def format_percent(share: float) -> str:
    """Rounding never turns some into none, or most into all."""
    if 0.995 <= share < 1 - 1e-9:
        return "over 99%"
    return "under 1%" if 1e-9 < share <= 0.005 else f"{share:.0%}"


def _format_elapsed(time_s: float) -> str:
    return format_timecode(time_s)[:-4]


def _format_with_units(time_s: float) -> str:
    """In units, so that it cannot be taken for a time of day."""
    hours, minutes, seconds = map(int, _format_elapsed(time_s).split(":"))
    return f"{hours} h " * bool(hours) + f"{minutes} min " * bool(hours or minutes) + f"{seconds} s"


def format_moment(review: ReviewState, time_s: float) -> str:
    clock = review.clock_time(time_s)
    return (
        f"{clock:%H:%M:%S} by the clock ({_format_with_units(time_s)} in)"
        if clock
        else _format_elapsed(time_s)
    )


def format_date_time(when: datetime) -> str:
    return f"{when:%Y-%m-%d %H:%M %z}".strip()
