"""Write a CSV table, with its provenance in a JSON file beside it."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path

from ..utils import Drafts, prepare_folder, replace_together, wrap_os_error

FORMULA_PLACE = re.compile(r"""\A(?=[ ']*[-=+@\t\r\n])|(?<=[;\t\r\n])(?=[ '"]*[-=+@])""")
"""Where a spreadsheet could take a formula to begin.

Excel splits on semicolons in much of Europe, and then heeds no quotes in the middle of a line.
Leading apostrophes match too, so that an import can always remove exactly one.
"""
ESCAPE = re.compile(rf"(?:{FORMULA_PLACE.pattern})'")
NEGATIVE_NUMBER = re.compile(r"-\d+(\.\d+)?(e[-+]?\d+)?")

CsvRows = Iterable[Iterable[object]]


class EscapedRow(tuple[object, ...]):
    """A row whose texts have been through `escape_formula`. Its numbers are spared that."""

    __slots__ = ()


def table_paths(path: Path) -> list[Path]:
    """Return the two files that `write_table` writes: the table and its provenance file."""
    return [path, path.with_name(f"{path.name}.origin.json")]


@contextmanager
def open_table_writer(
    path: Path, provenance: Mapping[str, object], drafts: Drafts | None = None
) -> Iterator[Callable[[CsvRows], None]]:
    """Open a CSV table for writing, and yield a function that appends rows.

    Neither the table nor its provenance file is replaced unless both could be written. With
    `drafts`, they are replaced together with those.
    """
    with (
        replace_together() if drafts is None else nullcontext(drafts) as drafts,
        wrap_os_error(path, "write"),
    ):
        prepare_folder(path.parent)
        text = json.dumps(provenance, indent=2, ensure_ascii=False)
        drafts[table_paths(path)[1]].write_text(f"{text}\n", "utf-8", "backslashreplace")
        with drafts[path].open(
            "w", encoding="utf-8", errors="backslashreplace", newline=""
        ) as file:
            table = csv.writer(file)
            yield lambda rows: table.writerows(
                row if isinstance(row, EscapedRow) else map(escape_formula, row) for row in rows
            )


def write_table(
    path: Path,
    header: Sequence[str],
    rows: CsvRows,
    provenance: Mapping[str, object],
    drafts: Drafts | None = None,
) -> None:
    """Write a CSV table and its provenance file. None becomes an empty cell."""
    with open_table_writer(path, provenance, drafts) as add_rows:
        add_rows([header])
        add_rows(rows)


def escape_formula(value: object) -> object:
    """Put an apostrophe before any part of a text that a spreadsheet could run as a formula."""
    if not isinstance(value, str) or NEGATIVE_NUMBER.fullmatch(value):
        return value
    return FORMULA_PLACE.sub("'", value)


def unescape_formula(text: str) -> str:
    """Undo `escape_formula`."""
    return ESCAPE.sub("", text)
