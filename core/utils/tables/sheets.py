"""Stream the rows of a delimited text file, or of a workbook's sheets, as lists of strings."""

import csv
import math
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, TextIO

from ..errors import LidwatchError, wrap_os_error
from ..untrusted import regular_file_size

MAX_TEXT_BYTES = 8 * 10**9
MAX_LINE_LENGTH = 10**6
ENCODINGS = ["utf_8", "utf_16", "cp1252"]
ENCODING_SAMPLE_BYTES = 1 << 23
PROBES, PROBE_BYTES = 128, 1 << 16
RARE_DELIMITERS = "| "
DELIMITERS = ";\t," + RARE_DELIMITERS
"""The semicolon is first: a one-column header fits any delimiter, and it keeps decimal commas."""
WORKBOOK_SUFFIXES = ".xlsx", ".xlsm"

Lines = Generator[tuple[int, list[str], float], None, None]
"""For each row: its number from 1, its cells, and the fraction of the sheet read so far."""


@dataclass(frozen=True)
class TextSource:
    """A text file, read with one delimiter."""

    path: Path
    size: int
    encoding: str
    delimiter: str
    sheet = ""

    @contextmanager
    def open(self) -> Iterator[TextIO]:
        with (
            wrap_os_error(self.path, "read"),
            self.path.open(encoding=self.encoding, newline="") as file,
        ):
            try:
                yield file
            except UnicodeError as error:
                raise _not_text_error(self.path) from error

    def lines(self) -> Lines:
        with self.open() as file:
            for number, cells in self.split(self.limit_lines(file)):
                yield number, cells, self.fraction_read(file)

    def split(self, lines: Iterable[str], first: int = 1) -> Iterator[tuple[int, list[str]]]:
        """Split lines into cells. Yield each row with its number, counted from `first`."""
        rows = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        number = first - 1
        try:
            for number, cells in enumerate(rows, first):
                yield number, cells
        except csv.Error as error:
            raise LidwatchError(f"{self.path}: row {number + 1}: {error}") from error

    def limit_lines(self, file: TextIO) -> Iterator[str]:
        """Yield the remaining lines of the open file. Raise if one is too long."""
        while line := file.readline(MAX_LINE_LENGTH):
            if len(line) == MAX_LINE_LENGTH:
                cause = f"has a line of over {MAX_LINE_LENGTH:,} characters"
                raise LidwatchError(f"{self.path}: {cause}")
            yield line

    def fraction_read(self, file: TextIO) -> float:
        return file.buffer.tell() / max(self.size, 1)

    def read_last_rows(self) -> list[list[str]]:
        """Return the rows at the end of the file, without reading those before."""
        with self.open() as file:
            # UTF-16 needs the byte-order mark of the start, and an even position.
            start = file.buffer.read(2)
            file.buffer.seek(max(self.size - PROBE_BYTES, 2) // 2 * 2)
            text = (start + file.buffer.read()).decode(self.encoding, "replace")
        return [cells for _, cells in self.split(text.splitlines()[1:-1])]

    def estimate_rows(self) -> int:
        """Estimate the number of rows from probes spread over the file."""
        line_ends = length = 0
        with self.open() as file:
            for start in range(0, self.size, max(self.size // PROBES, PROBE_BYTES)):
                file.buffer.seek(start)
                probe = file.buffer.read(PROBE_BYTES)
                line_ends, length = line_ends + probe.count(b"\n"), length + len(probe)
        return self.size * line_ends // max(length, 1)


class RowSource(Protocol):
    """The rows of a text file, or of one sheet."""

    @property
    def sheet(self) -> str:
        """The sheet's name, or "" for text."""
        ...

    @property
    def delimiter(self) -> str:
        """What separates the cells of text, or "" for a sheet."""
        ...

    def lines(self) -> Lines: ...


def list_row_sources(path: Path) -> Sequence[RowSource]:
    """Return the ways in which a file may hold a table: one for each sheet or delimiter."""
    if path.suffix.lower() in WORKBOOK_SUFFIXES:
        from .xlsx import list_sheets  # Slow to import, and most tables are text.

        return list_sheets(path)
    size = regular_file_size(path)
    if size > MAX_TEXT_BYTES:
        raise LidwatchError(f"{path}: is over the {MAX_TEXT_BYTES // 10**9} GB a table may have")
    with wrap_os_error(path, "read"), path.open("rb") as file:
        start = file.read(ENCODING_SAMPLE_BYTES)
    # A sample that ended inside a character would be valid in no encoding.
    whole_lines = start if size == len(start) else start[: start.rfind(b"\n")]
    encoding = detect_encoding(path, whole_lines)
    return [TextSource(path, size, encoding, delimiter) for delimiter in DELIMITERS]


def detect_encoding(path: Path, content: bytes) -> str:
    """Return the encoding of a user's file: UTF-8, or Excel's "Unicode text" or "ANSI"."""
    from charset_normalizer import from_bytes

    # Tables look like noise beside prose, so no text is rejected for being messy.
    matches = from_bytes(
        content, cp_isolation=ENCODINGS, threshold=math.inf, preemptive_behaviour=False
    )
    # Nearly any bytes are valid ANSI, so the order of `ENCODINGS` decides.
    if not (valid := [e for e in ENCODINGS if any(e in m.could_be_from_charset for m in matches)]):
        raise _not_text_error(path)
    return "utf_8_sig" if valid[0] == "utf_8" else valid[0]


def _not_text_error(path: Path) -> LidwatchError:
    return LidwatchError(f"{path}: is not text in one known encoding; save it as CSV UTF-8")
