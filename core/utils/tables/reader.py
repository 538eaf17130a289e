"""The one reader of tables: it finds the header, then streams the rows below it."""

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
    """The file can be read, but is not the kind of table that was wanted."""


@dataclass(frozen=True, eq=False)
class InputTable:
    """It holds no file open. Each loop over it reads the rows afresh."""

    path: Path
    header: list[str]
    """In lower case, without padding."""
    header_row: int
    preamble: list[list[str]]
    """The rows before the header that are not empty."""
    decimal_mark: str
    source: RowSource
    allow_duplicate_columns: bool = False
    """Otherwise, asking for a name that two columns have is refused."""
    _located: dict[tuple[str, ...], list[int]] = field(default_factory=dict, init=False)

    @cached_property
    def _positions(self) -> dict[str, list[int]]:
        positions: dict[str, list[int]] = {}
        for position, name in enumerate(self.header):
            positions.setdefault(name, []).append(position)
        return positions

    def position(self, column: str) -> int | None:
        found = self._positions.get(column)
        if found and len(found) > 1 and not self.allow_duplicate_columns:
            raise self.error(self.header_row, f"{len(found)} columns are named {column}")
        return found[0] if found else None

    def positions(self, columns: tuple[str, ...]) -> list[int]:
        """Of those columns that the table has."""
        if columns not in self._located:
            self._located[columns] = [p for p in map(self.position, columns) if p is not None]
        return self._located[columns]

    def error(self, row: int, cause: str) -> LidwatchError:
        sheet = f"sheet {self.source.sheet}, " if self.source.sheet else ""
        return LidwatchError(f"{self.path}: " + sanitise_message(f"{sheet}row {row}: {cause}"))

    def __iter__(self) -> Generator["InputRow", None, None]:
        """The rows that are neither empty nor the header over again."""
        width = len(self.header)
        with closing(self.source.lines()) as lines:
            for number, cells, share in lines:
                if number > MAX_ROWS:
                    raise self.error(number, f"a table may have {MAX_ROWS:,} rows at most")
                if number <= self.header_row or not any(map(str.strip, cells)):
                    continue
                if _name(cells[0]) == self.header[0] and normalise_header(cells) == self.header:
                    continue
                # In text, a stray delimiter shifts every later cell into the wrong column.
                if self.source.delimiter and any(map(str.strip, cells[width:])):
                    raise self.error(number, f"has {len(cells)} cells, but the header has {width}")
                yield InputRow(self, number, cells, share)


@dataclass(slots=True, eq=False)
class InputRow:
    """Its cells are asked for by column. One that cannot be read raises a `LidwatchError`."""

    table: InputTable
    line: int
    """The row's number, as a spreadsheet shows it."""
    cells: list[str]
    fraction_read: float
    """How much of the table has been read, from 0 to 1."""

    def error(self, cause: str) -> LidwatchError:
        return self.table.error(self.line, cause)

    def text(self, column: str) -> str:
        """Without padding. Empty if the table or the row has no such column."""
        position = self.table.position(column)
        if position is None or position >= len(self.cells):
            return ""
        return self.cells[position].strip()

    def is_missing(self, column: str) -> bool:
        """Whether the cell is empty or says that there is no value, as NaN and N/A do."""
        return self.text(column).lower() in parse.MISSING

    def number(self, column: str) -> float:
        return self._parsed(column, parse.parse_number)

    def measurements(self, columns: tuple[str, ...]) -> list[float]:
        """Many numbers at once, NaN where there is no value. They may be infinite."""
        positions, cells = self.table.positions(columns), self.cells
        if self.table.decimal_mark == "." and len(positions) == len(columns):
            with suppress(ValueError, IndexError):
                return [float(cells[position]) for position in positions]
        read = partial(parse.parse_number, largest=math.inf)
        return [math.nan if self.is_missing(name) else self._parsed(name, read) for name in columns]

    def integer(self, column: str) -> int:
        return self._parsed(column, parse.parse_integer)

    def seconds(self, column: str) -> float:
        """From plain seconds or a timecode."""
        return self._parsed(column, parse.parse_seconds)

    def clock(self, column: str) -> datetime | time:
        return self._parsed(column, lambda text, _: parse.parse_clock_time(text))

    def _parsed(self, column: str, read: Callable[[str, str], Value]) -> Value:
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
    """The table under the first row whose names are `wanted`; `expected` puts those in words.

    In a workbook, the sheet of that name is searched or, if there is none, each in turn.
    """
    found, failures = [], []
    for reading in list_row_sources(path, sheet):
        try:
            table = _table(path, reading, is_header)
        except LidwatchError as failure:  # The wrong delimiter can make nonsense of quotes.
            failures.append(failure)
            continue
        if table and reading.sheet:
            return table
        found += [table] if table else []
    if found:
        return max(found, key=lambda table: len(table.header))
    cause = f"has no header with {expected} in its first {MAX_HEADER_ROW} rows"
    raise failures[0] if failures else NoHeaderError(f"{path}: {cause}")


def _table(
    path: Path, reading: RowSource, wanted: Callable[[list[str]], bool]
) -> InputTable | None:
    above = []
    with closing(reading.lines()) as lines:
        for number, cells, _ in islice(lines, MAX_HEADER_ROW):
            if not (header := normalise_header(cells)):
                continue
            if wanted(header):
                below = (cell for _, row, _ in islice(lines, MAX_HEADER_ROW) for cell in row)
                usual = "," if reading.delimiter == ";" else "."
                mark = parse.detect_decimal_mark(below, usual) if reading.delimiter else "."
                return InputTable(path, header, number, above, mark, reading)
            above.append([cell.strip() for cell in cells])
    return None


def normalise_header(cells: list[str]) -> list[str]:
    names = [_name(cell) for cell in cells]
    while names and not names[-1]:
        names.pop()
    return names


def _name(cell: str) -> str:
    return " ".join(cell.lstrip("\N{BYTE ORDER MARK}").lower().split())
