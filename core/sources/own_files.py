"""The files that a recording is made of, which nothing may be written over."""

import os
from collections.abc import Iterator
from pathlib import Path

from ..errors import LidwatchError, explained
from ..review.snapshot import Snapshot
from ..signal_tables.source import TableSource
from .drive import read_drive
from .kinds import is_drive, is_folder, is_hdf5
from .metadata import metadata_path


def spare_recording(recording: Path, target: Path) -> None:
    """A folder of frames is spared whole: a new table or picture would pass for its own."""
    with explained(target, "write"):
        for own in _files_of(recording):
            if _same(target, own):
                what = "the recording itself" if own == recording else f"part of {recording.name}"
                raise LidwatchError(f"{target}: cannot write: this is {what}")
            if is_folder(own) and any(_same(p.parent, own) for p in (target, target.resolve())):
                raise LidwatchError(
                    f"{target}: cannot write among the recording's frames; choose another folder"
                )


def spare_sources(review: Snapshot, target: Path) -> None:
    """The recording, and the table that the signals came from, if they did."""
    spare_recording(review.recording_path, target)
    folder = review.measured_in
    if source := TableSource.load(folder):
        with explained(target, "write"):
            if _same(target, source.table_of(folder)):
                raise LidwatchError(f"{target}: cannot write: the review was made from this table")


def _files_of(recording: Path) -> Iterator[Path]:
    yield recording
    if is_hdf5(recording):
        yield metadata_path(recording)
    elif is_drive(recording) and recording.is_file():
        for part in read_drive(recording):
            yield from _files_of(part)


def _same(one: Path, other: Path) -> bool:
    both_exist = one.exists() and other.exists()
    return os.path.realpath(one) == os.path.realpath(other) or (both_exist and one.samefile(other))
