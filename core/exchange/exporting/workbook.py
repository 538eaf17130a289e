"""Write tables as an XLSX workbook, a row at a time so that memory stays small."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...review import ReviewState
from ...utils import Job, Progress, atomic_write, scratch_folder
from ..provenance import UNFINISHED_MARK, build_provenance, is_finished, list_notices
from ..targets import check_target
from .tables import BLOCK_ROWS, TABLES, ExportColumn, ExportColumns, ExportTable, cut_block

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

MAX_SHEET_ROWS = 1_048_576 - 1
"""How many rows Excel allows below the header."""
MAX_CELL_CHARACTERS = 32_767
TRUNCATION_MARK = " [cut short: the CSV has the whole text]"
COLUMN_WIDTHS = {
    "kind": 16,
    "timecode": 14,
    "clock_time": 24,
    "changed_at": 30,
    "reason": 24,
    "note": 50,
    "change": 50,
    "item": 44,
    "recording": 40,
    "row": 40,
    "notices": 60,
}
CellWriter = Callable[[int, int, Any], object]
"""Writes a value to a row and a column of one sheet."""


def write_workbook(review: ReviewState, path: Path) -> Job[None]:
    """Write every table of a review to its own sheet, and the provenance to a last sheet."""
    check_target(review, path)
    yield from review.compute_predictions()
    with _open_workbook(path) as book:
        for table in TABLES.values():
            for done, total in _write_table(book, table, review):
                yield Progress(f"Writing {table.name} to {path.name}", done, total)
        sheet = _add_sheet(book, "origin", ["item", "value"])
        sheet.set_column(1, 1, 80, book.add_format({"align": "left"}))
        for row, (item, value) in enumerate(flatten_provenance(build_provenance(review)), 1):
            _write_text(sheet, None, row, 0, item)
            if isinstance(value, str):
                _write_text(sheet, None, row, 1, value)
            else:
                sheet.write(row, 1, value)
        if not is_finished(review):
            sheet = _add_sheet(book, UNFINISHED_MARK, ["notices"])
            for row, notice in enumerate(list_notices(review), 1):
                _write_text(sheet, None, row, 0, notice)
            sheet.set_tab_color("red")
            sheet.activate()
        yield Progress(f"Packing {path.name}", 0, 1)


def write_sheets(path: Path, sheets: Mapping[str, ExportColumns]) -> Job[None]:
    """Write a workbook from columns by sheet name. Each table must fit on one sheet."""
    with _open_workbook(path) as book:
        for name, columns in sheets.items():
            sheet = _add_sheet(book, name, list(columns))
            row_count = len(next(iter(columns.values())).values)
            sheet.autofilter(0, 0, row_count, len(columns) - 1)
            writers = [_choose_cell_writer(book, sheet, column) for column in columns.values()]
            for start in range(0, row_count, BLOCK_ROWS):
                yield Progress(f"Writing {name} to {path.name}", start, row_count)
                _write_block(writers, cut_block(columns, start), start + 1)
        yield Progress(f"Packing {path.name}", 0, 1)


def flatten_provenance(
    provenance: Mapping[str, Any], prefix: str = ""
) -> Iterator[tuple[str, object]]:
    """Yield the items of nested provenance under dotted keys, such as "recording.name"."""
    for key, value in provenance.items():
        if isinstance(value, Mapping):
            yield from flatten_provenance(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple):
            yield f"{prefix}{key}", json.dumps(value, ensure_ascii=False)
        else:
            yield f"{prefix}{key}", value


@contextmanager
def _open_workbook(path: Path) -> Iterator[Workbook]:
    """Yield a new workbook, which replaces `path` if the block ends without an error."""
    # Imported late, so that the window starts without it.
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with atomic_write(path) as draft, scratch_folder() as scratch:
        book = Workbook(draft, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})
        try:
            yield book
        except BaseException:
            # Only closing the book closes its temporary files, so that they can be removed.
            with suppress(FileCreateError):
                book.close()
            raise
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError, which `atomic_write` explains.


def _add_sheet(book: Workbook, name: str, header: list[str]) -> Worksheet:
    sheet = book.add_worksheet(name)
    bold = book.add_format({"bold": True, "bottom": 1})
    for column, title in enumerate(header):
        _write_text(sheet, bold, 0, column, title)  # An attached signal names its own column.
        sheet.set_column(column, column, COLUMN_WIDTHS.get(title, max(len(title) + 4, 12)))
    sheet.freeze_panes(1, 0)
    return sheet


def _write_table(
    book: Workbook, table: ExportTable, review: ReviewState
) -> Iterator[tuple[int, int]]:
    """Write a table to as many sheets as it needs, yielding the rows done and the total."""
    rows = table.get_rows(review)
    empty_columns = table.get_columns(review, rows[:0])
    for page, first_row in enumerate(range(0, max(len(rows), 1), MAX_SHEET_ROWS), 1):
        sheet = _add_sheet(
            book, table.name if page == 1 else f"{table.name} {page}", list(empty_columns)
        )
        writers = [_choose_cell_writer(book, sheet, column) for column in empty_columns.values()]
        on_sheet = rows[first_row : first_row + MAX_SHEET_ROWS]
        sheet.autofilter(0, 0, len(on_sheet), len(empty_columns) - 1)
        for start in range(0, len(on_sheet), BLOCK_ROWS):
            yield first_row + start, len(rows)
            _write_block(
                writers, table.get_columns(review, on_sheet[start : start + BLOCK_ROWS]), start + 1
            )


def _write_block(writers: list[CellWriter], block: ExportColumns, first_row: int) -> None:
    for row, cells in enumerate(zip(*map(_round_cells, block.values()), strict=True), first_row):
        for column, cell in enumerate(cells):
            if cell is not None and cell != "":
                writers[column](row, column, cell)


def _round_cells(column: ExportColumn) -> list[Any]:
    values = column.values.tolist()
    if column.values.dtype.kind == "f":
        return [round(x, column.decimals) if math.isfinite(x) else None for x in values]
    return values


def _choose_cell_writer(book: Workbook, sheet: Worksheet, column: ExportColumn) -> CellWriter:
    match column.values.dtype.kind:
        case "f" | "i":
            return sheet.write_number
        case "b":
            return sheet.write_boolean
        case "M":
            clock = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss.000"})
            return lambda row, column, time: sheet.write_datetime(row, column, time, clock)
        case _:
            # Formatted as text, a cell is not turned into a formula when it is edited either.
            return partial(_write_text, sheet, book.add_format({"num_format": "@"}))


def _write_text(sheet: Worksheet, style: Any, row: int, column: int, text: str) -> None:
    text = text.encode(errors="backslashreplace").decode()
    if len(text) > MAX_CELL_CHARACTERS:
        text = text[: MAX_CELL_CHARACTERS - len(TRUNCATION_MARK)] + TRUNCATION_MARK
    if text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would take this for its own markup, and write it unescaped.
        sheet.write_rich_string(row, column, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, column, text, style)
