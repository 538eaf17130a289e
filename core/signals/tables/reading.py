"""Recognise a table of signals by its header, and read it."""

from contextlib import suppress
from pathlib import Path

from ...utils import Job
from ...utils.tables import InputTable, NoHeaderError, read_table
from ...video import Recording
from .eyelids import read_eyelids
from .layout import Layout, find_layout
from .mapping import ColumnMapping
from .openface import is_openface, read_openface
from .table_signals import TableSignals

EXPECTED_COLUMNS = "a known tracker's columns, or a time and one or two of ear or eyelid"
NO_HEADER_REMEDY = "name its columns with --mapping"


def read_signal_table(
    path: Path, mapping: ColumnMapping, video: Recording | None = None, max_rows: int | None = None
) -> Job[TableSignals]:
    """Read OpenFace output or a table of eyelids, and place it in its video if it has one.

    What a mapping could settle raises `NoHeaderError`. With `max_rows`, only the start is read.
    """
    table, layout = open_signal_table(path, mapping)
    if layout:
        signals = yield from read_eyelids(table, layout, video and video.times, max_rows)
    else:
        signals = yield from read_openface(table, mapping, max_rows)
    if video and not max_rows:
        if mapping.start is not None:
            lead_s = signals.time_s[signals.lead_rows] - signals.time_s[0]
            signals.start_s = mapping.start - lead_s
        signals.place_in(video.times, video.clock_start)
    return signals


def has_times(path: Path, mapping: ColumnMapping) -> bool:
    """Return whether a table has times of its own, and so needs no frame rate."""
    table, layout = open_signal_table(path, mapping)
    column = layout.mapping.time if layout else "timestamp"
    return bool(column) and len(set(table.sample_column(column))) > len(table.sample) / 4


def open_signal_table(path: Path, mapping: ColumnMapping) -> tuple[InputTable, Layout | None]:
    """Find a table's header. The layout is None for OpenFace output."""

    def by_openface(header: list[str]) -> bool:
        return not mapping.eyes and is_openface(header)

    def is_whole(header: list[str]) -> bool:
        layout = find_layout(header, mapping)
        return by_openface(header) or bool(layout and layout.is_ordered)

    def has_eyes(header: list[str]) -> bool:
        is_split = len(header) > 1 or len(header[0].split()) == 1 or bool(mapping.eyes)
        return is_split and bool(find_layout(header, mapping))

    # A title such as "Eyelid data" must not pass for the header of a table without times.
    for is_header in is_whole, has_eyes:
        with suppress(NoHeaderError):
            table = read_table(path, is_header)
            return table, None if by_openface(table.header) else find_layout(table.header, mapping)
    expected = ", ".join(mapping.columns) if mapping.eyes else EXPECTED_COLUMNS
    raise NoHeaderError(f"{path}: has no header with {expected}; {NO_HEADER_REMEDY}")
