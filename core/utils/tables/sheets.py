"""Stream the rows of a delimited text file, or of a workbook's sheets, as lists of strings."""

import csv
import io
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from ..archive import ARCHIVE_ERRORS, Archive
from ..errors import LidwatchError, wrap_os_error
from ..text import format_timecode
from ..untrusted import regular_file_size, sanitise_message

MAX_TEXT_BYTES = 8 * 10**9
MAX_UNPACKED_BYTES = 10**9
MAX_SHEET_ROWS = 1 << 20
MAX_LINE_LENGTH = 10**6
DELIMITERS = ";\t,"
"""The semicolon is first: a one-column header fits any delimiter, and it keeps decimal commas."""
WORKBOOK_SUFFIXES = ".xlsx", ".xlsm"
WORKBOOK_ERRORS = *ARCHIVE_ERRORS, AttributeError
"""openpyxl also raises `AttributeError` when a required XML element is missing."""

Lines = Generator[tuple[int, list[str], float], None, None]
"""For each row: its number from 1, its cells, and the fraction of the sheet read so far."""


@dataclass(frozen=True)
class RowSource:
    """One way to read a file as rows: one of its sheets, or its text with one delimiter."""

    lines: Callable[[], Lines]
    sheet: str = ""
    delimiter: str = ""


def list_row_sources(path: Path, sheet: str | None) -> list[RowSource]:
    """Return the ways in which a file may hold a table: one for each sheet or delimiter."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        names = _list_sheets(path)
        # A sheet that was renamed, or saved by itself, is still found by its header.
        names = [name for name in names if name.strip().lower() == str(sheet).lower()] or names
        return [RowSource(partial(_read_sheet, path, name), sheet=name) for name in names]
    size = regular_file_size(path)
    if size > MAX_TEXT_BYTES:
        raise LidwatchError(f"{path}: is over the {MAX_TEXT_BYTES // 10**9} GB a table may have")
    return [RowSource(partial(_read_text, path, size, d), delimiter=d) for d in DELIMITERS]


def _read_text(path: Path, size: int, delimiter: str) -> Lines:
    with (
        wrap_os_error(path, "read"),
        path.open("rb") as raw,
        io.TextIOWrapper(raw, "utf-8-sig", newline="") as file,
    ):
        rows = csv.reader(_limit_lines(path, file), delimiter=delimiter, skipinitialspace=True)
        number = 0
        try:
            for number, cells in enumerate(rows, 1):
                yield number, cells, raw.tell() / max(size, 1)
        except UnicodeDecodeError as error:
            raise LidwatchError(f"{path}: is not UTF-8 text; save it as CSV UTF-8") from error
        except csv.Error as error:
            raise LidwatchError(f"{path}: row {number + 1}: {error}") from error


def _limit_lines(path: Path, file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE_LENGTH):
        if len(line) == MAX_LINE_LENGTH:
            raise LidwatchError(f"{path}: has a line of over {MAX_LINE_LENGTH:,} characters")
        yield line


def _list_sheets(path: Path) -> list[str]:
    """Return the names of a workbook's sheets, after checking that it is not a zip bomb."""
    try:
        with Archive.open_checked(path, MAX_UNPACKED_BYTES, "; save the sheet as CSV") as archive:
            archive.verify_sizes()
    except ARCHIVE_ERRORS as error:
        raise _damaged_workbook_error(path) from error
    with _open_workbook(path) as book:
        if not book.worksheets:
            raise _damaged_workbook_error(path)
        return [sheet.title for sheet in book.worksheets]


@contextmanager
def _open_workbook(path: Path) -> Iterator[Any]:
    from openpyxl import load_workbook  # Slow to import, and most tables are text.

    # Given a path, openpyxl would leave the file open when it fails.
    with wrap_os_error(path, "read"), path.open("rb") as file:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # It warns about styles, which are not used.
                book = load_workbook(file, read_only=True, data_only=True, keep_links=False)
        except WORKBOOK_ERRORS as error:
            raise _damaged_workbook_error(path) from error
        with closing(book):
            yield book


def _damaged_workbook_error(path: Path) -> LidwatchError:
    return LidwatchError(f"{path}: is not an XLSX workbook, or is damaged")


def _read_sheet(path: Path, name: str) -> Lines:
    with _open_workbook(path) as book:
        try:
            sheet = book[name]
            declared_rows = sheet.max_row or 1
            sheet.reset_dimensions()  # Some programs declare too few rows.
            for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                if number > MAX_SHEET_ROWS:
                    raise ValueError("it has more rows than XLSX allows")
                yield number, [_cell_text(cell) for cell in cells], min(number / declared_rows, 1)
        except WORKBOOK_ERRORS as error:
            raise LidwatchError(f"{path}: the sheet {sanitise_message(name)} is damaged") from error


def _cell_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return format_timecode(cell.total_seconds())
    return "" if cell is None else str(cell)
