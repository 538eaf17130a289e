"""Read a log of warnings: moments, intervals, or a state that goes on and off."""

import math
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...utils import LidwatchError, fold_text, make_printable, readable_file_size
from ...utils.tables import InputRow, InputTable, TimeReader, find_column, normalise_name
from ..alignment import FileClock
from ..records import ReadOptions
from .table_rows import RowOwners, TargetDrive, open_table, read_times

ABOUT_WARNINGS = re.compile(r"warn|alert|alarm", re.IGNORECASE)
TYPE_COLUMNS = [
    *("warning_type", "alert_type", "alarm_type", "event_type", "type", "kind"),
    *("warning", "alert", "alarm", "event", "name", "label", "category", "level", "message"),
]
END_COLUMNS = [
    f"{name}{unit}"
    for name in ("end", "end_time", "stop", "stop_time", "to", "until")
    for unit in ("", "_s", "_ms", "_utc")
]
DURATION_COLUMNS = ["duration", "duration_s", "duration_ms", "length_s"]
STATE_COLUMNS = ["state", "status", "active", "on"]
ON = {"1", "1.0", "on", "true", "yes", "start", "active"}
OFF = {"0", "0.0", "off", "false", "no", "none", "stop", "end", "inactive", "cleared"}
MAX_TYPE_LENGTH, BLANK_FILE_BYTES = 80, 16

WarningRow = tuple[float, float, str]


class WarningLog(NamedTuple):
    rows: list[WarningRow]
    clock: FileClock | None = None
    span_s: tuple[float, float] | None = None
    """The time that the log is known to cover, or None if it has no row for the drive."""
    remarks: tuple[str, ...] = ()


def is_blank(path: Path) -> bool:
    """Return whether a file holds nothing but white space and a byte order mark."""
    small = readable_file_size(path) <= BLANK_FILE_BYTES
    return small and not path.read_bytes().strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe")


def find_type_column(table: InputTable, time_column: str) -> str:
    """Return the column that names each warning, or ""."""
    header = [each for each in table.header if each != time_column]
    named = (each for each in header if ABOUT_WARNINGS.search(each) and not _is_id(each))
    return find_column(header, TYPE_COLUMNS) or next(named, "")


def read_warning_log(path: Path, options: ReadOptions, drive: TargetDrive) -> WarningLog:
    """Read a log. One with no rows, or no header either, has no warnings."""
    if is_blank(path):
        return WarningLog([])
    table, column = open_table(path, options)
    if not table.sample:
        return WarningLog([])
    starts, clock, first_s = read_times(table, column, options, drive)
    rows = list(table)
    start_s = np.array([_read_start(starts, row, column) for row in rows])
    owners = RowOwners(table, rows, drive, clock, first_s)
    texts = {each: [row.text(each) for row in rows] for each in owners.columns}
    chosen = np.flatnonzero(owners.select(start_s, texts))
    if absence := owners.describe_absence():
        if not owners.lists_several:
            raise LidwatchError(f"{path}: {absence}")
        return WarningLog([], remarks=(f"The drive has no warnings: {absence}.",))

    end_s = _read_ends(table, rows, starts, start_s, options, drive)
    type_column = _choose_type_column(table, column, options)
    order = chosen[np.argsort(start_s[chosen], kind="stable")]
    warnings = _list_warnings(
        table, type_column, [(rows[each], start_s[each], end_s[each]) for each in order]
    )
    return WarningLog(warnings, clock, (start_s[chosen].min(), end_s[chosen].max()))


def _is_id(column: str) -> bool:
    return normalise_name(column).endswith("_id")


def _choose_type_column(table: InputTable, time_column: str, options: ReadOptions) -> str:
    if not options.columns:
        return find_type_column(table, time_column)
    if (column := fold_text(options.columns[0])) not in table.header:
        raise LidwatchError(f"{table.path}: has no column named {options.columns[0]}")
    return column


def _read_start(starts: TimeReader, row: InputRow, column: str) -> float:
    if math.isnan(start_s := starts.read_row(row)):
        raise row.error(f"{row.table.name_of(column)} is empty")
    return start_s


def _read_ends(
    table: InputTable,
    rows: list[InputRow],
    starts: TimeReader,
    start_s: np.ndarray,
    options: ReadOptions,
    drive: TargetDrive,
) -> np.ndarray:
    """Return each row's end, which is its start if it gives neither an end nor a duration."""
    end_column = find_column(table.header, END_COLUMNS)
    column = end_column or find_column(table.header, DURATION_COLUMNS)
    if not column or all(row.is_missing(column) for row in rows):
        return start_s
    if end_column:
        ends = TimeReader(table, column, options.time_unit, drive.placement.clock_range)
        if (starts.zero is None) != (ends.zero is None):
            raise LidwatchError(f"{table.path}: its starts and ends are not both clock times")
        base_s = (ends.zero - starts.zero).total_seconds() if ends.zero and starts.zero else 0
    else:
        ends, base_s = TimeReader(table, column), start_s
    end_s = np.array([ends.read_row(row) for row in rows]) + base_s
    for position in np.flatnonzero(end_s < start_s - 1e-6)[:1]:
        raise rows[position].error("the warning ends before it starts")
    return np.fmax(end_s, start_s)


def _list_warnings(
    table: InputTable, type_column: str, rows: list[tuple[InputRow, float, float]]
) -> list[WarningRow]:
    """Make a warning of each row or, if some say that none is on, of each spell of them."""
    types = [make_printable(row.text(type_column))[:MAX_TYPE_LENGTH] for row, _, _ in rows]
    state_column = find_column(table.header, STATE_COLUMNS)
    states = [row.text(state_column).lower() for row, _, _ in rows]
    per_type = set(states) <= ON | OFF and not OFF.isdisjoint(states)
    if not per_type:
        # An empty cell under "warning" means none, but one under "type" only lacks a type.
        is_flag = ABOUT_WARNINGS.search(type_column) and "type" not in type_column
        off = OFF | {""} if is_flag else OFF - {"0", "0.0"} if "type" in type_column else OFF
        states = ["off" if each.lower() in off else "on" for each in types]
        if "off" not in states:
            return [(a, b, text) for (_, a, b), text in zip(rows, types, strict=True)]

    warnings: list[WarningRow] = []
    sounding: dict[str, int] = {}
    for (_, start_s, end_s), text, state in zip(rows, types, states, strict=True):
        for other in list(sounding):
            if (other == text) == per_type and (state in OFF or not per_type):
                position = sounding.pop(other)
                warnings[position] = warnings[position][0], start_s, warnings[position][2]
        if state in ON:
            if text not in sounding:
                sounding[text] = len(warnings)
                name = table.name_of(type_column) if text.lower() in ON else text
                warnings.append((start_s, end_s, name))
            position = sounding[text]
            warnings[position] = warnings[position][0], end_s, warnings[position][2]
    return warnings
