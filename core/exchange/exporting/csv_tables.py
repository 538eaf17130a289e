"""Write a review's tables as CSV."""

import math
from functools import lru_cache
from pathlib import Path

import numpy as np

from ...review import ReviewState
from ...utils import Job, Progress
from ..csv_file import CsvRows, EscapedRow, escape_formula, open_table_writer, table_paths
from ..provenance import build_provenance, serialise_notes, serialise_ratings
from ..targets import check_target
from .tables import BLOCK_ROWS, EVENTS, FRAMES, WINDOWS, ExportColumn, ExportColumns, ExportTable


def write_csv(table: ExportTable, review: ReviewState, path: Path) -> Job[None]:
    """Write one table of a review as CSV, a block of rows at a time, with its provenance file."""
    check_target(review, path)
    check_target(review, table_paths(path)[1])
    if table is FRAMES:
        yield from review.compute_predictions()
    rows, provenance = table.get_rows(review), build_provenance(review)
    if table is EVENTS:
        provenance["notes"] = serialise_notes(review)
    if table is WINDOWS:
        provenance["ratings"] = serialise_ratings(review)
    with open_table_writer(path, provenance) as add_rows:
        add_rows([table.get_columns(review, rows[:0])])
        for start in range(0, len(rows), BLOCK_ROWS):
            yield Progress(f"Writing {path.name}", start, len(rows))
            block = table.get_columns(review, rows[start : start + BLOCK_ROWS])
            add_rows(format_rows(block))


def format_rows(columns: ExportColumns) -> CsvRows:
    """Turn columns into rows of CSV cells. A missing value becomes an empty cell."""
    return map(EscapedRow, zip(*map(_format_cells, columns.values()), strict=True))


def _format_cells(column: ExportColumn) -> list[object]:
    values, decimals = column
    match values.dtype.kind:
        case "f":
            return [f"{x:.{decimals}f}" if math.isfinite(x) else "" for x in values.tolist()]
        case "b":
            return np.where(values, "true", "false").tolist()
        case "M":
            return np.where(np.isnat(values), "", np.datetime_as_string(values)).tolist()
        case "i":
            return values.tolist()
        case _:
            # Most columns of text repeat a few words.
            return list(map(lru_cache(maxsize=None, typed=True)(escape_formula), values.tolist()))
