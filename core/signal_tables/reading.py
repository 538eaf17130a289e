"""Telling which kind of signals a table holds, and reading them."""

from pathlib import Path

from ..jobs import Job
from ..tables.reader import read_table
from .eyelids import read_eyelids
from .mapping import Mapping
from .openface import is_openface, read_openface
from .track import TableTrack

USUAL = "the columns of OpenFace or of eyelids (time_s, and one or two ear* or eyelid*)"


def read_track(path: Path, mapping: Mapping, most_rows: int | None = None) -> Job[TableTrack]:
    """A table that has other columns raises `NoHeaderError`."""

    def by_openface(header: list[str]) -> bool:
        return not mapping.eyes and is_openface(header)

    named = ", ".join(filter(None, (mapping.time, *mapping.eyes)))
    table = read_table(
        path,
        lambda header: by_openface(header) or bool(mapping.completed(header)),
        expected=named if mapping.eyes else USUAL,
    )
    if (completed := mapping.completed(table.header)) and not by_openface(table.header):
        return (yield from read_eyelids(table, completed, most_rows))
    return (yield from read_openface(table, mapping, most_rows))
