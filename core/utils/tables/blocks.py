"""Read the columns of a large table in blocks, quickly and in little memory.

pyarrow parses each block of text. A block that it rejects, a small table and a workbook are read
row by row, which accepts more ways of writing a number and names the row of a bad one.
"""

import io
import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import compress, islice
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from ..errors import LidwatchError
from .cells import MISSING
from .reader import MAX_ROWS, InputRow, InputTable
from .sheets import TextSource

if TYPE_CHECKING:
    import pyarrow as pa

BLOCK_CHARACTERS = 1 << 22
MIN_FAST_CHARACTERS = 1 << 17
"""Below this, importing pyarrow takes longer than reading row by row."""
BLOCK_ROWS = 2000
MAX_FOOTER_ROWS = 10
MAX_QUOTED_LINES = 1000


@dataclass(frozen=True, eq=False)
class Block:
    """Some rows of a table, by column."""

    lines: NDArray[np.int64]
    """The rows' numbers, as a spreadsheet shows them."""
    numbers: dict[str, NDArray[np.float64]]
    """NaN where a cell is empty."""
    texts: dict[str, list[str]]
    fraction_read: float


def read_blocks(
    table: InputTable,
    numbers: Sequence[str],
    texts: Sequence[str] = (),
    max_rows: int | None = MAX_ROWS,
    notices: list[str] | None = None,
    keep_empty: bool = False,
) -> Generator[Block, None, None]:
    """Yield some columns of a table, without the rows that are empty in all of them.

    A last row that is cut short, and a footer such as a row of totals, are left out with a
    sentence in `notices`. A table of over `max_rows` rows is refused. With `keep_empty`, only
    rows that are blank in the whole table are left out.
    """
    if max_rows:
        table.check_size(max_rows)
    reader = _BlockReader(
        table, list(dict.fromkeys(numbers)), list(dict.fromkeys(texts)), keep_empty
    )
    with closing(reader.read()) as blocks:
        for block in blocks:
            if len(block.lines):
                if max_rows and block.lines[-1] - table.header_row > max_rows:
                    raise table.size_error(max_rows)
                yield block
    if notices is not None:
        notices += reader.notices


@dataclass(eq=False)
class _BlockReader:
    table: InputTable
    numbers: list[str]
    texts: list[str]
    keep_empty: bool
    notices: list[str] = field(default_factory=list)
    _rows_read: int = 0
    _bad_rows: list[tuple[int, LidwatchError]] = field(default_factory=list)
    """The rows since the last good one. They are a footer if no good one follows."""

    def read(self) -> Generator[Block, None, None]:
        source = self.table.source
        if isinstance(source, TextSource):
            yield from self._read_text(source)
        else:
            with closing(source.lines()) as lines:
                yield from self._read_rows(self.table.make_rows(lines))
        if self._bad_rows:
            line, error = self._bad_rows[0]
            if self._rows_read <= len(self._bad_rows):
                raise error
            self.notices.append(f"The table's end, from row {line:,}, is not data and is left out.")

    def _read_text(self, source: TextSource) -> Iterator[Block]:
        with source.open() as file:
            lines = source.limit_lines(file)
            line = max(self.table.header_row, self.table.units_row)
            list(islice(source.split(lines), line))
            while text := file.read(BLOCK_CHARACTERS):
                text += next(lines, "")
                if '"' in text and text.count('"') % 2:  # A quoted cell goes on in the next line.
                    text += _read_to_closing_quote(lines)
                text, unended = _split_unended_line(text)
                fraction = source.fraction_read(file)
                if parsed := self._parse_fast(source, text, line, fraction):
                    block, count = parsed
                    self._accept(len(block.lines))
                    yield block
                    text, line = "", line + count
                rows = list(source.split(io.StringIO(text + unended, newline=""), line + 1))
                line += len(rows)
                if unended and self._is_cut_short(rows[-1][1]):
                    cut = rows.pop()[0]
                    self.notices.append(f"The file is cut short in row {cut:,}, which is left out.")
                numbered = ((number, cells, fraction) for number, cells in rows)
                yield from self._read_rows(self.table.make_rows(numbered))

    def _is_cut_short(self, cells: list[str]) -> bool:
        """Return whether a last row that has no line end has fewer cells than the rows above."""
        above = self.table.sample[:-1]
        usual = min((len(row.cells) for row in above), default=0)
        return any(cells) and len(cells) < min(usual, len(self.table.header))

    def _accept(self, good_rows: int) -> None:
        if good_rows and self._bad_rows:
            raise self._bad_rows[0][1]
        self._rows_read += good_rows

    def _read_rows(self, rows: Iterable[InputRow]) -> Iterator[Block]:
        parsed = self._parse_rows(rows)
        while batch := list(islice(parsed, BLOCK_ROWS)):
            values = np.array([numbers for _, numbers in batch], np.float64)
            yield Block(
                np.array([row.line for row, _ in batch]),
                dict(zip(self.numbers, values.T, strict=True)),
                {name: [row.text(name) for row, _ in batch] for name in self.texts},
                batch[-1][0].fraction_read,
            )

    def _parse_rows(self, rows: Iterable[InputRow]) -> Iterator[tuple[InputRow, list[float]]]:
        for row in rows:
            if row.cells[0].startswith("#") and row.cells[0].lower() not in MISSING:
                continue  # A comment.
            try:
                numbers = [row.measurement(name) for name in self.numbers]
                if row.is_summary:
                    raise row.error("sums up other rows; delete this row")
            except LidwatchError as error:
                self._bad_rows.append((row.line, error))
                if len(self._bad_rows) > MAX_FOOTER_ROWS:
                    raise self._bad_rows[0][1] from None
                continue
            if (
                self.keep_empty
                or not all(map(math.isnan, numbers))
                or any(map(row.text, self.texts))
            ):
                self._accept(1)
                yield row, numbers

    def _parse_fast(
        self, source: TextSource, text: str, lines_before: int, fraction_read: float
    ) -> tuple[Block, int] | None:
        """Parse whole lines with pyarrow. Return the block and the number of lines, or None."""
        table = self.table
        if len(text) < MIN_FAST_CHARACTERS or set(self.numbers) & set(self.texts):
            return None
        marks = {table.number_format(name).mark for name in self.numbers} or {"."}
        last_line = text[text.rfind("\n", 0, -2) + 1 :]
        last_rows = [InputRow(table, *row, 0) for row in source.split(last_line.splitlines())]
        if len(marks) > 1 or "" in marks or any(row.is_summary for row in last_rows):
            return None
        import pyarrow as pa
        from pyarrow import csv

        width = max([len(table.header), *(len(row.cells) for row in table.sample[:1])])
        keys = {name: str(table.position(name)) for name in (*self.numbers, *self.texts)}
        types = {keys[name]: pa.float64() for name in self.numbers}
        types |= {keys[name]: pa.string() for name in self.texts}
        # Cells beyond the header must be empty, which is all that the null type accepts.
        types |= {str(position): pa.null() for position in range(len(table.header), width)}
        try:
            parsed = csv.read_csv(
                pa.py_buffer(text.encode()),
                read_options=csv.ReadOptions(
                    column_names=[str(position) for position in range(width)],
                    use_threads=False,  # Each thread would keep memory, and they save no time.
                ),
                parse_options=csv.ParseOptions(
                    delimiter=source.delimiter,
                    newlines_in_values='"' in text,
                    ignore_empty_lines=False,
                ),
                convert_options=csv.ConvertOptions(
                    column_types=types,
                    include_columns=list(types),
                    null_values=[*MISSING, *map(str.upper, MISSING), " "],
                    decimal_point=marks.pop(),
                ),
                memory_pool=pa.system_memory_pool(),  # The default pool keeps what is freed.
            )
        except pa.ArrowException:
            return None
        numbers = {name: _to_floats(parsed.select([keys[name]])) for name in self.numbers}
        texts = {name: list(map(str.strip, parsed[keys[name]].to_pylist())) for name in self.texts}
        filled = np.zeros(len(parsed), bool)
        for column in (*numbers.values(), *texts.values()):
            if not filled.all():
                is_text = isinstance(column, list)
                filled |= np.fromiter(map(bool, column), bool) if is_text else ~np.isnan(column)
        if not filled.all():
            if self.keep_empty:  # Only the whole row tells a blank line from empty cells.
                return None
            numbers = {name: column[filled] for name, column in numbers.items()}
            texts = {name: list(compress(column, filled)) for name, column in texts.items()}
        lines = lines_before + 1 + np.flatnonzero(filled)
        return Block(lines, numbers, texts, fraction_read), len(parsed)


def _to_floats(column: "pa.Table") -> NDArray[np.float64]:
    """Copy a table's only column. `to_numpy` would import pandas wherever that is installed."""
    tensors = (batch.to_tensor(null_to_nan=True) for batch in column.to_batches())
    return np.concatenate([tensor.to_numpy()[:, 0] for tensor in tensors])


def _read_to_closing_quote(lines: Iterator[str]) -> str:
    taken = []
    for line in islice(lines, MAX_QUOTED_LINES):
        taken.append(line)
        if line.count('"') % 2:
            break
    return "".join(taken)


def _split_unended_line(text: str) -> tuple[str, str]:
    """Split text into its whole lines, and a last line that has no line end."""
    if text.endswith(("\n", "\r")):
        return text, ""
    end = max(text.rfind("\n"), text.rfind("\r")) + 1
    return text[:end], text[end:]
