"""Tabulate a study's drives and their pooled events, and write any of its tables as CSV or XLSX.

The names and the order of the columns are part of the export formats: add new ones at the end.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ...exchange import PlannedExport, mask_review, open_table_writer, table_paths
from ...exchange.exporting import (
    MAX_SHEET_ROWS,
    TABLES,
    ExportColumn,
    ExportColumns,
    cut_block,
    flatten_provenance,
    format_rows,
    make_text_column,
    write_sheets,
)
from ...review import Review
from ...utils import Job, LidwatchError, Progress
from ..drive import Drive
from ..drive_list import get_metric
from ..overview import OVERVIEW_TABLES, add_attribute_column
from .snapshot import StudySnapshot

TABLE_NAMES = "summary", "events", *OVERVIEW_TABLES
SUFFIXES = ".csv", ".xlsx"
BLOCK_ROWS = 5000
NUMERIC_COLUMNS = {
    "length_s": ("length_s", 3),
    "usable_s": ("usable_s", 3),
    "usable": ("usable", 3),
    "microsleeps": ("microsleeps", 0),
    "microsleeps_confirmed": ("confirmed", 0),
    "peak_perclos": ("peak_perclos", 2),
    "peak_perclos_usable": ("peak_perclos_usable", 3),
    "peak_perclos_time_s": ("peak_perclos_s", 3),
    "peak_ors": ("peak_ors", 2),
    "peak_ors_usable": ("peak_ors_usable", 3),
    "peak_ors_time_s": ("peak_ors_s", 3),
    "queue_items": ("queued", 0),
    "queue_reviewed": ("reviewed", 0),
}
"""For each column of numbers, the attribute of `DriveMetrics` and the decimals to keep."""


def tabulate(snapshot: StudySnapshot, name: str) -> Job[ExportColumns]:
    """Return the columns of one of `TABLE_NAMES`. Only the events need the reviews opened."""
    if name == "events":
        return (yield from _pool_events(snapshot))
    if name == "summary":
        return _tabulate_drives(snapshot)
    return OVERVIEW_TABLES[name](snapshot.overview)


def plan_study_table(snapshot: StudySnapshot, name: str, path: Path) -> PlannedExport:
    """Check `path` and return the export of a table, not yet started."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise LidwatchError(f"{path}: the name must end in {' or '.join(SUFFIXES)}")
    paths = table_paths(path) if suffix == ".csv" else [path]
    for target in paths:
        snapshot.check_target(target)
    return PlannedExport(paths, _write(snapshot, name, path))


def _write(snapshot: StudySnapshot, name: str, path: Path) -> Job[None]:
    columns = yield from tabulate(snapshot, name)
    yield Progress(f"Writing {path.name}", 0, 1)
    provenance, count = snapshot.build_provenance(), len(next(iter(columns.values())).values)
    if path.suffix.lower() == ".csv":
        with open_table_writer(path, provenance) as add_rows:
            add_rows([columns])
            for start in range(0, count, BLOCK_ROWS):
                yield Progress(f"Writing {path.name}", start, count)
                add_rows(format_rows(cut_block(columns, start)))
    elif count > MAX_SHEET_ROWS:
        raise LidwatchError(f"{path}: {count:,} rows are too many for a workbook; write a .csv")
    else:
        origin = _tabulate_provenance(provenance["drives"])
        yield from write_sheets(path, {name: columns, "origin": origin})


def _tabulate_drives(snapshot: StudySnapshot) -> ExportColumns:
    drives = snapshot.drives

    def collect(field: str) -> list[Any]:
        return [get_metric(drive, field) for drive in drives]

    def collect_numbers(field: str, decimals: int) -> ExportColumn:
        return ExportColumn(np.array(collect(field), np.float64), decimals)

    columns = {
        "recording": make_text_column([drive.name for drive in drives]),
        "driver_id": make_text_column(collect("driver_id")),
        "status": make_text_column([drive.stage.value for drive in drives]),
        **{name: collect_numbers(*source) for name, source in NUMERIC_COLUMNS.items()},
        "ors_by": make_text_column(collect("ors_by")),
        "synthetic": make_text_column(
            [d.cached and str(d.cached.recording_info.synthetic).lower() for d in drives]
        ),
        "notices": make_text_column([" ".join(snapshot.list_notices(drive)) for drive in drives]),
        "possible_microsleeps": collect_numbers("possible_microsleeps", 0),
        "microsleeps_per_hour": collect_numbers("per_hour", 3),
        "longest_closure_s": collect_numbers("longest_closure_s", 3),
        "clock_time": ExportColumn(np.array(collect("start"), "datetime64[s]")),
        "clock_status": make_text_column(
            start and ("confirmed" if confirmed else "unconfirmed")
            for start, confirmed in zip(collect("start"), collect("clock_confirmed"), strict=True)
        ),
    }
    _add_attributes(snapshot, columns, drives, np.arange(len(drives)))
    return columns


def _add_attributes(
    snapshot: StudySnapshot, columns: ExportColumns, drives: Sequence[Drive], of_row: np.ndarray
) -> None:
    """Add a column for each attribute, given each row's index into `drives`."""
    position = {drive.path: row for row, drive in enumerate(snapshot.pool.drives)}
    rows = np.array([position[drive.path] for drive in drives], np.intp)[of_row]
    for name, values in snapshot.pool.attributes.items():
        add_attribute_column(columns, name, ExportColumn(make_text_column(values).values[rows]))


def _pool_events(snapshot: StudySnapshot) -> Job[ExportColumns]:
    """Join the events of the fully analysed drives. A column that a drive lacks is empty for it."""
    table, parts = TABLES["events"], []
    drives = [drive for drive in snapshot.drives if get_metric(drive, "usable") is not None]
    if not drives:
        raise LidwatchError(
            f"{snapshot.study.folder}: no drive is fully analysed, so none has events"
        )
    for done, drive in enumerate(drives):
        yield Progress("Reading the events", done, len(drives))
        with Review.open(drive.path, read_only=True) as review:
            state = mask_review(review.state, snapshot.pseudonyms)
        parts.append(table.get_columns(state, table.get_rows(state)))
    lengths = [len(part["kind"].values) for part in parts]
    examples = {name: column for part in parts for name, column in part.items()}
    columns = {}
    for name, example in examples.items():
        blank = np.nan if example.values.dtype.kind == "f" else ""
        pieces = [
            part.pop(name).values if name in part else np.full(length, blank)
            for part, length in zip(parts, lengths, strict=True)
        ]
        columns[name] = example._replace(values=np.concatenate(pieces))
    of_row = np.repeat(np.arange(len(drives)), lengths)
    for name, values in (
        ("recording", [drive.name for drive in drives]),
        ("driver_id", [get_metric(drive, "driver_id") for drive in drives]),
    ):
        columns[name] = ExportColumn(make_text_column(values).values[of_row])
    _add_attributes(snapshot, columns, drives, of_row)
    return columns


def _tabulate_provenance(provenances: Sequence[dict[str, Any]]) -> ExportColumns:
    """Return the drives' provenance as a table, with a column for each key."""
    rows = [dict(flatten_provenance(provenance)) for provenance in provenances]
    items = dict.fromkeys(["row", *(item for row in rows for item in row)])
    return {item: make_text_column([row.get(item) for row in rows]) for item in items}
