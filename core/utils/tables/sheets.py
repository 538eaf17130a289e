"""The lines of a text file, or of a workbook's sheets, as lists of text."""

import csv
import io
import warnings
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from pathlib import Path
from typing import Any, TextIO

from ...video.times import format_timecode
from ..archive import ARCHIVE_ERRORS, Archive
from ..errors import LidwatchError, wrap_os_error
from ..untrusted import regular_file_size, sanitise_message

MAX_TEXT_BYTES = 8 * 10**9
MAX_UNPACKED_BYTES = 10**9
SHEET_ROWS = 1 << 20
MAX_LINE = 10**6
DELIMITERS = ";\t,"
"""A header of one column fits all of them, and the first leaves its decimal commas whole."""
WORKBOOK_SUFFIXES = ".xlsx", ".xlsm"

Lines = Generator[tuple[int, list[str], float], None, None]
"""Each line's number, its cells and the share of the sheet that has been read."""


@dataclass(frozen=True)
class RowSource:
    """One way to read a file: as one of its sheets, or with one delimiter."""

    lines: Callable[[], Lines]
    sheet: str = ""
    delimiter: str = ""


def list_row_sources(path: Path, sheet: str | None) -> list[RowSource]:
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        with closing(_workbook(path)) as book:
            names = [found.title for found in book.worksheets]
        # A sheet that was renamed, or saved by itself, is still found by its header.
        names = [name for name in names if name.strip().lower() == str(sheet).lower()] or names
        return [RowSource(partial(_sheet_lines, path, name), sheet=name) for name in names]
    size = regular_file_size(path)
    if size > MAX_TEXT_BYTES:
        raise LidwatchError(f"{path}: is over the {MAX_TEXT_BYTES // 10**9} GB a table may have")
    return [RowSource(partial(_text_lines, path, size, d), delimiter=d) for d in DELIMITERS]


def _text_lines(path: Path, size: int, delimiter: str) -> Lines:
    with (
        wrap_os_error(path, "read"),
        path.open("rb") as raw,
        io.TextIOWrapper(raw, "utf-8-sig", newline="") as file,
    ):
        rows = csv.reader(_bounded(path, file), delimiter=delimiter, skipinitialspace=True)
        number = 0
        try:
            for number, cells in enumerate(rows, 1):
                yield number, cells, raw.tell() / max(size, 1)
        except UnicodeDecodeError as error:
            raise LidwatchError(f"{path}: is not UTF-8 text; save it as CSV UTF-8") from error
        except csv.Error as error:
            raise LidwatchError(f"{path}: row {number + 1}: {error}") from error


def _bounded(path: Path, file: TextIO) -> Iterator[str]:
    while line := file.readline(MAX_LINE):
        if len(line) == MAX_LINE:
            raise LidwatchError(f"{path}: has a line of over {MAX_LINE:,} characters")
        yield line


def _workbook(path: Path) -> Any:
    from openpyxl.reader.excel import ExcelReader  # Slow to import, and most tables are text.

    try:
        with ExitStack() as on_failure, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # About styles, which are not read.
            archive = Archive.open_checked(path, MAX_UNPACKED_BYTES, "; save the sheet as CSV")
            on_failure.enter_context(archive)
            reader = ExcelReader(path, read_only=True, data_only=True, keep_links=False)
            reader.archive.close()
            reader.archive = archive
            reader.read()
            if not reader.wb.worksheets:
                raise ValueError("it has no sheet")
            on_failure.pop_all()
            return reader.wb
    except ARCHIVE_ERRORS as error:
        raise LidwatchError(f"{path}: is not an XLSX workbook, or is damaged") from error


def _sheet_lines(path: Path, name: str) -> Lines:
    with closing(_workbook(path)) as book:
        try:
            sheet = book[name]
            stated = sheet.max_row or 1
            sheet.reset_dimensions()  # Some programs state too few rows.
            for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
                if number > SHEET_ROWS:
                    raise ValueError("no sheet has so many rows")
                yield number, [_text(cell) for cell in cells], min(number / stated, 1)
        except ARCHIVE_ERRORS as error:
            raise LidwatchError(f"{path}: the sheet {sanitise_message(name)} is damaged") from error


def _text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return format_timecode(cell.total_seconds())
    return "" if cell is None else str(cell)
