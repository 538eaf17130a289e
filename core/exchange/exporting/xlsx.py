"""Write an XLSX file a block of rows at a time, in little memory.

XlsxWriter makes the workbook, with its styles and filters. The rows are added to its sheets here,
as it takes several times as long over each cell, and cannot be cancelled as it packs them.
"""

import io
import math
import re
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, partial
from html import escape
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np

from ...utils import Job, Progress, atomic_write
from .tables import BLOCK_ROWS, ExportColumn, ExportColumns, format_floats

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
FORM_VALUE_WIDTH = 80
CLOCK_STYLE = {"num_format": "yyyy-mm-dd hh:mm:ss.000"}
TEXT_STYLE = {"num_format": "@"}
"""Formatted as text, a cell is not turned into a formula when it is edited either."""
EPOCH, DAY, DAY_DECIMALS = np.datetime64("1899-12-30"), np.timedelta64(1, "D"), 11
"""Excel counts days from `EPOCH`. These decimals keep a microsecond."""
COMPRESSION_LEVEL = 3
MIN_ZIP64_CELLS = 20_000_000
"""A sheet this large may pass 2 GB. Smaller ones do without ZIP64, which some programs refuse."""
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
"""What XLSX writes as _xHHHH_: what XML would lose, and an underscore that could begin one."""


class Sheet(NamedTuple):
    """One sheet to write."""

    name: str
    rows: Any
    """A sequence with one item for each row, of `MAX_SHEET_ROWS` at most."""
    get_columns: Callable[[Any], ExportColumns]
    """Returns the columns of any slice of those rows."""
    is_form: bool = False
    """Whether it lists items to read, and so has a wide second column and no filter."""
    is_warning: bool = False
    """Whether the workbook opens on it, and its tab is red."""


class _Column(NamedTuple):
    letter: str
    title: str
    style: str
    """The XML attribute that gives its cells their style, or ""."""
    title_style: str


def write_xlsx(path: Path, sheets: Sequence[Sheet]) -> Job[None]:
    """Write a workbook, which replaces `path` only when it is whole."""
    content, columns = _make_empty_workbook(sheets)
    positions = {f"xl/worksheets/sheet{n + 1}.xml": n for n in range(len(sheets))}
    with (
        ZipFile(content) as empty,
        atomic_write(path) as draft,
        ZipFile(draft, "w", ZIP_DEFLATED, compresslevel=COMPRESSION_LEVEL) as book,
    ):
        for member in empty.namelist():
            if (position := positions.get(member)) is None:
                book.writestr(member, empty.read(member))
                continue
            sheet, xml = sheets[position], empty.read(member).decode()
            is_huge = len(sheet.rows) * len(columns[position]) >= MIN_ZIP64_CELLS
            task = f"Writing {sheet.name} to {path.name}"
            with book.open(member, "w", force_zip64=is_huge) as file:
                for done, text in _fill_sheet(xml, sheet, columns[position]):
                    file.write(text.encode())
                    yield Progress(task, done, len(sheet.rows))


def _make_empty_workbook(sheets: Sequence[Sheet]) -> tuple[io.BytesIO, list[list[_Column]]]:
    """Return a workbook whose cells are all empty, and the columns of each sheet."""
    # Imported late, so that the window starts without it.
    from xlsxwriter import Workbook
    from xlsxwriter.utility import xl_col_to_name

    layouts = []
    with Workbook(content := io.BytesIO(), {"in_memory": True}) as book:
        bold, left = map(book.add_format, ({"bold": True, "bottom": 1}, {"align": "left"}))
        clock, text = map(book.add_format, (CLOCK_STYLE, TEXT_STYLE))
        for sheet in sheets:
            page, columns = book.add_worksheet(sheet.name), sheet.get_columns(sheet.rows[:0])
            layouts.append(layout := [])
            for number, (title, column) in enumerate(columns.items()):
                width = COLUMN_WIDTHS.get(title, max(len(title) + 4, 12))
                style = {"M": clock, "O": text, "U": text}.get(column.values.dtype.kind)
                if sheet.is_form and number:
                    width, style = FORM_VALUE_WIDTH, left
                page.set_column(number, number, width, style)
                page.write_blank(0, number, None, bold)
                layout.append((xl_col_to_name(number), title, style))
            page.freeze_panes(1, 0)
            if not sheet.is_form:
                page.autofilter(0, 0, len(sheet.rows), len(columns) - 1)
            if sheet.is_warning:
                page.set_tab_color("red")
                page.activate()

    def refer_to(style: Any) -> str:  # Styles are numbered as the workbook is closed.
        return f' s="{style.xf_index}"' if style else ""

    return content, [
        [_Column(letter, title, refer_to(style), refer_to(bold)) for letter, title, style in layout]
        for layout in layouts
    ]


def _fill_sheet(xml: str, sheet: Sheet, columns: list[_Column]) -> Iterator[tuple[int, str]]:
    """Yield the XML of a sheet in pieces, each with the number of rows before it."""
    count = len(sheet.rows)
    before, after = re.split(r"(?<=<sheetData>).*(?=</sheetData>)", xml)
    size = f'<dimension ref="A1:{columns[-1].letter}{count + 1}"'
    header = (f'<c r="{c.letter}1"{c.title_style}{_format_value(c.title)}</c>' for c in columns)
    yield 0, re.sub(r'<dimension ref="[^"]*"', size, before) + f'<row r="1">{"".join(header)}</row>'
    for start in range(0, count, BLOCK_ROWS):
        rows = sheet.rows[start : start + BLOCK_ROWS]
        numbers = list(map(str, range(start + 2, start + 2 + len(rows))))
        cells = map(partial(_format_cells, numbers), columns, sheet.get_columns(rows).values())
        lines = zip(numbers, map("".join, zip(*cells, strict=True)), strict=True)
        yield start, "".join([f'<row r="{number}">{line}</row>' for number, line in lines])
    yield count, after


def _format_cells(rows: list[str], column: _Column, content: ExportColumn) -> list[str]:
    """Return the XML of a column's cells in some rows, and "" where a value is missing."""
    letter, style, values = column.letter, column.style, content.values
    match values.dtype.kind:
        case "f":
            numbers = format_floats(content)
        case "i":
            numbers = map(str, values.tolist())
        case "M":
            numbers = format_floats(ExportColumn((values - EPOCH) / DAY, DAY_DECIMALS))
        case _:  # Most columns of text repeat a few words.
            rests = map(lru_cache(maxsize=None, typed=True)(_format_value), values.tolist())
            pairs = zip(rows, rests, strict=True)
            return [rest and f'<c r="{letter}{row}"{style}{rest}</c>' for row, rest in pairs]
    pairs = zip(rows, numbers, strict=True)
    return [text and f'<c r="{letter}{row}"{style}><v>{text}</v></c>' for row, text in pairs]


def _format_value(value: object) -> str:
    """Return a cell's XML from its type to its value, or "" if the value is missing."""
    if isinstance(value, bool):
        return f' t="b"><v>{value:d}</v>'
    if isinstance(value, int | float):
        return f"><v>{value}</v>" if math.isfinite(value) else ""
    if value is None or value == "":
        return ""
    text = str(value).encode(errors="backslashreplace").decode()
    if len(text) > MAX_CELL_CHARACTERS:
        text = text[: MAX_CELL_CHARACTERS - len(TRUNCATION_MARK)] + TRUNCATION_MARK
    space = "" if text == text.strip() else ' xml:space="preserve"'
    text = NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", escape(text, quote=False))
    return f' t="inlineStr"><is><t{space}>{text}</t></is>'
