"""Read a user's table of labels: a whole number for each drive, interval or moment."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from ...sleepiness import MAX_SCALE_END
from ...utils import LidwatchError, fold_text, make_printable
from ...utils.tables import (
    DRIVER_COLUMNS,
    RECORDING_COLUMNS,
    InputRow,
    InputTable,
    find_column,
    normalise_name,
    read_table,
)
from ..experiment.drives import TrainingDrive, format_names

NAME_COLUMNS = ("review", *RECORDING_COLUMNS)
MOMENT, START, END = ("time_s", "onset_s"), ("start_s", "start"), ("end_s", "end")
NOT_VALUES = re.compile("|".join(["(remark|note|comment)s?", "recording", *DRIVER_COLUMNS]))
"""Columns that hold no labels, even where their cells are numbers."""
TIMECODE = re.compile(r"\d+(:\d\d){1,3}([.,]\d+)?")
TIME_ADVICE = "name it time_s for moments, or start_s and end_s for intervals"


class Label(NamedTuple):
    """One row's value and its time in seconds. A moment ends as it starts; a drive has no ends."""

    start_s: float
    end_s: float
    value: int
    row: InputRow


@dataclass(frozen=True)
class LabelTable:
    """The labels of each review folder, in order of time."""

    name: str
    """The name of the column of values."""
    labels: dict[Path, list[Label]]
    has_moments: bool


def read_label_table(path: Path, drives: Sequence[TrainingDrive]) -> LabelTable:
    """Read a table with a column `review` or `recording`, one of whole numbers, and any times."""
    table = read_table(
        path,
        lambda names: len(names) > 1 and bool(find_column(names, NAME_COLUMNS)),
        expected="a column review or recording and a column of values",
    )
    name_column = find_column(table.header, NAME_COLUMNS)
    time_columns = _find_time_columns(table)
    value_column = _find_value_column(table, name_column, time_columns)
    labels: dict[Path, list[Label]] = {}
    named: dict[str, TrainingDrive | None] = {}
    unmatched_rows = []
    for row in table:
        if row.is_missing(name_column) and row.is_missing(value_column):
            continue
        if (name := row.text(name_column)) not in named:
            named[name] = _find_named_drive(row, name_column, drives)
        if (drive := named[name]) is None:
            unmatched_rows.append(row)
        elif not row.is_missing(value_column):
            labels.setdefault(drive.folder, []).append(_read_label(row, value_column, time_columns))
    # Extra rows are allowed, but together with a drive that has no row they suggest a typo.
    unlisted = [drive for drive in drives if drive not in named.values()]
    if labels and unmatched_rows and unlisted:
        raise unmatched_rows[0].error(
            f"{unmatched_rows[0].text(name_column)} is none of the drives, and no row names"
            f" {format_names(drive.name for drive in unlisted)}; correct the name, or list that"
            " drive with no value"
        )
    if not labels:
        raise LidwatchError(
            f"{path}: gives no value to any of the drives, such as {drives[0].name}"
        )
    ordered = {d.folder: _put_in_order(labels[d.folder], d) for d in drives if d.folder in labels}
    return LabelTable(make_printable(value_column), ordered, len(time_columns) == 1)


def _find_time_columns(table: InputTable) -> list[str]:
    """Return the column of moments, or those of starts and ends, or none for whole drives."""
    moment, start, end = (find_column(table.header, names) for names in (MOMENT, START, END))
    if bool(start) != bool(end) or (moment and start):
        raise table.error(
            table.header_row, "needs either time_s for moments, or start_s and end_s for intervals"
        )
    return [name for name in (moment, start, end) if name]


def _find_value_column(table: InputTable, name_column: str, time_columns: list[str]) -> str:
    others = [
        name
        for name in table.header
        if name not in ("", name_column, *time_columns)
        and not NOT_VALUES.fullmatch(normalise_name(name))
    ]
    # If times were passed over as text, each label would be learned for its whole drive.
    for name in [] if time_columns else others:
        if any(map(TIMECODE.fullmatch, table.sample_column(name))):
            raise table.error(
                table.header_row,
                f"{name} holds times; if they count from the first frame, {TIME_ADVICE},"
                " and otherwise remove it",
            )
    # Free text is passed over, unless there is nothing else: then its first cell is the error.
    others = [name for name in others if table.is_numeric(name)] or others
    if len(others) != 1:
        found = f"{len(others)}: {format_names(others)}" if others else "none"
        advice = f"; if one holds seconds, {TIME_ADVICE}" if others and not time_columns else ""
        raise table.error(table.header_row, f"needs one column of values, but has {found}{advice}")
    return others[0]


def _read_label(row: InputRow, value_column: str, time_columns: list[str]) -> Label:
    if abs(value := row.integer(value_column)) > MAX_SCALE_END:
        raise row.error(f"{value_column} is beyond {MAX_SCALE_END:,.0f}")
    times_s = [row.seconds(name) for name in time_columns] or [-math.inf, math.inf]
    if len(times_s) == 2 and times_s[1] <= times_s[0]:
        raise row.error(f"{time_columns[1]} is not after {time_columns[0]}")
    return Label(times_s[0], times_s[-1], value, row)


def _put_in_order(labels: list[Label], drive: TrainingDrive) -> list[Label]:
    """Sort a drive's labels and drop repeated rows. Labels that contradict are an error."""
    by_time: dict[tuple[float, float], Label] = {}
    for label in labels:
        if by_time.setdefault((label.start_s, label.end_s), label).value != label.value:
            raise label.row.error(f"{drive.name} has another value in an earlier row")
    ordered = [by_time[times] for times in sorted(by_time)]
    for before, after in pairwise(ordered):
        if after.start_s < before.end_s:
            raise after.row.error(f"this interval of {drive.name} overlaps row {before.row.line}")
    return ordered


def _find_named_drive(
    row: InputRow, column: str, drives: Sequence[TrainingDrive]
) -> TrainingDrive | None:
    """Find the drive that a row names by its review or recording, perhaps after some folders."""
    # A Windows path splits at either kind of slash.
    typed = PureWindowsPath(fold_text(row.text(column))).parts
    if not typed:
        raise row.error(f"{column} is empty")

    def has_name(drive: TrainingDrive, name: str) -> bool:
        parts = tuple(map(fold_text, (*drive.folder.absolute().parent.parts, name)))
        ending = [part for part in typed if part != "\\"]
        return list(parts[-len(ending) :]) == ending

    found = [d for d in drives if has_name(d, d.name) or has_name(d, d.folder.name)]
    found = found or [d for d in drives if has_name(d, Path(d.name).stem)]
    if len(found) > 1:
        folders = format_names(drive.folder for drive in found)
        raise row.error(f"{row.text(column)} could be any of {folders}; put its folder before it")
    return found[0] if found else None
