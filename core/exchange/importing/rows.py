"""Name a table's rows in messages, and read the text that users typed in them."""

from ...utils.tables import InputRow, InputTable
from ..csv_file import unescape_formula


def describe_rows(table: InputTable, first: int, last: int | None = None) -> str:
    """Name rows for a message, as in "sheet events, rows 3 to 9"."""
    rows = f"row {first}" if last in (None, first) else f"rows {first} to {last}"
    return f"sheet {table.source.sheet}, {rows}" if table.source.sheet else rows


def read_user_text(row: InputRow, column: str) -> str:
    """Read a cell of text, without the apostrophe that escapes a formula in a CSV."""
    text = row.text(column).replace("\r\n", "\n")
    in_csv = bool(row.table.source.delimiter)
    return unescape_formula(text) if in_csv else text
