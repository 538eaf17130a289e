"""Export a study as one table with a row for each drive, as CSV or XLSX."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..exchange import (
    PlannedExport,
    check_output_path,
    refuse_to_overwrite_recording,
    table_paths,
    write_table,
)
from ..exchange.exporting import (
    ExportColumn,
    ExportColumns,
    flatten_provenance,
    format_rows,
    make_text_column,
    write_sheets,
)
from ..review import TableSource
from ..utils import Job, LidwatchError, Progress
from .drive import Drive
from .drive_list import get_metric
from .study import Study

SUFFIXES = ".csv", ".xlsx"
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


def plan_summary_table(study: Study, drives: Sequence[Drive], path: Path) -> PlannedExport:
    """Check `path` and return the export of the table, not yet started."""
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise LidwatchError(f"{path}: the name must end in {' or '.join(SUFFIXES)}")
    paths = table_paths(path) if suffix == ".csv" else [path]
    for target in paths:
        check_output_path(target)
        for drive in drives:
            refuse_to_overwrite_recording(drive.recording, target)
            source = drive.review and target.exists() and TableSource.load(drive.review)
            if drive.review and source:
                refuse_to_overwrite_recording(source.locate_table(drive.review), target)
    return PlannedExport(paths, _write_summary_table(study, drives, path))


def _write_summary_table(study: Study, drives: Sequence[Drive], path: Path) -> Job[None]:
    yield Progress(f"Writing {path.name}", 0, 1)
    columns = _build_columns(drives)
    provenances = [
        {"row": drive.name, **drive.cached.summary.provenance} for drive in drives if drive.cached
    ]
    if path.suffix.lower() == ".csv":
        write_table(path, list(columns), format_rows(columns), study.build_provenance(provenances))
    else:
        yield from write_sheets(
            path, {"summary": columns, "origin": _tabulate_provenance(provenances)}
        )


def _build_columns(drives: Sequence[Drive]) -> ExportColumns:
    def collect(field: str) -> list[Any]:
        return [get_metric(drive, field) for drive in drives]

    return {
        "recording": make_text_column([drive.name for drive in drives]),
        "driver_id": make_text_column(collect("driver_id")),
        "status": make_text_column([drive.stage.value for drive in drives]),
        **{
            name: ExportColumn(np.array(collect(field), np.float64), decimals)
            for name, (field, decimals) in NUMERIC_COLUMNS.items()
        },
        "ors_by": make_text_column(collect("ors_by")),
        "synthetic": make_text_column(
            [d.cached and str(d.cached.recording_info.synthetic).lower() for d in drives]
        ),
        "notices": make_text_column([" ".join(drive.notices) for drive in drives]),
        "possible_microsleeps": ExportColumn(np.array(collect("possible_microsleeps"), np.float64)),
    }


def _tabulate_provenance(provenances: Sequence[dict[str, Any]]) -> ExportColumns:
    """Return the drives' provenance as a table, with a column for each key."""
    rows = [dict(flatten_provenance(provenance)) for provenance in provenances]
    items = dict.fromkeys(["row", *(item for row in rows for item in row)])
    return {item: make_text_column([row.get(item) for row in rows]) for item in items}
