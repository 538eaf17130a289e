"""Check where an export will be written, before anything is written.

No export may replace a recording, a review's own files or the table that a review was made from.
Other existing files are listed, so that the user can be asked first.
"""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from ..review import ReviewState, TableSource
from ..review.storage import is_review_file
from ..utils import Job, LidwatchError, wrap_os_error
from ..video.sources import is_drive, is_folder, is_hdf5, metadata_path, read_drive
from .csv_file import table_paths


class PlannedExport(NamedTuple):
    """An export that has been checked but not yet written."""

    paths: Sequence[Path]
    """Every file that the job will write."""
    job: Job[None]
    """Writes the files. It has not been started."""


def check_target(review: ReviewState, path: Path) -> None:
    """Raise if writing `path` would replace a review's recording, table or own files."""
    refuse_to_overwrite_sources(review, path)
    check_output_path(path)


def check_output_path(path: Path) -> None:
    """Raise if `path` is a folder, or a file of any review."""
    with wrap_os_error(path, "write"):
        if is_review_file(path):
            raise LidwatchError(
                f"{path}: cannot write: this file is part of a review; choose another"
            )
        if path.is_dir():
            raise LidwatchError(f"{path}: cannot write: this is a folder; give a file's name")


def refuse_to_overwrite_sources(review: ReviewState, target: Path) -> None:
    """Raise if `target` is part of a review's recording, or the table of signals behind it."""
    refuse_to_overwrite_recording(review.recording_path, target)
    folder = review.signals_folder
    if source := TableSource.load(folder):
        with wrap_os_error(target, "write"):
            if _is_same_file(target, source.locate_table(folder)):
                cause = "the review was made from this table; choose another name"
                raise LidwatchError(f"{target}: cannot write: {cause}")


def refuse_to_overwrite_recording(recording: Path, target: Path) -> None:
    """Raise if `target` is one of a recording's files, or lies in its folder of frames.

    A new image or table in a folder of frames would be read as part of the recording.
    """
    with wrap_os_error(target, "write"):
        for part in list_recording_files(recording):
            if _is_same_file(target, part):
                what = "the recording itself" if part == recording else f"part of {recording.name}"
                raise LidwatchError(f"{target}: cannot write: this is {what}; choose another name")
            if is_folder(part) and any(
                _is_same_file(path.parent, part) for path in (target, target.resolve())
            ):
                raise LidwatchError(
                    f"{target}: cannot write among the recording's frames; choose another folder"
                )


def find_existing_files(paths: Sequence[Path]) -> list[Path]:
    """Return those of `paths` that exist, to ask the user about. Raise if two are one file.

    Provenance files are left out, because each is replaced together with its table.
    """
    seen, existing = set(), []
    for path in paths:
        with wrap_os_error(path, "write"):
            if (resolved := path.resolve()) in seen:
                cause = "two exports would be written to this file; give each its own name"
                raise LidwatchError(f"{resolved}: {cause}")
            seen.add(resolved)
            if path.exists():
                existing.append(path)
    main_files = set(exclude_provenance_files(paths))
    return [path for path in existing if path in main_files]


def exclude_provenance_files(paths: Sequence[Path]) -> list[Path]:
    """Return `paths` without the provenance files of the tables among them."""
    provenance_files = {table_paths(path)[1] for path in paths if path.name}
    return [path for path in paths if path not in provenance_files]


def list_recording_files(recording: Path) -> Iterator[Path]:
    """Yield a recording's path, and those of its parts and its metadata."""
    yield recording
    if is_hdf5(recording):
        yield metadata_path(recording)
    elif is_drive(recording) and recording.is_file():
        for part in read_drive(recording):
            yield from list_recording_files(part)


def _is_same_file(one: Path, other: Path) -> bool:
    both_exist = one.exists() and other.exists()
    return os.path.realpath(one) == os.path.realpath(other) or (both_exist and one.samefile(other))
