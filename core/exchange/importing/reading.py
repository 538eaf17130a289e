"""Recognise the format of a file to import, and read its contents."""

import json
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from ...utils import Job, LidwatchError, Progress
from ...utils.tables import (
    InputRow,
    InputTable,
    RowSource,
    find_table,
    find_tables,
    list_row_sources,
)
from ..csv_file import table_paths
from . import boris, rating_logs, table_layouts
from .contents import FileContents, read_document
from .elan import read_elan
from .openlabel import read_openlabel

TableReader = Callable[[InputTable, FileContents], Iterator[InputRow]]
"""Adds a table's rows to the contents, and yields each row so that progress can be reported."""

DOCUMENT_READERS = {".eaf": read_elan, ".json": read_openlabel}
TABLE_LAYOUTS: dict[Callable[[list[str]], bool], TableReader] = {
    boris.is_aggregated: boris.read_aggregated,
    boris.is_tabular: boris.read_tabular,
    table_layouts.is_frames_table: table_layouts.read_frames_table,
    table_layouts.is_events_table: table_layouts.read_events_table,
    table_layouts.is_notes_table: table_layouts.read_notes_table,
    rating_logs.is_rating_log: rating_logs.read_rating_log,
    table_layouts.is_ranges_table: table_layouts.read_ranges_table,
}
"""A test of the header, and the reader to use if it passes. The first that passes wins."""
EXPECTED_COLUMNS = (
    "frame and eye_state, start_s, end_s and eye_state, a time and ORS or KSS, our events' columns"
    " or BORIS's"
)
MAX_LABELS = 1_000_000
PROGRESS_ROWS = 2000


def read_contents(path: Path) -> Job[FileContents]:
    """Read the labels, events, ratings and notes of a table, an ELAN file or an OpenLABEL file."""
    task = f"Reading {path.name}"
    yield Progress(task, 0, 100)
    if read := DOCUMENT_READERS.get(path.suffix.lower()):
        contents = read(path)
    else:
        contents = yield from _read_tables(path, task)
    if not (contents.labels or contents.events or contents.ratings or contents.notes):
        for where, cause in contents.tier_errors.values():
            raise contents.make_error(where, cause)
        raise LidwatchError(f"{path}: holds no labels or ratings")
    return contents


def _read_tables(path: Path, task: str) -> Job[FileContents]:
    contents, table_by_scale = FileContents(path), {}
    sources = list_row_sources(path)
    for table in find_tables(path, sources, _is_known_layout, EXPECTED_COLUMNS):
        ratings_before = len(contents.ratings)
        read_rows = next(reader for fits, reader in TABLE_LAYOUTS.items() if fits(table.header))
        # Only a sheet of frames has many rows to a label, and BORIS's tabular events have two.
        if read_rows is not table_layouts.read_frames_table:
            table.check_size(MAX_LABELS * (2 if read_rows is boris.read_tabular else 1))
        for row in read_rows(table, contents):
            if row.line % PROGRESS_ROWS == 0:
                if len(contents.labels) > MAX_LABELS:
                    raise row.error(f"a file may hold {MAX_LABELS:,} labels at most; split it")
                yield Progress(task, round(100 * row.fraction_read), 100)
        for scale in {rating.scale for rating in contents.ratings[ratings_before:]}:
            if (other := table_by_scale.setdefault(scale, table)) is not table:
                cause = f"the sheet {other.source.sheet} has {scale} too; save one by itself"
                raise table.error(table.header_row, cause)
    _read_provenance(contents, sources)
    return contents


def _is_known_layout(header: list[str]) -> bool:
    return any(fits(header) for fits in TABLE_LAYOUTS)


def _read_provenance(contents: FileContents, sources: Sequence[RowSource]) -> None:
    """Read an export's provenance from its "origin" sheet, or from the file beside it."""
    path = contents.path
    sheet, provenance_file = sources[0].sheet, table_paths(path)[1]
    try:
        if origin := [source for source in sources if source.sheet == "origin"]:
            table = find_table(path, origin, bool)
            contents.load_provenance(_read_provenance_sheet(table), "its sheet origin")
        elif not sheet and provenance_file.is_file():
            contents.load_provenance(
                json.loads(read_document(provenance_file)), provenance_file.name
            )
    except (AttributeError, OverflowError, RecursionError, TypeError, ValueError) as error:
        where = "sheet origin" if sheet else provenance_file.name
        raise contents.make_error(where, "it is damaged; export again, or delete it") from error


def _read_provenance_sheet(table: InputTable) -> dict[str, dict[str, object]]:
    provenance: dict[str, dict[str, object]] = {}
    for row in table:
        section, _, name = row.text("item").partition(".")
        value = row.text("value")
        provenance.setdefault(section, {})[name] = (
            json.loads(value) if name == "frames_kept" else value
        )
    return provenance
