"""One table for a whole study, with a row for each drive, as CSV or XLSX."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from ..errors import LidwatchError
from ..exchange.exporting.columns import Column, Columns, text_column
from ..exchange.exporting.csv_file import table_paths, write_table
from ..exchange.exporting.planned import Planned, check_place
from ..exchange.exporting.tables import text_rows
from ..exchange.exporting.workbook import flat, write_sheets
from ..jobs import Job, Progress
from ..signal_tables.source import TableSource
from ..sources.own_files import spare_recording
from .drive import Drive
from .study import Study
from .view import figure

SUFFIXES = ".csv", ".xlsx"
# The field of `Figures` behind each column of numbers, and its decimals.
NUMBERS = {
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


def plan_summary(study: Study, drives: Sequence[Drive], path: Path) -> Planned:
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise LidwatchError(f"{path}: the name must end in {' or '.join(SUFFIXES)}")
    paths = table_paths(path) if suffix == ".csv" else [path]
    for target in paths:
        check_place(target)
        for drive in drives:
            spare_recording(drive.recording, target)
            source = drive.review and target.exists() and TableSource.load(drive.review)
            if drive.review and source:
                spare_recording(source.table_of(drive.review), target)
    return Planned(paths, _write(study, drives, path))


def _write(study: Study, drives: Sequence[Drive], path: Path) -> Job[None]:
    yield Progress(f"Writing {path.name}", 0, 1)
    columns = _columns(drives)
    origins = [{"row": drive.name, **drive.kept.digest.origin} for drive in drives if drive.kept]
    if path.suffix.lower() == ".csv":
        write_table(path, list(columns), text_rows(columns), study.origin(origins))
    else:
        yield from write_sheets(path, {"summary": columns, "origin": _side_by_side(origins)})


def _columns(drives: Sequence[Drive]) -> Columns:
    def of_figures(field: str) -> list[Any]:
        return [figure(drive, field) for drive in drives]

    return {
        "recording": text_column([drive.name for drive in drives]),
        "driver_id": text_column(of_figures("driver_id")),
        "status": text_column([drive.stage.value for drive in drives]),
        **{
            name: Column(np.array(of_figures(field), np.float64), decimals)
            for name, (field, decimals) in NUMBERS.items()
        },
        "ors_by": text_column(of_figures("ors_by")),
        "synthetic": text_column([d.kept and str(d.kept.about.synthetic).lower() for d in drives]),
        "notices": text_column([" ".join(drive.remarks) for drive in drives]),
    }


def _side_by_side(origins: Sequence[dict[str, Any]]) -> Columns:
    rows = [dict(flat(origin)) for origin in origins]
    items = dict.fromkeys(["row", *(item for row in rows for item in row)])
    return {item: text_column([row.get(item) for row in rows]) for item in items}
