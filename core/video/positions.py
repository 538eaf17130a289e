"""Read a typed position in a recording as a clock time or as an elapsed time."""

import re
from contextlib import suppress
from datetime import datetime, timedelta

from ..utils import LidwatchError
from .times import TIMECODE_ROUNDING_S, FrameTimes, parse_position

TYPED_CLOCK = re.compile(
    r"(?:(?P<date>\d{4}-\d\d-\d\d)[ T]+)?(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d)(?P<fraction>\.\d*)?)?",
    re.ASCII,
)
DAY_S = 24 * 3600


def parse_any_position(
    text: str, times: FrameTimes, clock_start: datetime | None, *, prefer_clock: bool
) -> int:
    """Return the frame for a typed frame number, elapsed time or clock time.

    Text such as 1:15 can be either kind of time. It is read as the preferred kind if that lies in
    the recording, and otherwise as the other. A clock time without a date means the first time
    that the clock reads so, which may be after midnight.
    """
    clock = TYPED_CLOCK.fullmatch(text := text.strip())
    if not (clock and clock_start):
        return parse_position(text, times)
    if not prefer_clock:
        with suppress(LidwatchError):
            return parse_position(text, times)
    if (time_s := _find_clock_time(clock, clock_start, times.duration)) is not None:
        return times.frame_at(time_s + TIMECODE_ROUNDING_S)
    with suppress(LidwatchError):
        return parse_position(text, times)
    end = clock_start + timedelta(seconds=times.duration)
    raise LidwatchError(
        f"There is no {text}: the recording runs from {clock_start:%Y-%m-%d %H:%M:%S}"
        f" to {end:%H:%M:%S}"
    )


def _find_clock_time(clock: re.Match[str], start: datetime, duration_s: float) -> float | None:
    """Return the seconds from `start` to a typed clock time, or None if it is not recorded."""
    try:
        day = datetime.fromisoformat(clock["date"] or start.date().isoformat())
    except ValueError:
        return None
    seconds = float(f"{clock['second'] or 0}{clock['fraction'] or ''}")
    typed = day + timedelta(hours=int(clock["hour"]), minutes=int(clock["minute"]), seconds=seconds)
    time_s = (typed - start).total_seconds()
    # 23:58 is in a recording that starts at 23:58:40, and means its start.
    precision_s = TIMECODE_ROUNDING_S if clock["fraction"] else 1 if clock["second"] else 60
    if time_s <= -precision_s and not clock["date"]:
        time_s += DAY_S
    return max(time_s, 0) if -precision_s < time_s <= duration_s else None
