"""Telling what a file is, and reading all that it says."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ...utils.tables.reader import InputRow, InputTable, NoHeaderError, read_table
from ...utils.tables.sheets import list_row_sources
from ..exporting.elan import read_elan
from ..exporting.openlabel import read_openlabel
from . import rating_logs, table_layouts
from .contents import FileContents
from .provenance import read_provenance

DOCUMENT_READERS = {".eaf": read_elan, ".json": read_openlabel}
TABLE_LAYOUTS: dict[
    Callable[[list[str]], bool], Callable[[InputTable, FileContents], Iterator[InputRow]]
] = {
    table_layouts.is_boris_aggregated: table_layouts.read_boris_aggregated,
    table_layouts.is_boris_tabular: table_layouts.read_boris_tabular,
    table_layouts.is_frames_table: table_layouts.read_frames_table,
    table_layouts.is_events_table: table_layouts.read_events_table,
    table_layouts.is_notes_table: table_layouts.read_notes_table,
    rating_logs.is_rating_log: rating_logs.read_rating_log,
}
EXPECTED_COLUMNS = "frame and eye_state, a time and ORS or KSS, our events' columns or BORIS's"
MAX_LABELS = 1_000_000
PROGRESS_ROWS = 2000


def read_contents(path: Path) -> Job[FileContents]:
    task = f"Reading {path.name}"
    yield Progress(task, 0, 100)
    if read := DOCUMENT_READERS.get(path.suffix.lower()):
        contents = read(path)
    else:
        contents = FileContents(path)
        rated_in = {}
        for table in _find_tables(path):
            rated = len(contents.ratings)
            read_rows = next(reader for fits, reader in TABLE_LAYOUTS.items() if fits(table.header))
            for row in read_rows(table, contents):
                if row.line % PROGRESS_ROWS == 0:
                    if len(contents.labels) > MAX_LABELS:
                        raise row.error(f"a file may hold {MAX_LABELS:,} labels at most")
                    yield Progress(task, round(100 * row.fraction_read), 100)
            for scale in {rating.scale for rating in contents.ratings[rated:]}:
                if (other := rated_in.setdefault(scale, table)) is not table:
                    cause = f"the sheet {other.reading.sheet} has {scale} too; save one by itself"
                    raise table.error(table.header_row, cause)
        read_provenance(contents)
    if not (contents.labels or contents.events or contents.ratings or contents.notes):
        raise LidwatchError(f"{path}: holds no labels or ratings")
    return contents


def _find_tables(path: Path) -> list[InputTable]:
    """Of a workbook, each sheet that is in a known layout."""
    tables, failure = [], None
    for sheet in dict.fromkeys(reading.sheet or None for reading in list_row_sources(path, None)):
        try:
            tables.append(read_table(path, _is_known_layout, sheet, EXPECTED_COLUMNS))
        except NoHeaderError as error:
            failure = error
    if failure and not tables:
        raise failure
    return tables


def _is_known_layout(header: list[str]) -> bool:
    return any(fits(header) for fits in TABLE_LAYOUTS)
