"""Telling what a file is, and reading all that it says."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ...errors import LidwatchError
from ...jobs import Job, Progress
from ...tables.reader import NoHeaderError, Row, Table, read_table
from ...tables.sheets import readings
from ..elan import read_elan
from ..openlabel import read_openlabel
from . import boris, logs, sheets
from .contents import Contents
from .provenance import read_origin

DOCUMENTS = {".eaf": read_elan, ".json": read_openlabel}
LAYOUTS: dict[Callable[[list[str]], bool], Callable[[Table, Contents], Iterator[Row]]] = {
    boris.is_aggregated: boris.read_aggregated,
    boris.is_tabular: boris.read_tabular,
    sheets.is_frames: sheets.read_frames,
    sheets.is_events: sheets.read_events,
    sheets.is_notes: sheets.read_notes,
    logs.is_log: logs.read_log,
}
EXPECTED = "frame and eye_state, a time and ORS or KSS, our events' columns or BORIS's"
MOST_LABELS = 1_000_000
REPORT_EVERY_ROWS = 2000


def read_contents(path: Path) -> Job[Contents]:
    task = f"Reading {path.name}"
    yield Progress(task, 0, 100)
    if read := DOCUMENTS.get(path.suffix.lower()):
        contents = read(path)
    else:
        contents = Contents(path)
        rated_in = {}
        for table in _tables(path):
            rated = len(contents.ratings)
            read_rows = next(reader for fits, reader in LAYOUTS.items() if fits(table.header))
            for row in read_rows(table, contents):
                if row.line % REPORT_EVERY_ROWS == 0:
                    if len(contents.labels) > MOST_LABELS:
                        raise row.error(f"a file may hold {MOST_LABELS:,} labels at most")
                    yield Progress(task, round(100 * row.share), 100)
            for scale in {rating.scale for rating in contents.ratings[rated:]}:
                if (other := rated_in.setdefault(scale, table)) is not table:
                    cause = f"the sheet {other.reading.sheet} has {scale} too; save one by itself"
                    raise table.error(table.header_row, cause)
        read_origin(contents)
    if not (contents.labels or contents.events or contents.ratings or contents.notes):
        raise LidwatchError(f"{path}: holds no labels or ratings")
    return contents


def _tables(path: Path) -> list[Table]:
    """Of a workbook, each sheet that is in a known layout."""
    tables, failure = [], None
    for sheet in dict.fromkeys(reading.sheet or None for reading in readings(path, None)):
        try:
            tables.append(read_table(path, _known, sheet, EXPECTED))
        except NoHeaderError as error:
            failure = error
    if failure and not tables:
        raise failure
    return tables


def _known(header: list[str]) -> bool:
    return any(fits(header) for fits in LAYOUTS)
