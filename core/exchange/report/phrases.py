"""Format times, lengths and shares for the sentences of a drive's report."""

from datetime import datetime
from importlib.metadata import version

from ...events import Event, EventStatus
from ...review import ReviewState
from ...utils import format_timecode

STATUS_LABELS = {
    EventStatus.CONFIRMED: "Confirmed",
    EventStatus.EDITED: "Edited, awaiting a verdict",
    EventStatus.UNREVIEWED: "Unreviewed",
    EventStatus.REJECTED: "Rejected",
}


def format_length(seconds: float) -> str:
    """Format a length of time, as in "4.2 s", "3 min 5 s" or "1 h 20 min"."""
    if seconds < 59.95:
        return f"{seconds:.1f} s"
    if round(seconds) < 3600:
        minutes, rest = divmod(round(seconds), 60)
        return f"{minutes} min {rest} s" if rest else f"{minutes} min"
    hours, rest = divmod(round(seconds / 60), 60)
    return f"{hours} h {rest} min" if rest else f"{hours} h"


def format_percent(share: float) -> str:
    """Format a share (0 to 1) as a percentage, never rounding it to 0% or 100%."""
    if 0.995 <= share < 1 - 1e-9:
        return "over 99%"
    return "under 1%" if 1e-9 < share <= 0.005 else f"{share:.0%}"


def format_closed_time(event: Event) -> str:
    """Format how long the eyes were closed, with "at least" if the start or end was not seen."""
    length = format_length(event.closed_ms / 1000)
    return f"at least {length}" if event.cut_off else length


def format_moment(review: ReviewState, time_s: float) -> str:
    """Format a time in the recording, with its clock time if that is known."""
    elapsed, _, _ = format_timecode(time_s).partition(".")
    if not (clock := review.clock_time(time_s)):
        return elapsed
    if not review.clock_confirmed:
        return f"{elapsed} ({clock:%H:%M:%S} by the unconfirmed clock)"
    # With units, so that it cannot be mistaken for a second clock time.
    hours, minutes, seconds = map(int, elapsed.split(":"))
    with_units = f"{seconds} s"
    if hours or minutes:
        with_units = f"{minutes} min {with_units}"
    if hours:
        with_units = f"{hours} h {with_units}"
    return f"{clock:%H:%M:%S} by the clock ({with_units} in)"


def make_footer() -> str:
    """Say what made a report, and when."""
    return (
        f"Made by Lidwatch {version('lidwatch')}, {format_date_time(datetime.now().astimezone())}"
    )


def format_date_time(when: datetime) -> str:
    """Format a date and time to the minute, with its UTC offset if it has one."""
    return f"{when:%Y-%m-%d %H:%M %z}".strip()
