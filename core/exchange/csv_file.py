"""A CSV table, with the origin of its figures in a JSON file beside it."""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ..files import replacing

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r", "\n")
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]?\d+)?")


def table_paths(path: Path) -> list[Path]:
    """The files that `write_table` writes: the table and its origin."""
    return [path, path.with_name(f"{path.name}.origin.json")]


def write_table(
    path: Path,
    header: Sequence[str],
    rows: Iterable[Sequence[object]],
    origin: Mapping[str, object],
) -> None:
    """None is an empty cell. Neither file is replaced unless both could be written."""
    _, origin_path = table_paths(path)
    with replacing(path) as draft:
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            table = csv.writer(file)
            table.writerow(header)
            table.writerows(map(as_cell, row) for row in rows)
        with replacing(origin_path) as origin_draft:
            text = json.dumps(origin, indent=2, ensure_ascii=False)
            origin_draft.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def as_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    formula = isinstance(value, str) and value.lstrip(" ").startswith(FORMULA_STARTS)
    return f"'{value}" if formula and not NEGATIVE_NUMBER.fullmatch(str(value)) else value
