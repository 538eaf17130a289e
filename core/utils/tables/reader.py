"""Find the header of a table, and stream the rows below it with access by column name."""

import math
from collections.abc import Callable, Generator
from contextlib import closing, suppress
from dataclasses import dataclass, field
from datetime import datetime, time
from functools import cached_property, partial
from itertools import islice
from pathlib import Path
from typing import TypeVar

from ..errors import LidwatchError
from ..untrusted import sanitise_message
from . import cells as parse
from .sheets import WORKBOOK_SUFFIXES, RowSource, list_row_sources

TABLE_SUFFIXES = ".csv", ".tsv", ".txt", *WORKBOOK_SUFFIXES
MAX_HEADER_ROW = 100
MAX_ROWS = 5_000_000
MAX_QUOTED_LENGTH = 40

Value = TypeVar("Value")


class NoHeaderError(LidwatchError):
    """The file is readable, but has no header with the expected columns."""


@dataclass(frozen=True, eq=False)
class InputTable:
    """A table in a user's file. It keeps no file open: each iteration reads the rows again."""

    path: Path
    header: list[str]
    """The column names, stripped and in lower case."""
    header_row: int
    preamble: list[list[str]]
    """The non-empty rows above the header."""
    decimal_mark: str
    source: RowSource
    allow_duplicate_columns: bool = False
    """If set, a repeated name means its first column. Otherwise, asking for it is an error."""
    _positions_cache: dict[tuple[str, ...], list[int]] = field(default_factory=dict, init=False)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.header):
            positions.setdefault(name, []).append(position)
        return positions

    def position(self, column: str) -> int | None:
        """Return the index of a column, or None if the table has no such column."""
        found = self._positions.get(column)
        if found and len(found) > 1 and not self.allow_duplicate_columns:
            raise self.error(self.header_row, f"{len(found)} columns are named {column}")
        return found[0] if found else None

    def positions(self, columns: tuple[str, ...]) -> list[int]:
        """Return the indices of those `columns` that the table has."""
        if columns not in self._positions_cache:
            self._positions_cache[columns] = [
                p for p in map(self.position, columns) if p is not None
            ]
        return self._positions_cache[columns]

    def error(self, row: int, cause: str) -> LidwatchError:
        """Return an error that names the file, the sheet and the row."""
        sheet = f"sheet {self.source.sheet}, " if self.source.sheet else ""
        return LidwatchError(f"{self.path}: " + sanitise_message(f"{sheet}row {row}: {cause}"))

    def __iter__(self) -> Generator["InputRow", None, None]:
        """Yield the data rows, skipping empty rows and repeats of the header."""
        width = len(self.header)
        with closing(self.source.lines()) as lines:
            for number, cells, fraction_read in lines:
                if number > MAX_ROWS:
                    raise self.error(number, f"a table may have {MAX_ROWS:,} rows at most")
                if number <= self.header_row or not any(map(str.strip, cells)):
                    continue
                if (
                    _normalise_name(cells[0]) == self.header[0]
                    and normalise_header(cells) == self.header
                ):
                    continue
                # In text, a stray delimiter shifts every later cell into the wrong column.
                if self.source.delimiter and any(map(str.strip, cells[width:])):
                    raise self.error(number, f"has {len(cells)} cells, but the header has {width}")
                yield InputRow(self, number, cells, fraction_read)


@dataclass(slots=True, eq=False)
class InputRow:
    """One row of a table. Reading a bad cell raises a `LidwatchError` that names it."""

    table: InputTable
    line: int
    """The row's number, as a spreadsheet shows it."""
    cells: list[str]
    fraction_read: float
    """The fraction of the table that has been read, from 0 to 1."""

    def error(self, cause: str) -> LidwatchError:
        """Return an error that names the file and this row."""
        return self.table.error(self.line, cause)

    def text(self, column: str) -> str:
        """Return a cell's stripped text, or "" if the table or the row lacks that column."""
        position = self.table.position(column)
        if position is None or position >= len(self.cells):
            return ""
        return self.cells[position].strip()

    def is_missing(self, column: str) -> bool:
        """Return whether a cell is empty, or holds a marker such as NaN or N/A."""
        return self.text(column).lower() in parse.MISSING

    def number(self, column: str) -> float:
        return self._parse(column, parse.parse_number)

    def measurements(self, columns: tuple[str, ...]) -> list[float]:
        """Parse many numeric cells at once. Missing ones are NaN; infinity is allowed."""
        positions, cells = self.table.positions(columns), self.cells
        if self.table.decimal_mark == "." and len(positions) == len(columns):
            with suppress(ValueError, IndexError):
                return [float(cells[position]) for position in positions]
        read = partial(parse.parse_number, max_magnitude=math.inf)
        return [math.nan if self.is_missing(name) else self._parse(name, read) for name in columns]

    def integer(self, column: str) -> int:
        return self._parse(column, parse.parse_integer)

    def seconds(self, column: str) -> float:
        """Parse a cell as plain seconds or as a timecode."""
        return self._parse(column, parse.parse_seconds)

    def clock(self, column: str) -> datetime | time:
        """Parse a cell as a time of day, with its date if it has one."""
        return self._parse(column, lambda text, _: parse.parse_clock_time(text))

    def _parse(self, column: str, read: Callable[[str, str], Value]) -> Value:
        if not (text := self.text(column)):
            raise self.error(f"{column} is empty")
        try:
            return read(text, self.table.decimal_mark)
        except ValueError as error:
            raise self.error(f"{column} {text[:MAX_QUOTED_LENGTH]!r} {error}") from None


def read_table(
    path: Path,
    is_header: Callable[[list[str]], bool],
    sheet: str | None = None,
    expected: str = "the expected columns",
) -> InputTable:
    """Open the table that starts at the first row whose lower-case names pass `is_header`.

    In a workbook, the named `sheet` is searched or, if it is not there, every sheet in turn.
    `expected` describes the header for the error message.
    """
    found, failures = [], []
    for source in list_row_sources(path, sheet):
        try:
            table = _find_header(path, source, is_header)
        except LidwatchError as failure:  # The wrong delimiter can break the quoting.
            failures.append(failure)
            continue
        if table and source.sheet:
            return table
        if table:
            found.append(table)
    if found:
        return max(found, key=lambda table: len(table.header))
    cause = f"has no header with {expected} in its first {MAX_HEADER_ROW} rows"
    raise failures[0] if failures else NoHeaderError(f"{path}: {cause}")


def _find_header(
    path: Path, source: RowSource, is_header: Callable[[list[str]], bool]
) -> InputTable | None:
    preamble = []
    with closing(source.lines()) as lines:
        for number, cells, _ in islice(lines, MAX_HEADER_ROW):
            if not (header := normalise_header(cells)):
                continue
            if is_header(header):
                below = (cell for _, row, _ in islice(lines, MAX_HEADER_ROW) for cell in row)
                usual = "," if source.delimiter == ";" else "."
                mark = parse.detect_decimal_mark(below, usual) if source.delimiter else "."
                return InputTable(path, header, number, preamble, mark, source)
            preamble.append([cell.strip() for cell in cells])
    return None


def normalise_header(cells: list[str]) -> list[str]:
    """Return a row's cells as column names: lower case, stripped, with no empty tail."""
    names = [_normalise_name(cell) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _normalise_name(cell: str) -> str:
    return " ".join(cell.lstrip("\N{BYTE ORDER MARK}").lower().split())
