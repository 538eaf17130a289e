"""Stream the rows of a delimited text file, or of a workbook's sheets, as lists of strings."""

import csv
import math
import warnings
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any, TextIO

from ..archive import ARCHIVE_ERRORS, Archive
from ..errors import LidwatchError, wrap_os_error
from ..text import format_timecode
from ..untrusted import regular_file_size, sanitise_message
from .cells import SheetNumber

MAX_TEXT_BYTES = 8 * 10**9
MAX_UNPACKED_BYTES = 10**9
MAX_SHEET_ROWS = 1 << 20
MAX_LINE_LENGTH = 10**6
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ENCODING_SAMPLE_BYTES = 1 << 23
PROBES, PROBE_BYTES = 128, 1 << 16
RARE_DELIMITERS = "| "
DELIMITERS = ";\t," + RARE_DELIMITERS
"""The semicolon is first: a one-column header fits any delimiter, and it keeps decimal commas."""
WORKBOOK_SUFFIXES = ".xlsx", ".xlsm"
WORKBOOK_ERRORS = *ARCHIVE_ERRORS, AttributeError
"""openpyxl also raises `AttributeError` when a required XML element is missing."""

Lines = Generator[tuple[int, list[str], float], None, None]
"""For each row: its number from 1, its cells, and the fraction of the sheet read so far."""


@dataclass(frozen=True)
class TextSource:
    """A text file, read with one delimiter."""

    path: Path
    size: int
    encoding: str
    delimiter: str
    sheet = ""

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with (
            wrap_os_error(self.path, "read"),
            self.path.open(encoding=self.encoding, newline="") as file,
        ):
            try:
                yield file
            except UnicodeError as error:
                raise _not_text_error(self.path) from error

    def lines(self) -> Lines:
        with self.open() as file:
            for number, cells in self.split(self.limit_lines(file)):
                yield number, cells, self.fraction_read(file)

    def split(self, lines: Iterable[str], first: int = 1) -> Iterator[tuple[int, list[str]]]:
        """Split lines into cells. Yield each row with its number, counted from `first`."""
        rows = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        number = first - 1
        try:
            for number, cells in enumerate(rows, first):
                yield number, cells
        except csv.Error as error:
            raise LidwatchError(f"{self.path}: row {number + 1}: {error}") from error

    def limit_lines(self, file: TextIO) -> Iterator[str]:
        """Yield the remaining lines of the open file. Raise if one is too long."""
        while line := file.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH:
                cause = f"has a line of over {MAX_LINE_LENGTH:,} characters"
                raise LidwatchError(f"{self.path}: {cause}")
            yield line

    def fraction_read(self, file: TextIO) -> float:
        return file.buffer.tell() / max(self.size, 1)

    def read_last_rows(self) -> list[list[str]]:
        """Return the rows at the end of the file, without reading those before."""
        with self.open() as file:
            # UTF-16 needs the byte-order mark of the start, and an even position.
            start = file.buffer.read(2)
            file.buffer.seek(max(self.size - PROBE_BYTES, 2) // 2 * 2)
            text = (start + file.buffer.read()).decode(self.encoding, "replace")
        return [cells for _, cells in self.split(text.splitlines()[1:-1])]

    def estimate_rows(self) -> int:
        """Estimate the number of rows from probes spread over the file."""
        line_ends = length = 0
        with self.open() as file:
            for start in range(0, self.size, max(self.size // PROBES, PROBE_BYTES)):
                file.buffer.seek(start)
                probe = file.buffer.read(PROBE_BYTES)
                line_ends, length = line_ends + probe.count(b"\n"), length + len(probe)
        return self.size * line_ends // max(length, 1)


@dataclass(frozen=True)
class SheetSource:
    """One sheet of a workbook."""

    path: Path
    sheet: str
    delimiter = ""

    def lines(self) -> Lines:
        return _read_sheet(self.path, self.sheet)


RowSource = TextSource | SheetSource


def list_row_sources(path: Path, sheet: str | None) -> list[RowSource]:
    """Return the ways in which a file may hold a table: one for each sheet or delimiter."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        names = _list_sheets(path)
        # A sheet that was renamed, or saved by itself, is still found by its header.
        names = [name for name in names if name.strip().lower() == str(sheet).lower()] or names
        return [SheetSource(path, name) for name in names]
    size = regular_file_size(path)
    if size > MAX_TEXT_BYTES:
        raise LidwatchError(f"{path}: is over the {MAX_TEXT_BYTES // 10**9} GB a table may have")
    with wrap_os_error(path, "read"), path.open("rb") as file:
        start = file.read(ENCODING_SAMPLE_BYTES)
    # A sample that ended inside a character would be valid in no encoding.
    whole_lines = start if size == len(start) else start[: start.rfind(b"\n")]
    encoding = detect_encoding(path, whole_lines)
    return [TextSource(path, size, encoding, delimiter) for delimiter in DELIMITERS]


def detect_encoding(path: Path, content: bytes) -> str:
    """Return the encoding of a user's file: UTF-8, or Excel's "Unicode text" or "ANSI"."""
    from charset_normalizer import from_bytes

    # Tables look like noise beside prose, so no text is rejected for being messy.
    matches = from_bytes(
        content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Nearly any bytes are valid ANSI, so the order of `ENCODINGS` decides.
    if not (valid := [e for e in ENCODINGS if any(e in m.could_be_from_charset for m in matches)]):
        raise _not_text_error(path)
    return "utf_8_sig" if valid[0] == "utf_8" else valid[0]


def _not_text_error(path: Path) -> LidwatchError:
    return LidwatchError(f"{path}: is not text in one known encoding; save it as CSV UTF-8")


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
    if isinstance(cell, float):
        return SheetNumber(cell)
    return "" if cell is None else str(cell)
