"""Read a log of warnings: moments, intervals, or a state that goes on and off."""

import re
from pathlib import Path
from typing import NamedTuple

import numpy as np

from ...signals import Seconds
from ...utils import (
    Job,
    LidwatchError,
    Progress,
    fold_text,
    make_printable,
    readable_file_size,
    sanitise_message,
)
from ...utils.tables import (
    MAX_ROWS,
    Block,
    InputTable,
    TimeReader,
    find_column,
    normalise_name,
    read_blocks,
)
from ..alignment import FileClock
from ..records import ReadOptions
from .table_rows import RowOwners, TargetDrive, open_table, read_times, require_seconds

ABOUT_WARNINGS = re.compile(r"warn|alert|alarm", re.IGNORECASE)
TYPE_COLUMNS = [
    *("warning_type", "alert_type", "alarm_type", "event_type", "type", "typ", "kind"),
    *("warning", "alert", "alarm", "event", "name", "label", "category", "level", "message"),
]
END_COLUMNS = [
    f"{name}{unit}"
    for name in ("end", "end_time", "stop", "stop_time", "to", "until", "ende")
    for unit in ("", "_s", "_ms", "_utc")
]
DURATION_COLUMNS = ["duration", "duration_s", "duration_ms", "length_s"]
STATE_COLUMNS = ["state", "status", "active", "on"]
CHANGE_COLUMNS = ["event", "action", "transition", "edge", "phase"]
"""These hold the state only if they say nothing but on and off."""
ON = {
    *("1", "1.0", "on", "true", "yes", "active"),
    *("start", "started", "begin", "raised", "activated", "triggered"),
}
OFF = {
    *("0", "0.0", "off", "false", "no", "none", "inactive"),
    *("stop", "stopped", "end", "ended", "cleared", "deactivated"),
    *("normal", "ok", "attentive", "awake", "idle", "no warning", "no_warning", "no alert"),
}
MIN_SAMPLED_ROWS, STEADY_SHARE, MAX_SAMPLED_STEP_S = 10, 0.8, 5.0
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


def find_type_column(table: InputTable, *taken: str) -> str:
    """Return the column that names each warning, or ""."""
    header = [each for each in table.header if each not in taken]
    named = (each for each in header if ABOUT_WARNINGS.search(each) and not _is_id(each))
    return find_column(header, TYPE_COLUMNS) or next(named, "")


def is_steady(time_s: Seconds) -> bool:
    """Return whether rows come at a steady rate, as samples do and warnings do not."""
    steps = np.diff(time_s)
    if len(steps) < MIN_SAMPLED_ROWS:
        return False
    return np.isclose(steps, np.median(steps), rtol=0.5).mean() >= STEADY_SHARE


def read_warning_log(path: Path, options: ReadOptions, drive: TargetDrive) -> Job[WarningLog]:
    """Read a log. One with no rows, or no header either, has no warnings."""
    if is_blank(path):
        return WarningLog([])
    table, column = open_table(path, options)
    if not table.sample:
        return WarningLog([])
    table.check_size(MAX_ROWS)
    starts, clock, first_s = read_times(table, column, options, drive)
    require_seconds(table, starts)
    owners = RowOwners(table, table.sample, drive, clock, first_s)
    ends = _Ends(table, starts, options, drive)
    # A row that has its own end is a whole warning, whatever has since become of it.
    state_column = "" if ends.numbers or ends.texts else _find_state_column(table)
    used = {*starts.numbers, *starts.texts, *ends.numbers, *ends.texts, *owners.columns}
    type_column = _choose_type_column(table, used, state_column, options)
    texts = [
        *starts.texts,
        *ends.texts,
        *owners.columns,
        *filter(None, (type_column, state_column)),
    ]
    labels: dict[tuple[str, str], int] = {}
    parts, remarks = [], []
    for block in read_blocks(table, [*starts.numbers, *ends.numbers], texts, notices=remarks):
        start_s = starts.read(block)
        for line in block.lines[np.isnan(start_s)][:1]:
            raise table.error(line, f"{table.name_of(column)} is empty")
        pairs = zip(
            *(block.texts.get(each, [""] * len(start_s)) for each in (type_column, state_column)),
            strict=True,
        )
        codes = [labels.setdefault(pair, len(labels)) for pair in pairs]
        rows = np.column_stack([start_s, ends.read(block, start_s), codes])
        parts.append(rows[owners.select(start_s, block.texts)])
        yield Progress(f"Reading {path.name}", round(100 * block.fraction_read), 100)
    if absence := owners.describe_absence():
        if not owners.lists_several:
            raise LidwatchError(f"{path}: {absence}")
        return WarningLog([], remarks=(f"The drive has no warnings: {absence}.",))

    rows = np.concatenate([np.empty((0, 3)), *parts])
    if not len(rows):
        return WarningLog([], remarks=tuple(remarks))
    rows = rows[np.argsort(rows[:, 0], kind="stable")]
    is_sampled = _is_sampled(rows[:, 0], drive.placement.duration_s)
    warnings = _list_warnings(table, type_column, rows, list(labels), is_sampled)
    return WarningLog(warnings, clock, (rows[0, 0], rows[:, 1].max()), tuple(remarks))


def _is_id(column: str) -> bool:
    return normalise_name(column).endswith("_id")


def _is_sampled(time_s: Seconds, duration_s: float) -> bool:
    """Return whether rows run on steadily for much of a drive, which no repeated warning does."""
    moments = np.unique(time_s)
    is_long = np.ptp(moments) >= duration_s / 2
    return bool(is_long and is_steady(moments) and np.median(np.diff(moments)) < MAX_SAMPLED_STEP_S)


def _find_state_column(table: InputTable) -> str:
    """Return the column that says whether each row turns a warning on or off, or ""."""
    for name in *STATE_COLUMNS, *CHANGE_COLUMNS:
        if column := find_column(table.header, [name]):
            words = {each.lower() for each in table.sample_column(column)}
            if words <= ON | OFF and (name in STATE_COLUMNS or (words & ON and words & OFF)):
                return column
    return ""


def _choose_type_column(
    table: InputTable, used: set[str], state_column: str, options: ReadOptions
) -> str:
    if not options.columns:
        others = [each for each in table.header if each and each not in {*used, state_column}]
        is_alone = len(others) == 1 and not table.is_numeric(others[0])
        return find_type_column(table, *used, state_column) or (others[0] if is_alone else "")
    if (column := fold_text(options.columns[0])) not in table.header:
        raise LidwatchError(f"{table.path}: has no column named {options.columns[0]}")
    return column


class _Ends:
    """Reads each row's end, which is its start if it gives neither an end nor a duration."""

    def __init__(
        self, table: InputTable, starts: TimeReader, options: ReadOptions, drive: TargetDrive
    ) -> None:
        self._table, self._reader, self._base_s = table, None, 0.0
        self._end_column = find_column(table.header, END_COLUMNS)
        column = self._end_column or find_column(table.header, DURATION_COLUMNS)
        if column and not self._end_column:
            self._reader = TimeReader(table, column)
        elif column and table.sample_column(column):
            ends = TimeReader(table, column, options.time_unit, drive.placement.clock_range)
            if (starts.zero is None) != (ends.zero is None):
                raise LidwatchError(f"{table.path}: its starts and ends are not both clock times")
            if ends.zero and starts.zero:
                self._base_s = (ends.zero - starts.zero).total_seconds()
            self._reader = ends
        self.numbers = self._reader.numbers if self._reader else []
        self.texts = self._reader.texts if self._reader else []

    def read(self, block: Block, start_s: Seconds) -> Seconds:
        if not self._reader:
            return start_s
        end_s = self._reader.read(block) + (self._base_s if self._end_column else start_s)
        for line in block.lines[end_s < start_s - 1e-6][:1]:
            raise self._table.error(line, "the warning ends before it starts")
        return np.fmax(end_s, start_s)


def _no_off_state_error(table: InputTable, type_column: str, values: set[str]) -> LidwatchError:
    found = sanitise_message(", ".join(sorted(values)[:5]))
    cause = f", and no value of {table.name_of(type_column)} ({found})" if type_column else ""
    return LidwatchError(
        f"{table.path}: has a row for every sample, not for every warning{cause or ', and no row'}"
        " says that none is on; name a column that is 0, off or empty then with --column"
    )


def _list_warnings(
    table: InputTable,
    type_column: str,
    rows: np.ndarray,
    labels: list[tuple[str, str]],
    is_sampled: bool,
) -> list[WarningRow]:
    """Make a warning of each row or, if some say that none is on, of each spell of them.

    A row is a start, an end, and the position in `labels` of its type and state.
    """
    codes = rows[:, 2].astype(int)
    used = np.unique(codes).tolist()
    types = {code: make_printable(labels[code][0].strip())[:MAX_TYPE_LENGTH] for code in used}
    states = {code: labels[code][1].strip().lower() for code in used}
    per_type = set(states.values()) <= ON | OFF and not OFF.isdisjoint(states.values())
    if not per_type:
        # An empty cell under "warning" means none, but one under "type" only lacks a type.
        is_flag = ABOUT_WARNINGS.search(type_column) and "type" not in type_column
        is_flag = is_flag or (is_sampled and type_column)
        off = OFF | {""} if is_flag else OFF - {"0", "0.0"} if "type" in type_column else OFF
        states = {code: "off" if text.lower() in off else "on" for code, text in types.items()}
        if "off" not in states.values():
            if is_sampled:
                raise _no_off_state_error(table, type_column, set(types.values()))
            return [(start_s, end_s, types[int(code)]) for start_s, end_s, code in rows.tolist()]

    # In a sampled flag, only the first and last row of each run matter.
    changes = np.diff(codes, prepend=-1, append=-1) != 0
    warnings: list[WarningRow] = []
    sounding: dict[str, int] = {}
    for start_s, end_s, code in rows[changes[:-1] | changes[1:]].tolist():
        text, state = types[int(code)], states[int(code)]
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
