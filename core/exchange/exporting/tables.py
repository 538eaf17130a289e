"""A review's tables as CSV."""

import math
from pathlib import Path

import numpy as np

from ...jobs import Job, Progress
from ...review.snapshot import Snapshot
from .columns import BLOCK_ROWS, EVENTS, FRAMES, WINDOWS, Column, Columns, Table
from .csv_file import Lines, table_paths, writing_table
from .origin import notes_of, origin_of, ratings_of
from .planned import check_target


def write_csv(table: Table, review: Snapshot, path: Path) -> Job[None]:
    check_target(review, path)
    check_target(review, table_paths(path)[1])
    review = review.snapshot()
    if table is FRAMES:
        yield from review.predicting()
    rows, origin = table.rows(review), origin_of(review)
    if table is EVENTS:
        origin["notes"] = notes_of(review)
    if table is WINDOWS:
        origin["ratings"] = ratings_of(review)
    with writing_table(path, origin) as add:
        add([table.columns(review, rows[:0])])
        for start in range(0, len(rows), BLOCK_ROWS):
            yield Progress(f"Writing {path.name}", start, len(rows))
            block = table.columns(review, rows[start : start + BLOCK_ROWS])
            add(text_rows(block))


def text_rows(columns: Columns) -> Lines:
    return zip(*map(_cells, columns.values()), strict=True)


def _cells(column: Column) -> list[object]:
    values, decimals = column
    match values.dtype.kind:
        case "f":
            return [f"{x:.{decimals}f}" if math.isfinite(x) else "" for x in values.tolist()]
        case "b":
            return np.where(values, "true", "false").tolist()
        case "M":
            return np.where(np.isnat(values), "", np.datetime_as_string(values)).tolist()
        case _:
            return values.tolist()
