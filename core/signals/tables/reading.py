"""Read the signals of either kind of table, or preview one so that its columns can be chosen."""

from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

from ...utils import Job, Progress
from ...utils.tables import NUMBER, TIMECODE, normalise_header, read_table
from ..signals import LidMeasure, Signals
from .eyelids import read_eyelids
from .mapping import ColumnMapping, pick_eye_columns
from .openface import is_openface, read_openface
from .table_signals import READING_TASK, TableSignals

EXPECTED_COLUMNS = "the columns of OpenFace or of eyelids (time_s, and one or two ear* or eyelid*)"
PREVIEW_ROWS = 20
PLOTTED_ROWS = 1000
EYE_WORDS = "lid", "open", "aperture", "ear"


def read_signal_table(
    path: Path, mapping: ColumnMapping, max_rows: int | None = None
) -> Job[TableSignals]:
    """Read OpenFace output or a table of eyelids. Other columns raise `NoHeaderError`."""

    def by_openface(header: list[str]) -> bool:
        return not mapping.eyes and is_openface(header)

    named = ", ".join(filter(None, (mapping.time, *mapping.eyes)))
    table = read_table(
        path,
        lambda header: by_openface(header) or bool(mapping.complete_from(header)),
        expected=named if mapping.eyes else EXPECTED_COLUMNS,
    )
    if (completed := mapping.complete_from(table.header)) and not by_openface(table.header):
        return (yield from read_eyelids(table, completed, max_rows))
    return (yield from read_openface(table, mapping, max_rows))


@dataclass(frozen=True)
class TablePreview:
    """The header and first rows of a table."""

    header: list[str]
    rows: list[list[str]]

    @property
    def is_openface(self) -> bool:
        return is_openface(self.header)

    @property
    def suggested_mapping(self) -> ColumnMapping:
        """A guess at the columns, for the user to check against a plot."""
        if usual := ColumnMapping().complete_from(self.header):
            return usual
        time = next((name for name in self.header if "time" in name), self.header[0])
        others = [name for name in self.header if name and name != time]
        eyes = pick_eye_columns(
            [name for name in others if any(word in name for word in EYE_WORDS)]
        )
        guess = ColumnMapping(time, eyes=eyes or tuple(others[:1]), measure=LidMeasure.EYELID)
        return replace(guess, unit="ms") if time.rstrip(")]").endswith("ms") else guess


def read_preview(path: Path) -> Job[TablePreview]:
    """Read the first rows of any table. Its header is the row above the first row of numbers."""
    yield Progress(READING_TASK, 0, 0)
    numbers = read_table(path, _holds_numbers, expected="two columns of numbers below it")
    header = normalise_header(numbers.preamble[-1]) if numbers.preamble else None
    table = read_table(path, lambda names: names == header, expected="names above the numbers")
    return TablePreview(table.header, [row.cells for row in islice(table, PREVIEW_ROWS)])


def read_preview_signals(path: Path, mapping: ColumnMapping) -> Job[Signals]:
    """Read the signals of a table's first rows, to plot what a mapping gives."""
    table = yield from read_signal_table(path, mapping, PLOTTED_ROWS)
    return table.to_stored_signals().signals


def _holds_numbers(cells: list[str]) -> bool:
    wrongly_split = any(";" in cell for cell in cells)
    numbers = [cell for cell in cells if NUMBER.fullmatch(cell) or TIMECODE.fullmatch(cell)]
    return len(numbers) >= 2 and not wrongly_split
