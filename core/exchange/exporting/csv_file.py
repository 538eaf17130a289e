"""A CSV table, with the origin of its figures in a JSON file beside it."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from ...system.files import replacing_together

FORMULA = re.compile(r"[ ']*[-=+@\t\r\n]")
"""Apostrophes of the user's own count too, so that exactly one can always be taken off again."""
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]?\d+)?")

Lines = Iterable[Iterable[object]]


def table_paths(path: Path) -> list[Path]:
    """The files that `write_table` writes: the table and its origin."""
    return [path, path.with_name(f"{path.name}.origin.json")]


@contextmanager
def writing_table(path: Path, origin: Mapping[str, object]) -> Iterator[Callable[[Lines], None]]:
    """Give a function that adds rows. Neither file is replaced unless both could be written."""
    with replacing_together(*table_paths(path)) as (draft, origin_draft):
        with draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
            table = csv.writer(file)
            yield lambda rows: table.writerows(map(as_cell, row) for row in rows)
        text = json.dumps(origin, indent=2, ensure_ascii=False)
        origin_draft.write_text(f"{text}\n", encoding="utf-8", errors="backslashreplace")


def write_table(
    path: Path, header: Sequence[str], rows: Lines, origin: Mapping[str, object]
) -> None:
    """None is an empty cell."""
    with writing_table(path, origin) as add:
        add([header])
        add(rows)


def as_cell(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    formula = isinstance(value, str) and FORMULA.match(value)
    return f"'{value}" if formula and not NEGATIVE_NUMBER.fullmatch(str(value)) else value
