"""Preview a table of signals, and guess its columns for the user to check against a plot."""

import hashlib
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import (
    FRAME_COLUMNS,
    InputTable,
    NoHeaderError,
    dates,
    find_column,
    find_time_column,
    looks_numeric,
    normalise_header,
    read_table,
)
from ..series import Series
from ..signals import LidMeasure, Signals
from .column_names import find_eye_columns, is_quality_column
from .direction import rises_in_blinks
from .mapping import ColumnMapping
from .reading import open_signal_table, read_signal_table
from .table_signals import READING_TASK

PREVIEW_ROWS = 20
PLOTTED_ROWS, PLOTTED_S = 20_000, 30
MAX_GUESSED_COLUMNS = 100
GUESSED_INTERVAL_S = 1 / 100
"""For judging shapes before the times are known. Blinks are brief at any usual rate."""
MIN_LIKENESS = 0.8
"""The correlation from which two columns are taken for the two eyes."""


@dataclass(frozen=True)
class TablePreview:
    """The header and first rows of a table, and the columns that it seems to need."""

    header: list[str]
    rows: list[list[str]]
    suggested_mapping: ColumnMapping
    tool: str = ""
    """The name of the tracker, if the columns were recognised without a mapping."""
    implied_mapping: ColumnMapping | None = None
    """What an empty mapping stands for in this table, if anything."""

    @property
    def is_openface(self) -> bool:
        return self.tool == "OpenFace"

    @property
    def layout_key(self) -> str:
        """A key that is the same for all tables with these columns."""
        return hashlib.sha256("\n".join(sorted(self.header)).encode()).hexdigest()[:16]


def read_preview(path: Path) -> Job[TablePreview]:
    """Read the first rows of any table."""
    yield Progress(READING_TASK, 0, 0)
    tool, implied = "", None
    try:
        table, layout = open_signal_table(path, ColumnMapping())
    except NoHeaderError:
        table = _open_unknown_table(path)
        suggested = _guess_mapping(table)
    else:
        suggested = layout.mapping if layout else ColumnMapping()
        if layout and layout.is_guessed:
            suggested = _point_by_shape(table, suggested)
        else:
            tool = layout.profile.name if layout else "OpenFace"
        # Where name and shape disagree, an empty mapping is refused.
        implied = suggested if not layout or suggested == layout.mapping else None
    rows = [row.cells for row in table.sample[:PREVIEW_ROWS]]
    return TablePreview(table.header, rows, suggested, tool, implied)


def read_preview_signals(path: Path, mapping: ColumnMapping) -> Job[tuple[Signals, list[str]]]:
    """Read the signals and warnings of a table's start, to show what a mapping gives."""
    table = yield from read_signal_table(path, mapping, max_rows=PLOTTED_ROWS)
    signals, first = table.to_stored_signals().signals, table.lead_rows
    last = signals.times.frame_at(signals.times.starts[first] + PLOTTED_S)
    return signals.section(first, last), table.warnings


def _open_unknown_table(path: Path) -> InputTable:
    """Open a table by a header that names a time, or else by the row above its first numbers."""
    with suppress(NoHeaderError):
        table = read_table(path, _names_a_time)
        if table.numeric_columns:
            return table
    numbers = read_table(path, _holds_numbers, expected="two columns of numbers below it")
    header = normalise_header(numbers.preamble[-1]) if numbers.preamble else None
    return read_table(path, lambda names: names == header, expected="names above the numbers")


def _names_a_time(cells: list[str]) -> bool:
    is_timed = find_time_column(cells) or find_column(cells, FRAME_COLUMNS)
    return len(cells) > 1 and bool(is_timed) and not any(map(_is_value, cells))


def _holds_numbers(cells: list[str]) -> bool:
    wrongly_split = any(";" in cell for cell in cells)
    return sum(map(_is_value, cells)) >= 2 and not wrongly_split


def _is_value(cell: str) -> bool:
    return looks_numeric(cell) or bool(dates.CLOCK_TIME.fullmatch(cell))


def _guess_mapping(table: InputTable) -> ColumnMapping:
    """Guess the time and the eyes from the columns' names, or else from their values."""
    frame = find_column(table.header, FRAME_COLUMNS)
    numeric = [name for name in table.numeric_columns if name != frame]
    values = {name: _sample(table, name) for name in numeric[:MAX_GUESSED_COLUMNS]}
    rising = [name for name, column in values.items() if (np.diff(column) > 0).all()]
    counters = [name for name in rising if (np.diff(values[name]) == 1).all()]
    time = find_time_column(table.header) or next((n for n in rising if n not in counters), "")
    candidates = [
        name for name in numeric if name not in (time, *rising) and not is_quality_column(name)
    ]
    if named := find_eye_columns(candidates):
        return _point_by_shape(table, ColumnMapping(time, "", named.columns, named.measure))
    shapes = {n: rises_in_blinks(values[n], GUESSED_INTERVAL_S) for n in candidates if n in values}
    blinking = [name for name, rises in shapes.items() if rises is not None]
    blinking.sort(key=lambda name: -min(len(np.unique(values[name])), 10))  # Flags come last.
    eyes = blinking[:1] or candidates[:1]
    eyes += [name for name in blinking[1:] if _are_alike(values[eyes[0]], values[name])][:1]
    return _point_by_shape(table, ColumnMapping(time, "", tuple(eyes), LidMeasure.EYELID))


def _point_by_shape(table: InputTable, mapping: ColumnMapping) -> ColumnMapping:
    """Turn a guess round if the blinks in the sample point the other way."""
    values = _sample(table, mapping.eyes[0]) if mapping.eyes else np.empty(0)
    rises = rises_in_blinks(values, GUESSED_INTERVAL_S)
    if rises is None or rises == (mapping.measure == LidMeasure.CLOSURE):
        return mapping
    return replace(mapping, measure=LidMeasure.CLOSURE if rises else LidMeasure.EYELID)


def _sample(table: InputTable, column: str) -> Series:
    table = table.with_small_columns([column])
    values = np.full(len(table.sample), np.nan)
    for number, row in enumerate(table.sample):
        with suppress(LidwatchError):
            values[number] = row.number(column)
    return values


def _are_alike(one: Series, other: Series) -> bool:
    both = np.isfinite(one + other)
    varies = both.any() and np.ptp(one[both]) and np.ptp(other[both])
    return bool(varies and np.corrcoef(one[both], other[both])[0, 1] > MIN_LIKENESS)
