"""Write a review's or a study's tables to the sheets of a workbook."""

import json
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...review import ReviewState
from ...utils import Job
from ..provenance import UNFINISHED_MARK, build_provenance, is_finished, list_notices
from ..targets import check_target
from .tables import TABLES, ExportColumn, ExportColumns, ExportTable, make_text_column
from .xlsx import MAX_SHEET_ROWS, Sheet, write_xlsx


def write_workbook(review: ReviewState, path: Path) -> Job[None]:
    """Write every table of a review to its own sheet, and the provenance to a last sheet."""
    check_target(review, path)
    yield from review.compute_predictions()
    sheets = [sheet for table in TABLES.values() for sheet in _plan_sheets(table, review)]
    items, values = zip(*flatten_provenance(build_provenance(review)), strict=True)
    origin = {"item": make_text_column(items), "value": ExportColumn(np.array(values, object))}
    sheets.append(_plan_sheet("origin", origin)._replace(is_form=True))
    if not is_finished(review):
        notices = {"notices": make_text_column(list_notices(review))}
        sheets.append(_plan_sheet(UNFINISHED_MARK, notices)._replace(is_form=True, is_warning=True))
    yield from write_xlsx(path, sheets)


def write_sheets(path: Path, sheets: Mapping[str, ExportColumns]) -> Job[None]:
    """Write a workbook from columns by sheet name. Each table must fit on one sheet."""
    return write_xlsx(path, [_plan_sheet(name, columns) for name, columns in sheets.items()])


def flatten_provenance(
    provenance: Mapping[str, Any], prefix: str = ""
) -> Iterator[tuple[str, object]]:
    """Yield the items of nested provenance under dotted keys, such as "recording.name"."""
    for key, value in provenance.items():
        if isinstance(value, Mapping):
            yield from flatten_provenance(value, f"{prefix}{key}.")
        elif isinstance(value, list | tuple):
            yield f"{prefix}{key}", json.dumps(value, ensure_ascii=False)
        else:
            yield f"{prefix}{key}", value


def _plan_sheet(name: str, columns: ExportColumns) -> Sheet:
    def get_columns(rows: range) -> ExportColumns:
        return {key: each._replace(values=each.values[rows]) for key, each in columns.items()}

    return Sheet(name, range(len(next(iter(columns.values())).values)), get_columns)


def _plan_sheets(table: ExportTable, review: ReviewState) -> Iterator[Sheet]:
    """Spread a table over as many sheets as it needs."""
    rows = table.get_rows(review)
    for page, first in enumerate(range(0, max(len(rows), 1), MAX_SHEET_ROWS), 1):
        name = table.name if page == 1 else f"{table.name} {page}"
        yield Sheet(name, rows[first : first + MAX_SHEET_ROWS], partial(table.get_columns, review))
