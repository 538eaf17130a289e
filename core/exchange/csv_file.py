"""A CSV table, with the origin of its figures in a JSON file beside it."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..utils.files import atomic_write_together

FORMULA_START = re.compile(r"[ ']*[-=+@\t\r\n]")
"""Apostrophes of the user's own count too, so that exactly one can always be taken off again."""
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]?\d+)?")

CsvRows = Iterable[Iterable[object]]


def table_paths(path: Path) -> list[Path]:
    """The files that `write_table` writes: the table and its origin."""
    return [path, path.with_name(f"{path.name}.origin.json")]


@contextmanager
def open_table_writer(
    path: Path, provenance: Mapping[str, object]
) -> Iterator[Callable[[CsvRows], None]]:
    """Give a function that adds rows. Neither file is replaced unless both could be written."""
    with atomic_write_together(*table_paths(path)) as (draft, origin_draft):
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            table = csv.writer(file)
            yield lambda rows: table.writerows(map(escape_formula, row) for row in rows)
        text = json.dumps(provenance, indent=2, ensure_ascii=False)
        origin_draft.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def write_table(
    path: Path, header: Sequence[str], rows: CsvRows, provenance: Mapping[str, object]
) -> None:
    """None is an empty cell."""
    with open_table_writer(path, provenance) as add:
        add([header])
        add(rows)


def escape_formula(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    formula = isinstance(value, str) and FORMULA_START.match(value)
    return f"'{value}" if formula and not NEGATIVE_NUMBER.fullmatch(str(value)) else value
