"""A review's tables as one XLSX workbook, written a row at a time."""

from __future__ import annotations

import json
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...review.state import ReviewState
from ...utils.files import atomic_write, scratch_folder
from ...utils.jobs import Job, Progress
from ..provenance import build_provenance
from ..targets import check_target
from .tables import BLOCK_ROWS, TABLES, ExportColumn, ExportColumns, ExportTable

if TYPE_CHECKING:
    from xlsxwriter import Workbook
    from xlsxwriter.worksheet import Worksheet

MAX_SHEET_ROWS = 1_048_576 - 1
"""What Excel allows below the header."""
MAX_CELL_CHARACTERS = 32_767
TRUNCATION_MARK = " [cut: the CSV has it all]"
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
AddSheet = Callable[[str, list[str]], "Worksheet"]


def write_workbook(review: ReviewState, path: Path) -> Job[None]:
    check_target(review, path)
    review = review.snapshot()
    yield from review.compute_predictions()
    with _open_workbook(path) as (book, add_sheet):
        for table in TABLES.values():
            for done, total in _write_table(book, add_sheet, table, review):
                yield Progress(f"Writing {table.name} to {path.name}", done, total)
        sheet = add_sheet("origin", ["item", "value"])
        sheet.set_column(1, 1, 80, book.add_format({"align": "left"}))
        for row, (item, value) in enumerate(flatten_provenance(build_provenance(review)), 1):
            _write_text(sheet, None, row, 0, item)
            if isinstance(value, str):
                _write_text(sheet, None, row, 1, value)
            else:
                sheet.write(row, 1, value)
        yield Progress(f"Packing {path.name}", 0, 1)


def write_sheets(path: Path, sheets: Mapping[str, ExportColumns]) -> Job[None]:
    """Tables that are short enough for a sheet each."""
    with _open_workbook(path) as (book, add_sheet):
        for done, (name, columns) in enumerate(sheets.items()):
            yield Progress(f"Writing {path.name}", done, len(sheets))
            sheet, rows = add_sheet(name, list(columns)), len(next(iter(columns.values())).values)
            sheet.autofilter(0, 0, rows, len(columns) - 1)
            _write_block(
                [_choose_cell_writer(book, sheet, column) for column in columns.values()],
                columns,
                1,
            )


@contextmanager
def _open_workbook(path: Path) -> Iterator[tuple[Workbook, AddSheet]]:
    # Imported late, so that the window starts without it.
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    with atomic_write(path) as draft, scratch_folder() as scratch, ExitStack() as open_sheets:
        book = Workbook(draft, {"constant_memory": True, "tmpdir": scratch, "use_zip64": True})

        def add_sheet(name: str, header: list[str]) -> Worksheet:
            sheet = book.add_worksheet(name)
            # Closing the book would do this too, but first spend long on a file nobody wants.
            open_sheets.callback(sheet.row_data_fh.close)  # pyright: ignore[reportOptionalMemberAccess]
            for column, title in enumerate(header):
                sheet.set_column(column, column, COLUMN_WIDTHS.get(title, max(len(title) + 4, 12)))
            sheet.write_row(0, 0, header, book.add_format({"bold": True, "bottom": 1}))
            sheet.freeze_panes(1, 0)
            return sheet

        yield book, add_sheet
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None  # The OSError, which `replacing` explains.


def _write_table(
    book: Workbook, add_sheet: AddSheet, table: ExportTable, review: ReviewState
) -> Iterator[tuple[int, int]]:
    """Yields how many rows are done, and of how many."""
    rows = table.get_rows(review)
    layout = table.get_columns(review, rows[:0])
    for page, top in enumerate(range(0, max(len(rows), 1), MAX_SHEET_ROWS), 1):
        sheet = add_sheet(table.name if page == 1 else f"{table.name} {page}", list(layout))
        writers = [_choose_cell_writer(book, sheet, column) for column in layout.values()]
        on_sheet = rows[top : top + MAX_SHEET_ROWS]
        sheet.autofilter(0, 0, len(on_sheet), len(layout) - 1)
        for start in range(0, len(on_sheet), BLOCK_ROWS):
            yield top + start, len(rows)
            _write_block(
                writers, table.get_columns(review, on_sheet[start : start + BLOCK_ROWS]), start + 1
            )


def _write_block(
    writers: list[Callable[[int, int, Any], object]], block: ExportColumns, top: int
) -> None:
    for row, cells in enumerate(zip(*map(_round_cells, block.values()), strict=True), top):
        for column, cell in enumerate(cells):
            if cell is not None and cell != "":
                writers[column](row, column, cell)


def _round_cells(column: ExportColumn) -> list[Any]:
    values = column.values.tolist()
    if column.values.dtype.kind == "f":
        return [round(x, column.decimals) if math.isfinite(x) else None for x in values]
    return values


def _choose_cell_writer(
    book: Workbook, sheet: Worksheet, column: ExportColumn
) -> Callable[[int, int, Any], object]:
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


def flatten_provenance(origin: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, object]]:
    for key, value in origin.items():
        if isinstance(value, Mapping):
            yield from flatten_provenance(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple):
            yield f"{prefix}{key}", json.dumps(value, ensure_ascii=False)
        else:
            yield f"{prefix}{key}", value
