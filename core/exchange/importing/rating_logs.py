"""Read logs of ORS and KSS ratings.

A log has a column for each scale, or a scale and a value in each row.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from itertools import pairwise

from ...sleepiness import RatingScale
from ...utils import LidwatchError, format_count
from ...utils.tables import (
    DRIVER_COLUMNS,
    RECORDING_COLUMNS,
    InputRow,
    InputTable,
    dates,
    describe_cell,
    find_column,
    find_date_column,
    find_stated_unit,
    find_time_column,
    has_columns,
    join_date,
    list_epoch_dates,
    looks_numeric,
    normalise_name,
    split_time_unit,
)
from .contents import FileContents, ImportedRating, RatingOwners, WrittenTime
from .options import format_names
from .rows import describe_rows, read_user_text

FRAME_COLUMNS = "start_frame", "end_frame", "frame"
ELAPSED_COLUMNS = "timecode", "elapsed"
CLOCK_COLUMNS = "clock", "clock_time", "time_of_day", "datetime", "date_time"
START_COLUMNS = "start_frame", "start_s", "start", "start_time", "from"
END_COLUMNS = "end_frame", "end_s", "end", "end_time", "stop", "to"
RATED_AT_COLUMNS = (
    *("time_s", "time_sec", "seconds", "t_s", *ELAPSED_COLUMNS),
    *("time_min", "minutes", "minute", "min", *CLOCK_COLUMNS, "time", "timestamp", "frame"),
)
"""Best first. Each name here and above may also have a unit after it."""
LIKELY_DRIVER_COLUMNS = (
    *("id", "pid", "subj", "subj_id", "sub", "sub_id", "user", "user_id", "userid", "code"),
    *("vp", "vpn", "proband", "versuchsperson", "teilnehmer", "fahrer", "deltagare", "förare"),
)
"""These name people if their values repeat. Otherwise they may number the rows."""
SESSION_COLUMNS = tuple(
    f"{name}{ending}"
    for name in ("session", "visit", "trip", "run", "trial", "condition")
    for ending in ("", "_id", "_no", "_nr", "_number")
)
VALUE_COLUMNS = "value", "rating", "score"
NOTE_COLUMNS = "note", "notes", "comment", "comments", "remark", "remarks"
WORDED_RATING = re.compile(r"(\d\d?)(?:\W+[^\W\d]\D*)?|[^\W\d]\D*\((\d\d?)\)")
"""A rating alone or with its anchor's words, as in "7 - Sleepy" or "Sleepy (7)"."""
CLOCK_AS_NUMBER = re.compile(r"([01]?\d|2[0-3])(?:[.,]([0-5]\d?)|([0-5]\d))", re.ASCII)
"""A clock time such as 23.59 or 2359, or the 23.5 that a spreadsheet makes of 23.50."""


def is_rating_log(header: list[str]) -> bool:
    """Return whether a header has columns for ratings and for their time."""
    # In our tables of frames and windows, "ors" is the estimate, not a rating.
    if has_columns(header, "ors_usable") or has_columns(header, "usable_s"):
        return False
    by_row = has_columns(header, "scale") and find_column(header, VALUE_COLUMNS)
    return bool((by_row or _find_scale_columns(header)) and any(_find_time_columns(header)))


def parse_worded_rating(text: str) -> int | None:
    """Return the number in a `WORDED_RATING`, or None if the text is not one."""
    match = WORDED_RATING.fullmatch(text.strip())
    return int(match[1] or match[2]) if match else None


def read_rating_log(table: InputTable, contents: FileContents) -> Iterator[InputRow]:
    """Add a log's ratings and their notes to `contents`, yielding each row."""
    header = table.header
    start, end = _find_time_columns(header)
    times = [_TimeColumn(table, column) if column else None for column in (start, end)]
    owners = _find_owner_columns(table)
    contents.rating_owners += owners
    latest_owners = dict.fromkeys((each.column for each in owners), "")
    by_scale, value = _find_scale_columns(header), find_column(header, VALUE_COLUMNS)
    note, unrated = find_column(header, NOTE_COLUMNS), []
    for row in table:
        for column, _, by_place, _ in owners:
            # People name the driver in the first of their rows alone.
            latest_owners[column] = read_user_text(row, column) or latest_owners[column]
            if latest_owners[column]:
                by_place[describe_rows(table, row.line)] = latest_owners[column]
        text = read_user_text(row, note) if note and not row.is_missing(note) else ""
        for scale, column in (by_scale or {_read_scale(row): value}).items():
            if not row.is_missing(column):
                start_time, end_time = (side and side.read(row) for side in times)
                where = describe_rows(table, row.line)
                contents.ratings.append(
                    ImportedRating(
                        where, scale, _read_rating(row, column), start_time, end_time, text
                    )
                )
                text = ""
        if text:
            unrated.append(describe_rows(table, row.line))
        yield row
    if unrated:
        rows = f"{format_count(len(unrated), 'row')} (first: {unrated[0]})"
        contents.ignored.append(f"In {rows}, there is no rating, so the note is skipped.")
    used = {
        "",
        "clock_status",  # Our own exports have it.
        note,
        start,
        end,
        find_date_column(table),
        *(each.column for each in owners if not each.may_follow_on),
        *(by_scale.values() or ("scale", value)),
    }
    timing = {*START_COLUMNS, *END_COLUMNS, *RATED_AT_COLUMNS}
    others = [name for name in header if name not in used and normalise_name(name) not in timing]
    if others:
        contents.ignored.append(f"Columns that are not imported: {format_names(others)}.")


def _find_time_columns(header: list[str]) -> tuple[str, str]:
    """Return the columns of a rating's start and end. A single time is its end."""

    def find(names: tuple[str, ...]) -> str:
        with_unit = (column for column in header if split_time_unit(column)[0] in names)
        return find_column(header, names) or next(with_unit, "")

    start, end = find(START_COLUMNS), find(END_COLUMNS)
    if start or end:
        return start, end
    return "", find(RATED_AT_COLUMNS) or find_time_column(header)


def _find_owner_columns(table: InputTable) -> list[RatingOwners]:
    header = table.header
    recording, driver = (find_column(header, each) for each in (RECORDING_COLUMNS, DRIVER_COLUMNS))
    if not driver and (likely := find_column(header, LIKELY_DRIVER_COLUMNS)):
        names = table.sample_column(likely)
        driver = likely if 1 < len(set(names)) < len(table.sample) else ""
    session = find_column(header, SESSION_COLUMNS)
    columns = filter(None, (recording, driver, session))
    return [RatingOwners(column, column == driver, {}, column == session) for column in columns]


def _read_rating(row: InputRow, column: str) -> int:
    worded = parse_worded_rating(row.text(column))
    return row.integer(column) if worded is None else worded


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


def _passes_midnight(texts: list[str]) -> bool:
    hours = [int(match["hour"]) for match in map(dates.CLOCK_TIME.fullmatch, texts) if match]
    return any(earlier - later > 12 and earlier < 24 for earlier, later in pairwise(hours))


class _TimeColumn:
    """Reads a column's cells as frames, or as times with every meaning that they could have."""

    def __init__(self, table: InputTable, column: str) -> None:
        self._column, self._name = column, normalise_name(column)
        self._unit = find_stated_unit(table, column) or ("s" * (self._name in ELAPSED_COLUMNS))
        self._is_clock = self._name in CLOCK_COLUMNS
        self._date_column = find_date_column(table)
        if self._date_column and not self._unit:
            # Times that drop back as the date moves on have passed midnight.
            days, texts = table.sample_column(self._date_column), table.sample_column(column)
            self._is_clock |= len(set(days)) > 1 and _passes_midnight(texts)
        texts = [self._read_text(row) for row in table.sample if not row.is_missing(column)]
        self._day_first = dates.find_only_valid_order(texts)

    def read(self, row: InputRow) -> WrittenTime | int:
        column, written = self._column, WrittenTime(self._read_text(row))
        if self._name in FRAME_COLUMNS:
            return row.integer(column)
        if dates.has_date(written.text):
            return self._read_date(row, written)
        if looks_numeric(written.text) and (date := self._read_epoch_date(row)):
            return written._replace(date_time=date)
        if self._unit:
            return written._replace(elapsed_s=row.seconds(column, self._unit))
        if parts := CLOCK_AS_NUMBER.fullmatch(written.text):
            minute = int((parts[2] or parts[3]).ljust(2, "0"))
            written = written._replace(time_of_day_s=3600 * int(parts[1]) + 60 * minute)
            if self._is_clock:
                return written
        if not self._is_clock:
            if ":" not in written.text:
                return written._replace(elapsed_s=row.seconds(column), unitless=True)
            with suppress(LidwatchError):
                written = written._replace(elapsed_s=row.seconds(column))
        try:
            return written._replace(time_of_day_s=dates.seconds_of_day(row.clock(column)))
        except LidwatchError:
            if written.elapsed_s is None:
                raise
            return written

    def _read_text(self, row: InputRow) -> str:
        """Return a cell, after its row's date if that makes a time of day of it."""
        text = row.text(self._column)
        is_time_of_day = dates.CLOCK_TIME.fullmatch(text) and not dates.has_date(text)
        if self._date_column and self._is_clock and is_time_of_day:
            return join_date(row.text(self._date_column), text)
        return text

    def _read_date(self, row: InputRow, written: WrittenTime) -> WrittenTime:
        is_doubtful = self._day_first is None and dates.reads_two_ways(written.text)
        try:
            moment, *swapped = (
                dates.parse_date_time(written.text, order)
                for order in ((True, False) if is_doubtful else (self._day_first,))
            )
        except ValueError as error:
            raise row.error(describe_cell(self._column, written.text, error)) from None
        return written._replace(date_time=moment, swapped_date_time=next(iter(swapped), None))

    def _read_epoch_date(self, row: InputRow) -> datetime | None:
        """Return the date that a large number stands for, as Unix time or in a spreadsheet."""
        with suppress(LidwatchError):  # Reported when the cell is read as a time.
            for unit, date in list_epoch_dates(row.number(self._column)).items():
                # 45,355 is a day in a spreadsheet, but also half a day in seconds.
                if unit == self._unit or not (
                    self._unit or (unit == "days" and not self._is_clock)
                ):
                    return date
        return None
