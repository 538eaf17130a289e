"""`table.h5`: the table that a review's signals were read from, and how."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from ..signals.store import load_signals
from ..signals.tables.mapping import ColumnMapping
from ..signals.tables.reading import read_signal_table
from ..signals.tables.table_signals import TableSignals
from ..utils.arrays_file import ArraysFormat, DamagedFileError
from ..utils.errors import LidwatchError
from ..utils.jobs import Job
from ..video.recording import Recording, fingerprint_file
from ..video.sources.blank import BlankRecording
from .settings import AnalysisSettings
from .storage.trusted_hosts import is_trusted_path

SOURCE_FILE = "table.h5"
FORMAT = ArraysFormat("Lidwatch table source", version=1)


@dataclass(frozen=True)
class TableSource:
    path: str
    """From the review's folder."""
    fingerprint: str
    mapping: str

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """None if the review measures its own signals."""
        if not (folder / SOURCE_FILE).exists():
            return None
        with FORMAT.open(folder / SOURCE_FILE) as stored:
            source = cls(**{name: str(value) for name, value in stored.metadata.items()})
            if b"\0" in os.fsencode(source.path):
                raise ValueError("the table's path is no path")
            return source

    def save(self, folder: Path) -> None:
        FORMAT.write(folder / SOURCE_FILE, {}, asdict(self))

    def table_of(self, folder: Path) -> Path:
        """A table on a strange server is looked for beside the review instead."""
        folder = folder.resolve()
        stored = folder / self.path
        path = stored if is_trusted_path(stored, folder) else folder.parent / stored.name
        return Path(os.path.realpath(path))  # Unlike `resolve`, it bears a loop of links.

    def store(self, track: TableSignals, recording: Recording, folder: Path) -> None:
        table = track.to_stored_signals(
            None if isinstance(recording, BlankRecording) else recording.times
        )
        table.provenance |= {"table": track.path.name, "mapping": self.mapping, "driver": None}
        table.save(folder)

    def restore(self, recording: Recording, folder: Path) -> Job[None]:
        """Read the table again if its signals are lost or damaged."""
        if AnalysisSettings.load(folder).driver:
            raise LidwatchError(f"{folder}: its signals are a table's, so no driver can be chosen")
        with suppress(DamagedFileError):
            if load_signals(folder):
                return
        path = self.table_of(folder)
        if fingerprint_file(path) != self.fingerprint:
            raise LidwatchError(f"{path}: has changed since {folder.name} was made from it")
        self.store(
            (yield from read_signal_table(path, ColumnMapping.parse(self.mapping))),
            recording,
            folder,
        )
