"""Find the header of a table, and stream the rows below it with access by column name."""

import math
import re
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from datetime import datetime, time
from functools import cached_property, partial
from itertools import groupby, islice
from pathlib import Path
from typing import Self, TypeVar

from ..errors import LidwatchError
from ..untrusted import sanitise_message
from . import cells as parse
from .cells import NumberFormat, SheetNumber
from .dates import parse_clock_time
from .headers import normalise_header, tidy_name
from .sheets import RARE_DELIMITERS, WORKBOOK_SUFFIXES, RowSource, TextSource, list_row_sources

TABLE_SUFFIXES = ".csv", ".tsv", ".txt", ".log", *WORKBOOK_SUFFIXES
MAX_HEADER_ROW = 100
MAX_ROWS = 5_000_000
ESTIMATE_MARGIN = 1.01
MAX_QUOTED_LENGTH = 40
ANY_COLUMNS = "the expected columns"
SAMPLE_ROWS, SAMPLE_CELLS = 2000, 100_000
USUAL_MARKS = {";": ",", "": ""}
"""The decimal mark that goes with a delimiter, where it is not a point. A workbook has neither."""
PLAIN_INTEGER = re.compile(r"[0-9]{1,15}")
BRACKETED = re.compile(r"[(\[](.*)[)\]]")

Value = TypeVar("Value")


class NoHeaderError(LidwatchError):
    """The file is readable, but has no header with the expected columns."""


@dataclass(frozen=True, eq=False)
class InputTable:
    """A table in a user's file. It keeps no file open: each iteration reads the rows again."""

    path: Path
    header: list[str]
    """The column names, stripped and in lower case."""
    names: list[str]
    """The column names in the case in which they were typed."""
    header_row: int
    preamble: list[list[str]]
    """The non-empty rows above the header."""
    source: RowSource
    units: dict[str, str] = field(default_factory=dict)
    """By column, if there is a row of units under the header."""
    units_row: int = 0
    allow_duplicate_columns: bool = False
    """If set, a repeated name means its column in lower case, or its first.
    Otherwise, asking for it is an error."""
    small_columns: tuple[str, ...] = ()
    """Columns whose values are never in the thousands, so that 7,610 has a decimal comma."""
    _formats: dict[str, NumberFormat] = field(default_factory=dict, init=False)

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
        if found and len(found) > 1:
            return next((each for each in found if self.names[each] == column), found[0])
        return found[0] if found else None

    def name_of(self, column: str) -> str:
        """Return a column's name as it was typed."""
        return self.names[self.header.index(column)]

    def with_small_columns(self, columns: Iterable[str]) -> Self:
        """Return the table with those `small_columns`, without sampling it again."""
        table = replace(self, small_columns=tuple(columns))
        vars(table)["_sampled_cells"] = self._sampled_cells
        return table

    @cached_property
    def _sampled_cells(self) -> list[tuple[int, list[str]]]:
        count = min(SAMPLE_ROWS, max(SAMPLE_CELLS // len(self.header), MAX_HEADER_ROW))
        with closing(self.source.lines()) as lines:
            rows = ((number, cells) for number, cells, _ in lines if self.is_data(number, cells))
            first = list(islice(rows, count))
            if not isinstance(self.source, TextSource) or len(first) < count:
                return first
        # Their numbers are unknown, so errors name the last row that was counted.
        last = deque(self.source.read_last_rows(), count // 4)
        return first + [(first[-1][0], row) for row in last if len(row) == len(first[-1][1])]

    @cached_property
    def sample(self) -> list["InputRow"]:
        """The first rows and, in text, the last: all the rows of a small table."""
        rows = [InputRow(self, number, cells, 0) for number, cells in self._sampled_cells]
        return rows[:-1] if len(rows) > 1 and rows[-1].is_summary else rows

    def sample_column(self, column: str) -> list[str]:
        """Return a column's cells in the sample, stripped, without those that are missing."""
        cells = (row.text(column) for row in self.sample)
        return [cell for cell in cells if cell.lower() not in parse.MISSING]

    @cached_property
    def numeric_columns(self) -> list[str]:
        """The columns in which most of the sampled cells are numbers."""
        named = (column for column, found in self._positions.items() if column and len(found) == 1)
        return list(filter(self.is_numeric, named))

    def is_numeric(self, column: str) -> bool:
        """Return whether most of a column's sampled cells are numbers."""
        cells = self.sample_column(column)[:MAX_HEADER_ROW]
        return 2 * sum(map(looks_numeric, cells)) > len(cells)

    @cached_property
    def _decimal_mark(self) -> str:
        return parse.find_decimal_mark(cell for _, row in self._sampled_cells for cell in row)

    def number_format(self, column: str) -> NumberFormat:
        """Return how a column writes its numbers, as far as the sample shows."""
        if column not in self._formats:
            cells, mark = self.sample_column(column), self._decimal_mark
            if self.small_columns and (not mark or column in self.small_columns):
                small = (cell for name in self.small_columns for cell in self.sample_column(name))
                doubtful = filter(None, map(parse.MAYBE_THOUSANDS.fullmatch, small))
                mark = next((match[1] for match in doubtful), mark)
            usual = USUAL_MARKS.get(self.source.delimiter, ".")
            self._formats[column] = parse.detect_number_format(cells, mark, usual)
        return self._formats[column]

    def error(self, row: int, cause: str) -> LidwatchError:
        """Return an error that names the file, the sheet and the row."""
        sheet = f"sheet {self.source.sheet}, " if self.source.sheet else ""
        return LidwatchError(f"{self.path}: " + sanitise_message(f"{sheet}row {row}: {cause}"))

    def is_data(self, number: int, cells: list[str]) -> bool:
        """Return whether a row is under the header, and neither empty nor the header again."""
        if number <= max(self.header_row, self.units_row) or not any(map(str.strip, cells)):
            return False
        if cells[0].startswith("```"):  # The end of a table that was pasted from Markdown.
            return False
        starts_alike = not cells[0][:1].isdigit() or cells[0].lower() == self.header[0]
        return not (starts_alike and normalise_header(cells[: len(self.header)]) == self.header)

    def check_size(self, max_rows: int) -> None:
        """Refuse at once a text that clearly has over `max_rows` rows."""
        source = self.source
        if not isinstance(source, TextSource) or source.size <= max_rows:
            return
        if (rows := source.estimate_rows()) > ESTIMATE_MARGIN * max_rows:
            raise self.size_error(max_rows, f"about {round(rows, -4) or rows:,}")

    def size_error(self, max_rows: int, found: str = "more") -> LidwatchError:
        cause = f"a table may have {max_rows:,} rows at most, and this has {found}"
        return LidwatchError(f"{self.path}: {cause}; split it, or export it at a lower rate")

    def __iter__(self) -> Generator["InputRow", None, None]:
        """Yield the data rows, skipping empty rows and repeats of the header."""
        self.check_size(MAX_ROWS)
        with closing(self.source.lines()) as lines:
            for row in self.make_rows(lines):
                if row.line - self.header_row > MAX_ROWS:
                    raise self.size_error(MAX_ROWS)
                yield row

    def make_rows(self, lines: Iterable[tuple[int, list[str], float]]) -> Iterator["InputRow"]:
        """Yield the data rows among some of the source's lines."""
        width = len(self.header)
        for number, cells, fraction_read in lines:
            if self.is_data(number, cells):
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

    @property
    def is_summary(self) -> bool:
        """Whether the first cell that is not empty says "total", "mean" or the like."""
        first = next(filter(None, map(str.strip, self.cells)), "")
        return bool(parse.SUMMARY_LABEL.fullmatch(first))

    def text(self, column: str) -> str:
        """Return a cell's stripped text, or "" if the table or the row lacks that column."""
        position = self.table.position(column)
        if position is None or position >= len(self.cells):
            return ""
        cell = self.cells[position]
        return cell if isinstance(cell, SheetNumber) else cell.strip()

    def is_missing(self, column: str) -> bool:
        """Return whether a cell is empty, or holds a marker such as NaN or N/A."""
        return self.text(column).lower() in parse.MISSING

    def number(self, column: str) -> float:
        return self._parse(column, parse.parse_number)

    def measurement(self, column: str) -> float:
        """Parse a cell as a number that may be missing, as NaN, or infinite."""
        text = self.text(column)
        if text.lower() in parse.MISSING:
            return math.nan
        if parse.NON_FINITE.fullmatch(text):
            return -math.inf if text.startswith("-") else math.inf
        return self._parse(column, partial(parse.parse_number, max_magnitude=math.inf))

    def integer(self, column: str) -> int:
        if PLAIN_INTEGER.fullmatch(text := self.text(column)):  # As frame numbers are; it is quick.
            return int(text)
        return self._parse(column, parse.parse_integer)

    def seconds(self, column: str, unit: str = "s") -> float:
        """Parse a cell as a timecode, or as a number in its own unit or else in `unit`."""
        return self._parse(column, partial(parse.parse_seconds, unit=unit))

    def clock(self, column: str, day_first: bool | None = None) -> datetime | time:
        """Parse a cell as a time of day, with its date if it has one."""
        return self._parse(column, lambda text, _: parse_clock_time(text, day_first))

    def _parse(self, column: str, read: Callable[[str, NumberFormat], Value]) -> Value:
        if not (text := self.text(column)):
            raise self.error(f"{column} is empty")
        is_exact = isinstance(text, SheetNumber)
        try:
            return read(text, NumberFormat() if is_exact else self.table.number_format(column))
        except ValueError as error:
            raise self.error(describe_cell(column, text, error)) from None


def describe_cell(column: str, text: str, cause: object) -> str:
    """Say what is wrong with a cell, as in "ear 'open' is not a number"."""
    return f"{column} {text[:MAX_QUOTED_LENGTH]!r} {cause}"


def looks_numeric(cell: str) -> bool:
    """Return whether a cell is a number, however its decimals, thousands and unit are written."""
    text = parse.split_unit(tidy_name(cell))[0].replace("\N{MINUS SIGN}", "-")
    return any(pattern.fullmatch(text) for pattern in (parse.NUMBER, *parse.THOUSANDS.values()))


def read_table(
    path: Path, is_header: Callable[[list[str]], bool], expected: str = ANY_COLUMNS
) -> InputTable:
    """Open the table that starts at the first row whose lower-case names pass `is_header`.

    In a workbook, every sheet is searched in turn. `expected` describes the header for the error
    message.
    """
    return find_table(path, list_row_sources(path), is_header, expected)


def find_tables(
    path: Path,
    sources: Sequence[RowSource],
    is_header: Callable[[list[str]], bool],
    expected: str = ANY_COLUMNS,
) -> list[InputTable]:
    """Open a text file's table, or that of each sheet that has a header which passes."""
    tables, failure = [], None
    for _, of_sheet in groupby(sources, lambda source: source.sheet):
        try:
            tables.append(find_table(path, list(of_sheet), is_header, expected))
        except NoHeaderError as error:
            failure = error
    if failure and not tables:
        raise failure
    return tables


def find_table(
    path: Path,
    sources: Sequence[RowSource],
    is_header: Callable[[list[str]], bool],
    expected: str = ANY_COLUMNS,
) -> InputTable:
    """Do as `read_table` does, among some of the file's `list_row_sources`."""
    found, failures = [], []
    for source in sources:
        if source.delimiter and source.delimiter in RARE_DELIMITERS and (found or failures):
            break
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
                names = [tidy_name(cell) for cell in cells[: len(header)]]
                table = InputTable(path, header, names, number, preamble, source)
                below = (line[:2] for line in islice(lines, MAX_HEADER_ROW) if any(line[1]))
                return _with_units(table, list(islice(below, 2)))
            preamble.append([cell.strip() for cell in cells])
    return None


def _with_units(table: InputTable, below: list[tuple[int, list[str]]]) -> InputTable:
    """Take the first of two rows under the header for units, if it has them above numbers."""
    if len(below) < 2 or any(looks_numeric(cell) for cell in below[0][1]):
        return table
    (number, cells), (_, values) = below
    units, found = {}, False
    for column, cell, value in zip(table.header, map(tidy_name, cells), values, strict=False):
        bracketed = BRACKETED.fullmatch(cell)
        units[column] = bracketed[1].strip() if bracketed else cell
        is_unit = bracketed or cell.lower() in parse.UNIT_WORDS or ":mm" in cell.lower()
        found |= bool(is_unit and value.strip()[:1].isdigit())
    return replace(table, units=units, units_row=number) if found else table
