"""An export that is known but not yet written, so that the user can be asked first."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ...errors import LidwatchError, explained
from ...jobs import Job
from ...review.snapshot import Snapshot
from ...review.storage.folder import is_review_file
from ...sources.own_files import spare_sources
from .csv_file import table_paths


class Planned(NamedTuple):
    paths: Sequence[Path]
    """Every file that the job will write."""
    job: Job[None]
    """Not begun."""


def check_target(review: Snapshot, path: Path) -> None:
    """Refuse a file that would take the place of the recording or of a review's own file."""
    spare_sources(review, path)
    check_place(path)


def check_place(path: Path) -> None:
    with explained(path, "write"):
        if is_review_file(path):
            raise LidwatchError(f"{path}: cannot write: this file is part of a review")
        if path.is_dir():
            raise LidwatchError(f"{path}: cannot write: this is a folder")


def in_the_way(paths: Sequence[Path]) -> list[Path]:
    """The files to ask about. An origin stands and falls with its table, so it is never one."""
    places, existing = set(), []
    for path in paths:
        with explained(path, "write"):
            if (place := path.resolve()) in places:
                raise LidwatchError(f"{place}: two exports would be written to this one file")
            places.add(place)
            if path.exists():
                existing.append(path)
    own = set(without_origins(paths))
    return [path for path in existing if path in own]


def without_origins(paths: Sequence[Path]) -> list[Path]:
    origins = {table_paths(path)[1] for path in paths if path.name}
    return [path for path in paths if path not in origins]
