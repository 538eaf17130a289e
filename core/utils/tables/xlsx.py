"""Stream the rows of an XLSX workbook's sheets as lists of strings.

openpyxl reads the list of sheets and the number formats. The cells are taken from the XML here,
as its own reader takes several times as long. calamine is quicker still, but it holds a whole
sheet in memory, cannot be cancelled, and needs gigabytes for one stray cell far from the table.
"""

import re
import warnings
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any
from xml.etree.ElementTree import Element, TreeBuilder, XMLParser

from defusedxml.ElementTree import fromstring, iterparse
from openpyxl.packaging.relationship import get_dependents
from openpyxl.reader.workbook import WorkbookParser
from openpyxl.styles.stylesheet import Stylesheet
from openpyxl.utils import column_index_from_string
from openpyxl.utils.datetime import from_excel, from_ISO8601
from openpyxl.xml.constants import ARC_ROOT_RELS, ARC_STYLE, SHEET_MAIN_NS

from ..archive import ARCHIVE_ERRORS, Archive
from ..errors import LidwatchError
from ..text import format_timecode
from ..untrusted import sanitise_message
from .cells import SheetNumber

MAX_UNPACKED_BYTES = 10**9
MAX_SHEET_ROWS = 1 << 20
CHUNK_BYTES = 1 << 13
"""More elements at a time would keep the garbage collector busy."""
WORKBOOK_ERRORS = *ARCHIVE_ERRORS, AttributeError
"""openpyxl also raises `AttributeError` when a required XML element is missing."""
SHEET_DATA, STRINGS, VALUE, INLINE_STRING, TEXT, RUN = (
    f"{{{SHEET_MAIN_NS}}}{name}" for name in ("sheetData", "sst", "v", "is", "t", "r")
)
ESCAPED_CHARACTER = re.compile(r"_x(00[01][0-9A-F]|005F|FFF[EF])_", re.IGNORECASE)
"""How XLSX writes the characters that XML cannot hold, and an underscore that could begin one."""


class Workbook:
    """The sheets of an XLSX file, and what they share. It keeps no file open."""

    def __init__(self, path: Path) -> None:
        self.path = path
        with self._open() as archive, warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns about parts that are not used.
            links = get_dependents(archive, ARC_ROOT_RELS)
            main = {link.Type.rpartition("/")[2]: link.target for link in links}["officeDocument"]
            book, members = WorkbookParser(archive, main, keep_links=False), set(archive.namelist())
            book.parse()
            self.sheets = [
                SheetSource(self, sheet.name, link.target)
                for sheet, link in book.find_sheets()
                if link.target in members and "chartsheet" not in link.Type
            ]
            if not self.sheets:
                raise ValueError("it has no sheets")
            self._epoch = book.wb.epoch
            parts: Any = book.rels  # openpyxl's type stubs are wrong about this and the styles.
            self._strings_member = next(
                (link.target for link in parts.values() if "sharedStrings" in link.Type), ""
            )
            xml: Any = fromstring(archive.read(ARC_STYLE) if ARC_STYLE in members else "<none/>")
            styles: Any = Stylesheet.from_tree(xml)
            self._date_styles = set(map(str, styles.date_formats))
            self._duration_styles = set(map(str, styles.timedelta_formats))

    @contextmanager
    def _open(self, cause: str = "is not an XLSX workbook, or is damaged") -> Iterator[Archive]:
        """Open the file unless it is a zip bomb. `cause` explains any damage found in the block."""
        try:
            remedy = "; save the sheet as CSV"
            with Archive.open_checked(self.path, MAX_UNPACKED_BYTES, remedy) as archive:
                yield archive
        except WORKBOOK_ERRORS as error:
            raise LidwatchError(f"{self.path}: {cause}") from error

    @cached_property
    def _shared_strings(self) -> list[str]:
        with self._open() as archive:
            items = _stream_children(archive, self._strings_member, STRINGS)
            return [_join_runs(item) for item, _ in items]

    def read_rows(self, source: "SheetSource") -> Generator[tuple[int, list[str], float]]:
        """Yield each row of a sheet with its number from 1, and the fraction read so far."""
        with (
            self._open(f"the sheet {sanitise_message(source.sheet)} is damaged") as archive,
            closing(_stream_children(archive, source.member, SHEET_DATA)) as rows,
        ):
            last = 0
            for row, fraction_read in rows:
                number = int(float(row.get("r", last + 1)))
                if not last < number <= MAX_SHEET_ROWS:
                    raise ValueError("a row is out of order, or beyond what XLSX allows")
                for empty in range(last + 1, number):
                    yield empty, [], fraction_read
                yield number, self._read_cells(row), fraction_read
                last = number

    def _read_cells(self, row: Element) -> list[str]:
        cells, column = [], 0
        for cell in row:
            kind, place = cell.get("t"), cell.get("r")
            if kind == "inlineStr":
                item = cell.find(INLINE_STRING)
                text = "" if item is None else _join_runs(item)
            elif not (text := cell.findtext(VALUE, "")):
                pass
            elif kind and kind != "n":
                text = self._read_typed(kind, text)
            elif (style := cell.get("s", "0")) in self._date_styles:
                text = self._read_date(float(text), style in self._duration_styles)
            else:
                text = _read_number(text)
            column = column_index_from_string(place.rstrip("0123456789")) if place else column + 1
            if column == len(cells) + 1:
                cells.append(text)
            else:  # Empty cells are not stored.
                cells += [""] * (column - len(cells))
                cells[column - 1] = text
        return cells

    def _read_typed(self, kind: str, value: str) -> str:
        """Return the text of a cell that holds no number."""
        match kind:
            case "s":
                return self._shared_strings[int(value)]
            case "b":
                return str(bool(int(value)))
            case "d":
                return _format_time(from_ISO8601(value))
            case _:  # The text that a formula gave, or an error such as #N/A.
                return _unescape(value)

    def _read_date(self, days: float, is_duration: bool) -> str:
        try:
            return _format_time(from_excel(days, self._epoch, is_duration))
        except (OverflowError, ValueError):
            return "#VALUE!"


@dataclass(frozen=True)
class SheetSource:
    """One sheet of a workbook."""

    book: Workbook
    sheet: str
    member: str
    """The name of its XML in the archive."""
    delimiter = ""

    def lines(self) -> Generator[tuple[int, list[str], float]]:
        return self.book.read_rows(self)


def _stream_children(archive: Archive, member: str, tag: str) -> Generator[tuple[Element, float]]:
    """Yield the children of the element `tag`, each with the fraction of the XML read so far."""
    size = archive.getinfo(member).file_size
    with archive.open(member) as file:
        next(iterparse(file, ("start",), forbid_dtd=True))  # Entities would be expanded below.
        file.seek(0)
        # Watching the tree grow is quicker than handling an event for each element.
        builder, parent = TreeBuilder(), None
        document, parser = builder.start("document", {}), XMLParser(target=builder)
        while chunk := file.read(CHUNK_BYTES):
            parser.feed(chunk)
            parent = _find_near_root(document, tag) if parent is None else parent
            if parent is not None:
                whole, fraction_read = parent[:-1], file.tell() / size
                del parent[:-1]
                yield from ((child, fraction_read) for child in whole)
        parser.close()
    parent = _find_near_root(document, tag)
    yield from ((child, 1) for child in (() if parent is None else parent))


def _find_near_root(document: Element, tag: str) -> Element | None:
    found = document.find(tag)
    return document[0].find(tag) if found is None and len(document) else found


@lru_cache(maxsize=1 << 13)  # Measurements are rounded, so most of them repeat.
def _read_number(value: str) -> str:
    """Return a number's shortest text. Excel stores 0.3 as 0.29999999999999999."""
    return str(int(value)) if value.lstrip("-").isdigit() else SheetNumber(float(value))


def _join_runs(item: Element) -> str:
    """Return a string's text, without its formatting and its phonetic guide."""
    text = item.findtext(TEXT, "")
    for run in item.findall(RUN):
        text += run.findtext(TEXT, "")
    return _unescape(text) if "_x" in text else text


def _unescape(text: str) -> str:
    return ESCAPED_CHARACTER.sub(lambda match: chr(int(match[1], 16)), text)


def _format_time(value: object) -> str:
    return format_timecode(value.total_seconds()) if isinstance(value, timedelta) else str(value)
