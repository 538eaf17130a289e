"""Find columns by their names in a table's header, and read cells, for the table readers."""

import re
from collections.abc import Sequence

from ...utils.tables import InputRow, InputTable
from ..csv_file import FORMULA_START


def normalise_name(name: str) -> str:
    """Return a name as lower-case words joined by "_": "Time (s)" becomes "time_s"."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def find_column(header: list[str], names: Sequence[str]) -> str:
    """Return the header's column for the first of `names` (normalised) that it has, or ""."""
    return next(
        (column for name in names for column in header if normalise_name(column) == name), ""
    )


def has_columns(header: list[str], *names: str) -> bool:
    """Return whether the header has a column for each of `names` (normalised)."""
    return all(find_column(header, [name]) for name in names)


def describe_rows(table: InputTable, first: int, last: int | None = None) -> str:
    """Name rows for a message, as in "sheet events, rows 3 to 9"."""
    rows = f"row {first}" if last in (None, first) else f"rows {first} to {last}"
    return f"sheet {table.source.sheet}, {rows}" if table.source.sheet else rows


def read_user_text(row: InputRow, column: str) -> str:
    """Read a cell of text, without the apostrophe that escapes a formula in a CSV."""
    text = row.text(column).replace("\r\n", "\n")
    in_csv = bool(row.table.source.delimiter)
    return text.removeprefix("'") if in_csv and FORMULA_START.match(text) else text
