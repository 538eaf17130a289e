"""Find columns by their names in a table's header."""

import re
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

from .cells import TIME_UNIT_WORDS

DRIVER_COLUMNS = tuple(
    f"{name}{ending}"
    for name in ("driver", "participant", "subject", "person")
    for ending in ("_id", "", "id", "_name", "_code", "_number", "_no", "_nr")
)
RECORDING_COLUMNS = tuple(
    f"{name}{ending}"
    for name in ("recording", "review", "drive", "video", "file")
    for ending in ("", "_name", "name", "_file", "_id")
)
FRAME_COLUMNS = (
    *("frame", "frame_number", "frame_no", "frame_nr", "frame_index", "frame_id"),
    *("framenumber", "frame_idx", "frame_num"),
)
TIME_NAMES = (
    *("time", "timestamp", "time_stamp", "recording_timestamp", "t", "elapsed", "elapsed_time"),
    *("timecode", "datetime", "date_time", "clock", "clock_time", "time_of_day", "utc", "epoch"),
    *("zeit", "uhrzeit", "zeitstempel", "tid", "temps", "ts", ""),
)
"""The usual names of a column of times without its unit, best first. "" is a unit alone."""
TIME_WORDS = {"time", "timestamp", "timestamps", "datetime", "clock", "utc"}
NOT_TIME_WORDS = {"reaction", "response", "headway", "collision", "gap", "delta", "zone", "frame"}
JOINED_UNIT = re.compile(r"(time|timestamp)(ms|us|ns|sec)")


def normalise_header(cells: list[str]) -> list[str]:
    """Return a row's cells as column names: lower case, stripped, with no empty tail."""
    names = [tidy_name(cell).lower() for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def tidy_name(cell: str) -> str:
    """Return a column's name in its own case, without stray spaces or a comment sign before it."""
    name = unicodedata.normalize("NFKC", cell).lstrip("\N{BYTE ORDER MARK}")
    return " ".join(name.removeprefix("# ").split())


@lru_cache(maxsize=4096)
def normalise_name(name: str) -> str:
    """Return a name as lower-case words joined by "_": "Time (s)" becomes "time_s"."""
    return "_".join(re.findall(r"[^\W_]+", unicodedata.normalize("NFKC", name).lower()))


def split_words(name: str) -> list[str]:
    """Return the lower-case words of a name as typed: "LeftEyelid_Q" gives left, eyelid and q."""
    return normalise_name(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)).split("_")


def find_column(header: list[str], names: Sequence[str]) -> str:
    """Return the header's column for the first of `names` (normalised) that it has, or ""."""
    return next(
        (column for name in names for column in header if normalise_name(column) == name), ""
    )


def has_columns(header: list[str], *names: str) -> bool:
    """Return whether the header has a column for each of `names` (normalised)."""
    return all(find_column(header, [name]) for name in names)


def split_time_unit(column: str) -> tuple[str, str]:
    """Split a column's name into the rest, normalised, and a key of `TIME_UNITS_S` or ""."""
    words = JOINED_UNIT.sub(r"\1_\2", normalise_name(column)).split("_")
    if words[-2:] == ["100", "ns"]:
        words[-2:] = ["100ns"]
    if words[-1] not in TIME_UNIT_WORDS:
        return "_".join(words), ""
    return "_".join(words[:-1]).removesuffix("_in"), TIME_UNIT_WORDS[words[-1]]


def find_time_column(header: list[str]) -> str:
    """Return the column that most likely holds each row's time, or ""."""
    ranked = []
    for position, column in enumerate(header):
        name, unit = split_time_unit(column)
        words = set(name.split("_"))
        # A lone "s", "h" or "min" is more often a distance, a height or a minimum.
        if name in TIME_NAMES and (name or len(column) > 3 or unit == "ms"):
            ranked.append((TIME_NAMES.index(name) - 0.5 * bool(unit), position, column))
        elif name == "frame_time" or (words & TIME_WORDS and not words & NOT_TIME_WORDS):
            ranked.append((len(TIME_NAMES), position, column))
    return min(ranked)[2] if ranked else ""
