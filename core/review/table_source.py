"""Record in `table.h5` which table a review's signals came from, so they can be read again."""

import os
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Self

from msgspec import convert

from ..signals import load_signals
from ..signals.tables import ColumnMapping, TableSignals, read_signal_table
from ..utils import ArraysFormat, DamagedFileError, Job, LidwatchError
from ..video import Recording
from ..video.sources import BlankRecording, fingerprint_file
from .settings import AnalysisSettings
from .storage.log import check_stored_path
from .storage.trusted_hosts import is_trusted_path

SOURCE_FILE = "table.h5"
SOURCE_FORMAT = ArraysFormat("Lidwatch table source", version=1)


@dataclass(frozen=True)
class TableSource:
    """The table behind a review's signals. The field names are the stored keys."""

    path: str
    """Relative to the review's folder."""
    fingerprint: str
    mapping: str
    """The `ColumnMapping` that it was read with, as text."""

    @classmethod
    def load(cls, folder: Path) -> Self | None:
        """Read a review's source. Return None if its signals were measured from video."""
        if not (folder / SOURCE_FILE).exists():
            return None
        with SOURCE_FORMAT.open(folder / SOURCE_FILE) as stored:
            source = convert(stored.metadata, cls)
            check_stored_path(source.path)
            return source

    def save(self, folder: Path) -> None:
        SOURCE_FORMAT.write(folder / SOURCE_FILE, {}, asdict(self))

    def locate_table(self, folder: Path) -> Path:
        """Return the table's path. One on an untrusted server is looked for beside the review."""
        folder = folder.resolve()
        stored = folder / self.path
        path = stored if is_trusted_path(stored, folder) else folder.parent / stored.name
        return Path(os.path.realpath(path))  # Unlike `resolve`, it survives a loop of links.

    def store_signals(self, table: TableSignals, recording: Recording, folder: Path) -> None:
        """Write a table's signals to the review, matched to the video's frames if there is one."""
        if isinstance(recording, BlankRecording):
            stored = table.to_stored_signals_on(recording.times)
        else:
            stored = table.to_stored_signals(recording.times)
        stored.provenance |= {"table": table.path.name, "mapping": self.mapping, "driver": None}
        stored.save(folder)

    def restore(self, recording: Recording, folder: Path) -> Job[None]:
        """Read the table again if the review's signals are lost or damaged."""
        if AnalysisSettings.load(folder).driver:
            raise LidwatchError(
                f"{folder}: its signals come from a table, so no driver can be chosen"
            )
        with suppress(DamagedFileError):
            if load_signals(folder):
                return
        path = self.locate_table(folder)
        if fingerprint_file(path) != self.fingerprint:
            raise LidwatchError(
                f"{path}: has changed since {folder.name} was made from it; restore the original,"
                " or open the table to start a new review"
            )
        video = None if isinstance(recording, BlankRecording) else recording
        table = yield from read_signal_table(path, ColumnMapping.parse(self.mapping), video)
        self.store_signals(table, recording, folder)
