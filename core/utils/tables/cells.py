"""Parse the text of a cell as a number or a time.

A failure raises `ValueError` with a phrase, such as "is not a number", that follows the cell's text
in the message.
"""

import re
from collections.abc import Iterable
from datetime import datetime, time

NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*+|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
THOUSANDS = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'\s]\d{3})+(,\d*)?"),
}
TIMECODE = re.compile(r"(?:(\d{1,4}):)?([0-5]?\d):([0-5]\d(?:[.,]\d+)?)")
CLOCK = re.compile(r"(\d\d?):(\d\d)(?::(\d\d)(?:[.,](\d+))?)?\s*([ap]m)?", re.IGNORECASE)
DATED = re.compile(r"(\d{4})[-/.](\d\d?)[-/.](\d\d?)[T\s]++(.+)")
MISSING = {"", "nan", "-nan", "-nan(ind)", "na", "n/a", "#n/a", "null", "none", "-", "."}
MAX_MAGNITUDE = 1e30
"""Small enough that sums and squares stay finite."""


def detect_decimal_mark(cells: Iterable[str], usual: str) -> str:
    """Return the decimal mark of the first unambiguous number, or else `usual`."""
    for cell in map(str.strip, cells):
        marks = {".", ","}.intersection(cell)
        if marks and NUMBER.fullmatch(cell) and not MAYBE_THOUSANDS.fullmatch(cell):
            return marks.pop()
    return usual


def parse_number(text: str, mark: str = ".", max_magnitude: float = MAX_MAGNITUDE) -> float:
    """Parse a number, given the table's decimal `mark`.

    The other mark is accepted too, where it cannot be a thousands separator.
    """
    text = text.replace("\N{MINUS SIGN}", "-")
    if (ambiguous := MAYBE_THOUSANDS.fullmatch(text)) and ambiguous[1] != mark:
        raise ValueError("could be a decimal or thousands; save it without a thousands separator")
    if not NUMBER.fullmatch(text):
        if not THOUSANDS[mark].fullmatch(text):
            raise ValueError("is not a number")
        text = re.sub(rf"[^-\d{mark}]", "", text)
    if abs(value := float(text.replace(",", "."))) > max_magnitude:
        raise ValueError("is too large")
    return value


def parse_integer(text: str, mark: str = ".") -> int:
    value = parse_number(text, mark)
    if not value.is_integer():
        raise ValueError("is not a whole number")
    return int(value)


def parse_seconds(text: str, mark: str = ".") -> float:
    """Parse plain seconds, or a timecode such as 1:02:03.4 or 02:03.4."""
    if ":" not in text:
        return parse_number(text, mark)
    if not (match := TIMECODE.fullmatch(text)):
        raise ValueError("is not a time in seconds or as hh:mm:ss")
    return int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))


def parse_clock_time(text: str) -> datetime | time:
    """Parse a time of day, with or without a date. Dates must be year-month-day."""
    dated = DATED.fullmatch(text)
    match = CLOCK.fullmatch(dated[4] if dated else text)
    try:
        if not match:
            return datetime.fromisoformat(text if dated else "")
        hour, minute, second = (int(part or 0) for part in match.groups()[:3])
        if match[5] and hour <= 12:
            hour = hour % 12 + 12 * (match[5].lower() == "pm")
        of_day = time(hour, minute, second, int((match[4] or "").ljust(6, "0")[:6]))
        if not dated:
            return of_day
        return datetime.combine(datetime(int(dated[1]), int(dated[2]), int(dated[3])), of_day)
    except ValueError:
        raise ValueError("is not a clock time as 14:05:30 or 2024-03-31 14:05:30") from None
