"""Read the indexes of exported clips, to find the clip that shows an event."""

import csv
import glob
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ...review import ReviewState
from ...utils import MALFORMED, is_irregular, is_relative_name
from .file_names import STUDY_INDEX_NAME, name_footage


class ExportedClip(NamedTuple):
    """A clip that is on disk."""

    first: int
    last: int
    """The frames of the event or range that it was cut for."""
    path: Path
    file_s: float
    """Where it begins in its file, which is 0 except in a reel."""


class ExportedClips:
    """The clips of one review that the indexes in some folders list.

    A masked review finds only masked clips, and any other finds none of those.
    """

    def __init__(self, review: ReviewState, folders: Iterable[Path]) -> None:
        name = name_footage(review.recording_path, review.recording_info.fingerprint, review)
        patterns = f"{glob.escape(name)}*.csv", STUDY_INDEX_NAME
        indexes = [path for folder in folders for each in patterns for path in folder.glob(each)]
        self._clips: dict[tuple[int, int], ExportedClip] = {}
        for index in indexes:
            # An index that was moved, or saved again by a spreadsheet, only costs the links.
            with suppress(OSError, csv.Error, *MALFORMED):
                for clip in _read_index(index, name):
                    self._clips.setdefault((clip.first, clip.last), clip)

    def find(self, first: int, last: int) -> ExportedClip | None:
        """Return the clip that was cut for exactly these frames."""
        return self._clips.get((first, last))


def list_clip_folders(folder: Path) -> list[Path]:
    """Return where the clips of a report in `folder` are looked for: there, and one level down."""
    return [folder, *sorted(folder.glob("*/"))]


def _read_index(index: Path, name: str) -> Iterator[ExportedClip]:
    if is_irregular(index):
        return
    with index.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file):
            path = index.parent / row["file"]
            if is_relative_name(row["file"]) and path.name.startswith(name) and path.is_file():
                first, last = int(row["start_frame"]), int(row["end_frame"])
                yield ExportedClip(first, last, path, float(row["file_start_s"]))
