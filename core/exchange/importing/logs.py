"""Logs of ORS and KSS ratings: a column for each scale, or a scale and a value in each row."""

import re
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime

from ...errors import LidwatchError
from ...review.ratings import Scale
from ...tables.reader import Row, Table
from ...wording import counted
from .choices import listed
from .columns import has, named, place, plain, typed
from .contents import Contents, Moment, RatingRow

MINUTES = "time_min", "minutes", "minute", "min"
FRAMES = "start_frame", "end_frame", "frame"
ELAPSED = "start_s", "end_s", "time_s", "time_sec", "seconds", "t_s", "timecode", "elapsed"
CLOCK = "clock", "clock_time", "time_of_day", "datetime", "date_time"
STARTS = "start_frame", "start_s", "start", "start_time", "from"
ENDS = "end_frame", "end_s", "end", "end_time", "stop", "to"
GIVEN_AT = *ELAPSED[2:], *MINUTES, *CLOCK, "time", "timestamp", "frame"
VALUE = "value", "rating", "score"
NOTE = "note", "notes", "comment", "comments", "remark", "remarks"
CLOCK_AS_NUMBER = re.compile(r"([01]?\d|2[0-3])(?:[.,]([0-5]\d?)|([0-5]\d))", re.ASCII)
"""23.59 or 2359, and the 23.5 that a spreadsheet makes of 23.50."""


def is_log(header: list[str]) -> bool:
    # In our tables of frames and windows, "ors" is the estimate and nobody's rating.
    if has(header, "ors_usable") or has(header, "usable_s"):
        return False
    by_row = has(header, "scale") and named(header, VALUE)
    return bool((by_row or _scale_columns(header)) and named(header, (*STARTS, *ENDS, *GIVEN_AT)))


def read_log(table: Table, contents: Contents) -> Iterator[Row]:
    header = table.header
    start = named(header, STARTS)
    end = named(header, ENDS) or ("" if start else named(header, GIVEN_AT))
    by_scale, value = _scale_columns(header), named(header, VALUE)
    note, unrated = named(header, NOTE), []
    for row in table:
        text = typed(row, note) if note and not row.missing(note) else ""
        for scale, column in (by_scale or {_scale(row): value}).items():
            if not row.missing(column):
                since, until = (_moment(row, side) if side else None for side in (start, end))
                where = place(table, row.line)
                contents.ratings.append(
                    RatingRow(where, scale, row.whole(column), since, until, text)
                )
                text = ""
        if text:
            unrated.append(place(table, row.line))
        yield row
    if unrated:
        rows = f"{counted(len(unrated), 'row')} (first: {unrated[0]})"
        contents.ignored.append(f"In {rows}, there is no rating, so the note is not taken.")
    used = {"", note, *(by_scale.values() or ("scale", value))}
    timing = {*STARTS, *ENDS, *GIVEN_AT}
    if others := [name for name in header if name not in used and plain(name) not in timing]:
        contents.ignored.append(f"Columns that are not imported: {listed(others)}.")


def _scale_columns(header: list[str]) -> dict[Scale, str]:
    endings = "", "_rating", "_score", "_value", "_0_4", "_1_9", "_1_10"
    found = {scale: named(header, [f"{scale.lower()}{end}" for end in endings]) for scale in Scale}
    return {scale: column for scale, column in found.items() if column}


def _scale(row: Row) -> Scale:
    try:
        return Scale(row.text("scale").upper())
    except ValueError:
        raise row.error(f"scale {row.text('scale')!r} is not ORS or KSS") from None


def _moment(row: Row, column: str) -> Moment | int:
    name, moment = plain(column), Moment(row.text(column))
    if name in FRAMES:
        return row.whole(column)
    if name in MINUTES:
        return moment._replace(elapsed_s=60 * row.number(column))
    if name in ELAPSED:
        return moment._replace(elapsed_s=row.seconds(column))
    if found := CLOCK_AS_NUMBER.fullmatch(moment.text):
        minute = int((found[2] or found[3]).ljust(2, "0"))
        moment = moment._replace(of_day_s=3600 * int(found[1]) + 60 * minute)
        if name in CLOCK:
            return moment
    if name not in CLOCK and ":" not in moment.text:
        return moment._replace(elapsed_s=row.seconds(column), bare=True)
    if name not in CLOCK:
        with suppress(LidwatchError):
            moment = moment._replace(elapsed_s=row.seconds(column))
    try:
        clock = row.clock(column)
    except LidwatchError:
        if moment.elapsed_s is None:
            raise
        return moment
    if isinstance(clock, datetime):
        return moment._replace(dated=clock)
    of_day_s = 3600 * clock.hour + 60 * clock.minute + clock.second + clock.microsecond / 1e6
    return moment._replace(of_day_s=of_day_s)
