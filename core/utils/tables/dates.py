"""Parse dates and times of day, and settle whether a date has its day or its month first.

As in `cells`, a failure raises `ValueError` with a phrase that follows the cell's text.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, timezone
from itertools import pairwise

CLOCK_TIME = re.compile(
    r"(?:(?P<date>.{5,40}?)(?:T|_|,?\s+))?"
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)"
    r"(?:(?:[.,]|:(?=\d{3}))(?P<fraction>\d+))?)?"
    r"\s*(?:(?P<half>[ap])\.?m\.?)?\s*(?P<utc>z|utc|gmt)?(?P<offset>[-+]\d\d?(?::?\d\d)?)?",
    re.IGNORECASE,
)
YEAR_AFTER_TIME = re.compile(r"([a-z]{3} [a-z]{3} +\d\d?) (\d\d:.+) (\d{4})", re.IGNORECASE)
"""As Java, C and phone loggers write it: Mon Mar 04 14:05:10 GMT+01:00 2024."""
YEAR_FIRST = re.compile(r"(\d{4})[-/.:](\d\d?)[-/.:](\d\d?)|(\d{4})(\d\d)(\d\d)")
YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)\.?")
NOT_A_CLOCK_TIME = "is not a clock time as 14:05:30 or 2024-03-31 14:05:30"
DAY_OR_MONTH = "could have the day or the month first; write the year first, as in 2024-03-31"
DAY = timedelta(days=1)
YEARS = range(1970, 2200)

Clock = tuple[datetime, datetime]
"""The date and time at which a drive starts, and at which it ends."""


def parse_date(text: str, day_first: bool | None = None) -> date:
    """Parse a date. One that reads two ways, such as 3/4/2024, needs `day_first`."""
    readings = set()
    if match := YEAR_FIRST.fullmatch(text):
        with suppress(ValueError):
            readings.add(date(*(int(part) for part in match.groups() if part)))
    elif match := YEAR_LAST.fullmatch(text):
        first, second, year = (int(match[group]) for group in (1, 3, 4))
        # No country that writes dates with points puts the month first.
        order = True if match[2] == "." else day_first
        for is_day_first in (True, False) if order is None else (order,):
            with suppress(ValueError):
                month, day = (second, first) if is_day_first else (first, second)
                readings.add(date(year + 2000 * (year < 100), month, day))
    elif re.search(r"[a-z]{3}", text, re.IGNORECASE) and len(re.findall(r"\d+", text)) == 2:
        from dateutil import parser  # Slow to import, and months are seldom named.

        with suppress(ValueError, OverflowError):
            # What the text lacks would be taken from the default, and then the two would differ.
            one, other = (parser.parse(text, default=datetime(2000 + n, n, n)) for n in (1, 3))
            readings = {one.date()} if one == other else set()
    if len(readings) != 1 or min(readings).year not in YEARS:
        raise ValueError(DAY_OR_MONTH if len(readings) > 1 else NOT_A_CLOCK_TIME)
    return readings.pop()


def parse_clock_time(text: str, day_first: bool | None = None) -> datetime | time:
    """Parse a time of day, with its date and time zone if it has them."""
    if not (match := _match_clock_time(text)):
        raise ValueError(NOT_A_CLOCK_TIME)
    hour, minute, second = (int(match[name] or 0) for name in ("hour", "minute", "second"))
    if match["half"] and hour <= 12:
        hour = hour % 12 + 12 * (match["half"].lower() == "p")
    microsecond = int((match["fraction"] or "").ljust(6, "0")[:6])
    try:
        zone = UTC if match["utc"] else None
        if offset := (match["offset"] or "").replace(":", ""):
            digits = offset[1:].zfill(2 if len(offset) <= 3 else 4)
            minutes = 60 * int(digits[:2]) + int(digits[2:] or 0)
            zone = timezone(timedelta(minutes=-minutes if offset[0] == "-" else minutes))
        of_day = time(hour, minute, second, microsecond, zone)
    except ValueError:
        raise ValueError(NOT_A_CLOCK_TIME) from None
    if not match["date"]:
        return of_day
    return datetime.combine(parse_date(match["date"], day_first), of_day)


def parse_date_time(text: str, day_first: bool | None = None) -> datetime:
    """Parse a time of day that must have a date."""
    if not isinstance(moment := parse_clock_time(text, day_first), datetime):
        raise ValueError(NOT_A_CLOCK_TIME)
    return moment


def has_date(text: str) -> bool:
    """Return whether a text looks like a time of day with a date before it."""
    return bool((match := _match_clock_time(text)) and match["date"])


def reads_two_ways(text: str) -> bool:
    """Return whether a date and time depends on whether the day or the month comes first."""
    return len({*_parse_all([text], True), *_parse_all([text], False)}) > 1


def find_only_valid_order(texts: Sequence[str]) -> bool | None:
    """Return whether the day is first, if a date such as 13/4/2024 shows it, or else None."""
    day_first, month_first = (len(_parse_all(texts, order)) for order in (True, False))
    return None if day_first == month_first else day_first > month_first


def settle_day_first(texts: Iterable[str], clock: Clock | None = None) -> bool | None:
    """Tell whether a column's dates and times have the day first. None if that is not certain.

    It is certain if only one order gives valid dates, falls within a day of the drive, or runs
    on overnight where the other jumps by a month.
    """
    texts = [text for text in texts if has_date(text)]
    readings = {order: _parse_all(texts, order) for order in (True, False)}
    for score in len, lambda moments: _count_near(moments, clock), _runs_on:
        day_first, month_first = (score(moments) for moments in readings.values())
        if day_first != month_first:
            return day_first > month_first
    return None


def seconds_between(start: datetime, end: datetime) -> float:
    """Return `end` less `start`. Unless both have a time zone, they are compared as written."""
    if not (start.tzinfo and end.tzinfo):
        start, end = start.replace(tzinfo=None), end.replace(tzinfo=None)
    return (end - start).total_seconds()


def seconds_of_day(moment: datetime | time) -> float:
    return 3600 * moment.hour + 60 * moment.minute + moment.second + moment.microsecond / 1e6


def _match_clock_time(text: str) -> re.Match[str] | None:
    if split := YEAR_AFTER_TIME.fullmatch(text):
        text = split.expand(r"\1 \3 \2")
    return CLOCK_TIME.fullmatch(text)


def _parse_all(texts: Sequence[str], day_first: bool) -> list[datetime]:
    moments = []
    for text in texts:
        with suppress(ValueError):
            if isinstance(moment := parse_clock_time(text, day_first), datetime):
                moments.append(moment.replace(tzinfo=None))
    return moments


def _count_near(moments: list[datetime], clock: Clock | None) -> int:
    if clock is None:
        return 0
    start, end = (moment.replace(tzinfo=None) for moment in clock)
    return sum(start - DAY <= moment <= end + DAY for moment in moments)


def _runs_on(moments: list[datetime]) -> bool:
    return all(abs(later - earlier) < DAY for earlier, later in pairwise(moments))
