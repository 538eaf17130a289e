"""Write a CSV table, with its provenance in a JSON file beside it."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ..utils import atomic_write_together

FORMULA_START = re.compile(r"[ ']*[-=+@\t\r\n]")
"""Leading apostrophes match too, so that an import can always remove exactly one."""
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]?\d+)?")

CsvRows = Iterable[Iterable[object]]


def table_paths(path: Path) -> list[Path]:
    """Return the two files that `write_table` writes: the table and its provenance file."""
    return [path, path.with_name(f"{path.name}.origin.json")]


@contextmanager
def open_table_writer(
    path: Path, provenance: Mapping[str, object]
) -> Iterator[Callable[[CsvRows], None]]:
    """Open a CSV table for writing, and yield a function that appends rows.

    Neither the table nor its provenance file is replaced unless both could be written.
    """
    with atomic_write_together(*table_paths(path)) as (draft, provenance_draft):
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            table = csv.writer(file)
            yield lambda rows: table.writerows(map(escape_formula, row) for row in rows)
        text = json.dumps(provenance, indent=2, ensure_ascii=False)
        provenance_draft.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def write_table(
    path: Path, header: Sequence[str], rows: CsvRows, provenance: Mapping[str, object]
) -> None:
    """Write a CSV table and its provenance file. None becomes an empty cell."""
    with open_table_writer(path, provenance) as add_rows:
        add_rows([header])
        add_rows(rows)


def escape_formula(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    is_formula = isinstance(value, str) and FORMULA_START.match(value)
    return f"'{value}" if is_formula and not NEGATIVE_NUMBER.fullmatch(str(value)) else value
