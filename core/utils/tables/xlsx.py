"""Stream the rows of an XLSX workbook's sheets as lists of strings, with openpyxl.

calamine is several times quicker, but it holds a whole sheet in memory, cannot be cancelled, and
needs gigabytes for one stray cell far from the table.
"""

import io
import re
import warnings
from collections.abc import Generator
from dataclasses import dataclass
from datetime import timedelta
from pathlib import Path
from typing import Any

from openpyxl import load_workbook

from ..archive import ARCHIVE_ERRORS, Archive
from ..errors import LidwatchError, wrap_os_error
from ..text import format_timecode
from ..untrusted import sanitise_message
from .cells import SheetNumber

MAX_UNPACKED_BYTES = 10**9
MAX_SHEET_ROWS = 1 << 20
WORKBOOK_ERRORS = *ARCHIVE_ERRORS, AttributeError
"""openpyxl also raises `AttributeError` when a required XML element is missing."""
ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-F]|005F)_")
"""How XLSX writes a control character, or an underscore that could begin one."""


@dataclass(frozen=True)
class SheetSource:
    """One sheet of a workbook."""

    path: Path
    worksheet: Any
    declared_rows: int
    delimiter = ""

    @property
    def sheet(self) -> str:
        return self.worksheet.title

    def lines(self) -> Generator[tuple[int, list[str], float], None, None]:
        """Yield each row with its number from 1, and the fraction read so far."""
        self.worksheet.reset_dimensions()  # Some programs declare too few rows.
        try:
            for number, cells in enumerate(self.worksheet.iter_rows(values_only=True), 1):
                if number > MAX_SHEET_ROWS:
                    raise ValueError("it has more rows than XLSX allows")
                yield number, list(map(_cell_text, cells)), min(number / self.declared_rows, 1)
        except WORKBOOK_ERRORS as error:
            name = sanitise_message(self.sheet)
            raise LidwatchError(f"{self.path}: the sheet {name} is damaged") from error


def list_sheets(path: Path) -> list[SheetSource]:
    """Open a workbook, unless it is a zip bomb, and return its sheets. They keep no file open."""
    try:
        with Archive.open_checked(path, MAX_UNPACKED_BYTES, "; save the sheet as CSV") as archive:
            archive.verify_sizes()
        with wrap_os_error(path, "read"):
            packed = io.BytesIO(path.read_bytes())
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It warns about styles, which are not used.
            book = load_workbook(packed, read_only=True, data_only=True, keep_links=False)
        if not book.worksheets:
            raise ValueError("it has no sheets")
    except WORKBOOK_ERRORS as error:
        raise LidwatchError(f"{path}: is not an XLSX workbook, or is damaged") from error
    return [SheetSource(path, sheet, sheet.max_row or 1) for sheet in book.worksheets]


def _cell_text(cell: object) -> str:
    if isinstance(cell, timedelta):
        return format_timecode(cell.total_seconds())
    if isinstance(cell, float):
        return SheetNumber(cell)
    if isinstance(cell, str) and "_x" in cell:
        return ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), cell)
    return "" if cell is None else str(cell)
