"""Parse the text of a cell as a number or a length of time.

A failure raises `ValueError` with a phrase, such as "is not a number", that follows the cell's text
in the message.
"""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from .dates import parse_clock_time as parse_clock_time

NUMBER = re.compile(r"[-+]?(\d++[.,]?\d*+|[.,]\d+)([eE][-+]?\d+)?", re.ASCII)
MAYBE_THOUSANDS = re.compile(r"[-+]?[1-9]\d{0,2}([.,])\d{3}")
HUNDREDS = re.compile(r"[-+]?[1-9]\d{1,2}")
THOUSANDS = {
    ".": re.compile(r"[-+]?[1-9]\d{0,2}([,'\u2019\s]\d{3})+(\.\d*)?"),
    ",": re.compile(r"[-+]?[1-9]\d{0,2}([.'\u2019\s]\d{3})+(,\d*)?"),
}
"""Numbers with thousands separators, for each decimal mark."""
TIMECODE = re.compile(r"(?:(\d{1,4}):(?=[0-5]?\d:))?(\d{1,4}):([0-5]\d(?:[.,]\d+)?)")
DAYS_AND_TIME = re.compile(r"(\d{1,3}) days?,? (\d\d?:\d\d:[\d.,]+)")
"""A length of time as pandas writes it: 0 days 00:00:01.5."""
MISSING = {
    *("", "-", "--", ".", "\N{EN DASH}", "\N{EM DASH}"),
    *("nan", "-nan", "-nan(ind)", "na", "n/a", "null", "none"),
    *("#n/a", "#div/0!", "#value!", "#num!", "#nv", "#saknas!"),
}
TRUE_WORDS = "true", "1", "yes", "y", "sant", "wahr", "vrai", "verdadero", "vero", "waar"
FALSE_WORDS = "false", "0", "no", "n", "falskt", "falsch", "faux", "falso", "onwaar"
"""A spreadsheet saves a boolean in its own language."""
SUMMARY_LABEL = re.compile(
    r"((.+ )?(sub)?totals?( \(.+\))?|sum|mean|average|avg|median|overall)[:. ]*", re.IGNORECASE
)
"""Leaves out SD, which may mean sleep deprivation, and Max and Min, which may be people."""
NON_FINITE = re.compile(r"[-+]?(inf|infinity|\N{INFINITY})", re.IGNORECASE)
MAX_MAGNITUDE = 1e30
"""Small enough that sums and squares stay finite."""

TIME_UNITS_S = {
    "s": 1.0,
    "ms": 1e-3,
    "us": 1e-6,
    "ns": 1e-9,
    "ticks": 1e-7,
    "min": 60.0,
    "h": 3600.0,
    "days": 86_400.0,
}
TIME_UNIT_WORDS = {
    word: unit
    for unit, words in {
        "s": "s sec secs second seconds sek",
        "ms": "ms msec msecs millis millisec millisecond milliseconds",
        "us": "us \u03bcs usec \u03bcsec micros microsecond microseconds",
        "ns": "ns nsec nanos nanosecond nanoseconds",
        "ticks": "ticks 100ns",
        "min": "min mins minute minutes",
        "h": "h hr hrs hours",
        "days": "days",
    }.items()
    for word in words.split()
}
OTHER_UNITS = "mm", "cm", "m", "km", "px", "%", "°", "deg", "rad", "hz", "km/h", "mph", "m/s"
UNIT_WORDS = {*TIME_UNIT_WORDS, *OTHER_UNITS}
WITH_UNIT = re.compile(r"(.*[\d.,])\s*([^\d\s.,]+)")


class SheetNumber(str):
    """The text of a number that a workbook stores as a number, so its point is a decimal point."""


class NumberFormat(NamedTuple):
    """How a column writes its numbers."""

    mark: str = "."
    """The decimal mark, or "" if nothing tells what 1.200 or 1,200 means."""
    has_thousands: bool = False
    """Whether the other mark is known to separate thousands."""
    unit: str = ""
    """The unit that follows the numbers in their cells, as in "12 ms"."""


def find_decimal_mark(cells: Iterable[str]) -> str:
    """Return the decimal mark of the first number that reads only one way, or ""."""
    for cell in cells:
        if ("." not in cell and "," not in cell) or isinstance(cell, SheetNumber):
            continue
        text = split_unit(cell.strip())[0]
        if MAYBE_THOUSANDS.fullmatch(text):
            continue
        if NUMBER.fullmatch(text):
            return "." if "." in text else ","
        for mark, pattern in THOUSANDS.items():
            if mark in text and pattern.fullmatch(text):
                return mark
    return ""


def detect_number_format(cells: list[str], table_mark: str, usual_mark: str) -> NumberFormat:
    """Tell how a column writes its numbers, from a sample of its cells.

    `table_mark` is the decimal mark that other columns show, if any. `usual_mark` is the one that
    goes with the table's delimiter.
    """
    filled = [text for cell in cells if (text := cell.strip()).lower() not in MISSING]
    unit = split_unit(filled[0])[1] if filled else ""
    texts = [split_unit(text)[0] for text in filled] if unit else filled
    own_mark = find_decimal_mark(cells)
    for mark in own_mark or ".,":
        other = "," if mark == "." else "."
        # Only thousands give 1,234.5 or 1,234,567.
        grouped = (text for text in texts if other in text and not NUMBER.fullmatch(text))
        if any(map(THOUSANDS[mark].fullmatch, grouped)):
            return NumberFormat(mark, True, unit)
    doubtful = [match for text in texts if (match := MAYBE_THOUSANDS.fullmatch(text))]
    whole = own_mark or any(map(HUNDREDS.fullmatch, texts))
    if not (doubtful and whole):
        return NumberFormat(own_mark or table_mark or usual_mark, False, unit)
    if own_mark:
        return NumberFormat(own_mark, False, unit)
    # Decimals would be written 600 and 1.2, or 600.000 and 1.200, but hardly 600 and 1.200.
    if table_mark:
        return NumberFormat(table_mark, doubtful[0][1] != table_mark, unit)
    padded = any(match[0].endswith("0") for match in doubtful)
    return NumberFormat("" if padded else usual_mark, False, unit)


def split_unit(text: str) -> tuple[str, str]:
    """Split "12 ms" into its number and its unit. The unit is "" if there is none."""
    if text[-1:].isdigit() or not (match := WITH_UNIT.fullmatch(text)):
        return text, ""
    unit = unicodedata.normalize("NFKC", match[2]).lower()
    return (match[1], unit) if unit in UNIT_WORDS else (text, "")


def parse_number(text: str, written: NumberFormat, max_magnitude: float = MAX_MAGNITUDE) -> float:
    """Parse a number. The other decimal mark is accepted where it cannot separate thousands."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text).replace("\N{MINUS SIGN}", "-")
    if written.unit and (parts := split_unit(text))[1] == written.unit:
        text = parts[0]
    doubtful = MAYBE_THOUSANDS.fullmatch(text)
    is_thousands = doubtful and doubtful[1] != written.mark
    if is_thousands and not written.has_thousands:
        raise ValueError("could be a decimal or thousands; save it without a thousands separator")
    if is_thousands or not NUMBER.fullmatch(text):
        mark = written.mark or "."
        if not THOUSANDS[mark].fullmatch(text):
            raise ValueError("is not a number")
        text = re.sub(rf"[^-\d{mark}]", "", text)
    if abs(value := float(text.replace(",", "."))) > max_magnitude:
        raise ValueError("is too large")
    return value


def parse_integer(text: str, written: NumberFormat) -> int:
    value = parse_number(text, written)
    if not value.is_integer():
        raise ValueError("is not a whole number")
    return int(value)


def parse_seconds(text: str, written: NumberFormat, unit: str = "s") -> float:
    """Parse a timecode such as 1:02:03.4 or 02:03.4, or a number in its own unit or in `unit`."""
    if ":" not in text:
        own_unit = split_unit(text)[1]
        if own_unit and own_unit not in TIME_UNIT_WORDS:
            raise ValueError("is not a time")
        number = parse_number(text, written._replace(unit=own_unit))
        return number * TIME_UNITS_S[TIME_UNIT_WORDS.get(own_unit, unit)]
    if match := DAYS_AND_TIME.fullmatch(text):
        return int(match[1]) * TIME_UNITS_S["days"] + parse_seconds(match[2], written)
    if not (match := TIMECODE.fullmatch(text)):
        raise ValueError("is not a time in seconds or as hh:mm:ss")
    return int(match[1] or 0) * 3600 + int(match[2]) * 60 + float(match[3].replace(",", "."))
