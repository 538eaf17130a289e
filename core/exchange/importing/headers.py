"""What the table layouts share. Each reader yields the rows that it has taken, for progress."""

import re
import unicodedata
from collections.abc import Sequence

from ...utils.tables.reader import InputRow, InputTable
from ..csv_file import FORMULA_START


def normalise_name(name: str) -> str:
    """So that "Time (s)", "time [s]" and "time_s" are one name."""
    return "_".join(re.findall(r"[^\W_]+", name.lower()))


def folded(text: str) -> str:
    """So that a label is the same in any case, and however its accents are stored."""
    return unicodedata.normalize("NFKC", text).casefold()


def find_column(header: list[str], names: Sequence[str]) -> str:
    """The column that has the first of these names that any has, or nothing."""
    return next(
        (column for name in names for column in header if normalise_name(column) == name), ""
    )


def has_columns(header: list[str], *names: str) -> bool:
    return all(find_column(header, [name]) for name in names)


def describe_rows(table: InputTable, first: int, last: int | None = None) -> str:
    rows = f"row {first}" if last in (None, first) else f"rows {first} to {last}"
    return f"sheet {table.source.sheet}, {rows}" if table.source.sheet else rows


def read_user_text(row: InputRow, column: str) -> str:
    """Without the apostrophe that keeps a spreadsheet from running text in a CSV."""
    text = row.text(column).replace("\r\n", "\n")
    in_csv = bool(row.table.source.delimiter)
    return text.removeprefix("'") if in_csv and FORMULA_START.match(text) else text
