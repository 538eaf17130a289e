"""The files that a recording is made of, which nothing may be written over.

An export that is known but not yet written, so that the user can be asked first.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..review.state import ReviewState
from ..review.storage.folder import is_review_file
from ..review.table_source import TableSource
from ..utils.errors import LidwatchError, wrap_os_error
from ..utils.jobs import Job
from ..video.sources.joined import read_drive
from ..video.sources.kinds import is_drive, is_folder, is_hdf5
from ..video.sources.metadata import metadata_path
from .csv_file import table_paths


def refuse_to_overwrite_recording(recording: Path, target: Path) -> None:
    """A folder of frames is spared whole: a new table or picture would pass for its own."""
    with wrap_os_error(target, "write"):
        for own in _list_recording_files(recording):
            if _is_same_file(target, own):
                what = "the recording itself" if own == recording else f"part of {recording.name}"
                raise LidwatchError(f"{target}: cannot write: this is {what}")
            if is_folder(own) and any(
                _is_same_file(p.parent, own) for p in (target, target.resolve())
            ):
                raise LidwatchError(
                    f"{target}: cannot write among the recording's frames; choose another folder"
                )


def refuse_to_overwrite_sources(review: ReviewState, target: Path) -> None:
    """The recording, and the table that the signals came from, if they did."""
    refuse_to_overwrite_recording(review.recording_path, target)
    folder = review.signals_folder
    if source := TableSource.load(folder):
        with wrap_os_error(target, "write"):
            if _is_same_file(target, source.table_of(folder)):
                raise LidwatchError(f"{target}: cannot write: the review was made from this table")


def _list_recording_files(recording: Path) -> Iterator[Path]:
    yield recording
    if is_hdf5(recording):
        yield metadata_path(recording)
    elif is_drive(recording) and recording.is_file():
        for part in read_drive(recording):
            yield from _list_recording_files(part)


def _is_same_file(one: Path, other: Path) -> bool:
    both_exist = one.exists() and other.exists()
    return os.path.realpath(one) == os.path.realpath(other) or (both_exist and one.samefile(other))


class PlannedExport(NamedTuple):
    paths: Sequence[Path]
    """Every file that the job will write."""
    job: Job[None]
    """Not begun."""


def check_target(review: ReviewState, path: Path) -> None:
    """Refuse a file that would take the place of the recording or of a review's own file."""
    refuse_to_overwrite_sources(review, path)
    check_output_path(path)


def check_output_path(path: Path) -> None:
    with wrap_os_error(path, "write"):
        if is_review_file(path):
            raise LidwatchError(f"{path}: cannot write: this file is part of a review")
        if path.is_dir():
            raise LidwatchError(f"{path}: cannot write: this is a folder")


def find_existing_files(paths: Sequence[Path]) -> list[Path]:
    """The files to ask about. An origin stands and falls with its table, so it is never one."""
    places, existing = set(), []
    for path in paths:
        with wrap_os_error(path, "write"):
            if (place := path.resolve()) in places:
                raise LidwatchError(f"{place}: two exports would be written to this one file")
            places.add(place)
            if path.exists():
                existing.append(path)
    own = set(exclude_provenance_files(paths))
    return [path for path in existing if path in own]


def exclude_provenance_files(paths: Sequence[Path]) -> list[Path]:
    origins = {table_paths(path)[1] for path in paths if path.name}
    return [path for path in paths if path not in origins]
