"""Read logs of ORS and KSS ratings.

A log has a column for each scale, or a scale and a value in each row.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from ...sleepiness import RatingScale
from ...utils import LidwatchError, format_count
from ...utils.tables import InputRow, InputTable
from .contents import FileContents, ImportedRating, WrittenTime
from .headers import describe_rows, find_column, has_columns, normalise_name, read_user_text
from .options import format_names

MINUTE_COLUMNS = "time_min", "minutes", "minute", "min"
FRAME_COLUMNS = "start_frame", "end_frame", "frame"
ELAPSED_COLUMNS = "start_s", "end_s", "time_s", "time_sec", "seconds", "t_s", "timecode", "elapsed"
CLOCK_COLUMNS = "clock", "clock_time", "time_of_day", "datetime", "date_time"
START_COLUMNS = "start_frame", "start_s", "start", "start_time", "from"
END_COLUMNS = "end_frame", "end_s", "end", "end_time", "stop", "to"
RATED_AT_COLUMNS = (
    *ELAPSED_COLUMNS[2:],
    *MINUTE_COLUMNS,
    *CLOCK_COLUMNS,
    "time",
    "timestamp",
    "frame",
)
VALUE_COLUMNS = "value", "rating", "score"
NOTE_COLUMNS = "note", "notes", "comment", "comments", "remark", "remarks"
CLOCK_AS_NUMBER = re.compile(r"([01]?\d|2[0-3])(?:[.,]([0-5]\d?)|([0-5]\d))", re.ASCII)
"""A clock time such as 23.59 or 2359, or the 23.5 that a spreadsheet makes of 23.50."""


def is_rating_log(header: list[str]) -> bool:
    """Return whether a header has columns for ratings and for their time."""
    # In our tables of frames and windows, "ors" is the estimate, not a rating.
    if has_columns(header, "ors_usable") or has_columns(header, "usable_s"):
        return False
    by_row = has_columns(header, "scale") and find_column(header, VALUE_COLUMNS)
    return bool(
        (by_row or _find_scale_columns(header))
        and find_column(header, (*START_COLUMNS, *END_COLUMNS, *RATED_AT_COLUMNS))
    )


def read_rating_log(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Add a log's ratings and their notes to `contents`, yielding each row."""
    header = table.header
    start = find_column(header, START_COLUMNS)
    end = find_column(header, END_COLUMNS)
    if not (start or end):
        end = find_column(header, RATED_AT_COLUMNS)
    by_scale, value = _find_scale_columns(header), find_column(header, VALUE_COLUMNS)
    note, unrated = find_column(header, NOTE_COLUMNS), []
    for row in table:
        text = read_user_text(row, note) if note and not row.is_missing(note) else ""
        for scale, column in (by_scale or {_read_scale(row): value}).items():
            if not row.is_missing(column):
                start_time, end_time = (
                    _read_time(row, side) if side else None for side in (start, end)
                )
                where = describe_rows(table, row.line)
                contents.ratings.append(
                    ImportedRating(where, scale, row.integer(column), start_time, end_time, text)
                )
                text = ""
        if text:
            unrated.append(describe_rows(table, row.line))
        yield row
    if unrated:
        rows = f"{format_count(len(unrated), 'row')} (first: {unrated[0]})"
        contents.ignored.append(f"In {rows}, there is no rating, so the note is skipped.")
    used = {"", note, *(by_scale.values() or ("scale", value))}
    timing = {*START_COLUMNS, *END_COLUMNS, *RATED_AT_COLUMNS}
    others = [name for name in header if name not in used and normalise_name(name) not in timing]
    if others:
        contents.ignored.append(f"Columns that are not imported: {format_names(others)}.")


def _find_scale_columns(header: list[str]) -> dict[RatingScale, str]:
    endings = "", "_rating", "_score", "_value", "_0_4", "_1_9", "_1_10"
    columns = {
        scale: find_column(header, [f"{scale.lower()}{end}" for end in endings])
        for scale in RatingScale
    }
    return {scale: column for scale, column in columns.items() if column}


def _read_scale(row: InputRow) -> RatingScale:
    try:
        return RatingScale(row.text("scale").upper())
    except ValueError:
        raise row.error(f"scale {row.text('scale')!r} is not ORS or KSS") from None


def _read_time(row: InputRow, column: str) -> WrittenTime | int:
    """Read a cell as a frame number, or as a time with every meaning that it could have."""
    name, written = normalise_name(column), WrittenTime(row.text(column))
    if name in FRAME_COLUMNS:
        return row.integer(column)
    if name in MINUTE_COLUMNS:
        return written._replace(elapsed_s=60 * row.number(column))
    if name in ELAPSED_COLUMNS:
        return written._replace(elapsed_s=row.seconds(column))
    if parts := CLOCK_AS_NUMBER.fullmatch(written.text):
        minute = int((parts[2] or parts[3]).ljust(2, "0"))
        written = written._replace(time_of_day_s=3600 * int(parts[1]) + 60 * minute)
        if name in CLOCK_COLUMNS:
            return written
    if name not in CLOCK_COLUMNS and ":" not in written.text:
        return written._replace(elapsed_s=row.seconds(column), unitless=True)
    if name not in CLOCK_COLUMNS:
        with suppress(LidwatchError):
            written = written._replace(elapsed_s=row.seconds(column))
    try:
        clock = row.clock(column)
    except LidwatchError:
        if written.elapsed_s is None:
            raise
        return written
    if isinstance(clock, datetime):
        return written._replace(date_time=clock)
    time_of_day_s = 3600 * clock.hour + 60 * clock.minute + clock.second + clock.microsecond / 1e6
    return written._replace(time_of_day_s=time_of_day_s)
