"""Which of the things under a folder are recordings."""

import os
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import h5py

from ...review.storage.folder import REVIEW_SUFFIX, is_review
from ...utils.errors import LidwatchError, wrap_os_error
from ...utils.jobs import Job, Progress
from ...video.sources.folder import DIGITS, is_frame_file, natural_key
from ...video.sources.hdf5 import HDF5_ERRORS, IMAGES_DATASET
from ...video.sources.joined import read_drive
from ...video.sources.kinds import is_drive, is_folder, is_hdf5
from ...video.sources.metadata import metadata_path

TASK = "Looking for recordings"
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf"),
    *(".mpg", ".mpeg", ".vob", ".mod", ".ts", ".mts", ".m2ts", ".flv", ".ogv", ".nut", ".mxf"),
    *(".dv", ".dav", ".ivf", ".y4m", ".h264", ".264", ".h265", ".265", ".hevc", ".m2v", ".obu"),
    *(".mjpg", ".mjpeg"),
)
EXPORTED = re.compile(r".*-[0-9a-f]{6}(-\w+?)*_(reel\.mp4|\d+h\d\dm\d\d\.\d{3}s_.*\.(mp4|png))")
"""The names of Lidwatch's own clips and stills."""
HIDDEN_PREFIXES = (
    ".",
    "~$",
    "$RECYCLE.BIN",
    "System Volume Information",
    "__MACOSX",
    "@eaDir",
    "lost+found",
)
FRAMES_PER_OTHER = 10
"""Cameras leave a thumbnail or two beside each video, and these are not frames."""
CERTAIN_FRAME_COUNT = 2000


@dataclass
class _Contents:
    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    pictures: int = 0
    numbered: int = 0

    @property
    def others(self) -> int:
        return len(self.files) + len(self.folders)

    @property
    def are_frames(self) -> bool:
        return self.numbered > max(1, FRAMES_PER_OTHER * self.others)


def is_study(path: Path) -> bool:
    """Whether this is a folder that is neither a review nor the frames of one recording."""
    if not is_folder(path) or is_review(path):
        return False
    try:
        contents = _list(path)
    except OSError:
        return False
    return not (contents.are_frames or (contents.pictures and not contents.others))


def find_recordings(folder: Path) -> Job[list[Path]]:
    """In natural order, each once, however many links lead to it.

    A folder that cannot be read is listed too, so that its recordings are not missed in silence.
    """
    with wrap_os_error(folder, "read"):
        os.scandir(folder).close()
    root = real_path(folder)
    # Links come last, so that a recording goes by its own name, and none leads out and upwards.
    waiting, seen = deque([(folder, root)]), set(root.parents)
    found: dict[Path, Path] = {}
    while waiting:
        path, real = waiting.popleft()
        if real in seen:
            continue
        seen.add(real)
        yield Progress(TASK, len(found), 0)
        contents = None
        if is_folder(path):
            with suppress(OSError):
                contents = _list(path)
        if contents and not contents.are_frames:
            folders = set(contents.folders)
            for inner in sorted(contents.files + contents.folders, reverse=True):
                if os.path.islink(inner):  # noqa: PTH114 (never raises)
                    waiting.append((inner, real_path(inner)))
                elif inner in folders:  # It may be a Windows junction, which passes for no link.
                    waiting.appendleft((inner, real_path(inner)))
                else:
                    waiting.appendleft((inner, real / inner.name))
        elif is_folder(path) or not is_hdf5(path) or _may_hold_frames(path):
            found[real] = path
    for drive in [path for path in found.values() if is_drive(path)]:
        with suppress(LidwatchError):
            for part in read_drive(drive):
                found.pop(real_path(part), None)
    return sorted(found.values(), key=lambda path: [natural_key(part) for part in path.parts])


def _list(folder: Path) -> _Contents:
    contents = _Contents()
    with os.scandir(folder) as entries:
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith(HIDDEN_PREFIXES) or EXPORTED.fullmatch(entry.name):
                continue
            if is_frame_file(path):
                contents.pictures += 1
                contents.numbered += bool(DIGITS.search(entry.name))
                if contents.numbered > CERTAIN_FRAME_COUNT and contents.are_frames:
                    break
            elif is_folder(path):
                if not (entry.name.endswith(REVIEW_SUFFIX) or is_review(path)):
                    contents.folders.append(path)
            elif path.suffix.lower() in VIDEO_SUFFIXES or is_hdf5(path) or is_drive(path):
                contents.files.append(path)
    return contents


def _may_hold_frames(path: Path) -> bool:
    """Exported signals and a vehicle's logs are HDF5 too. A damaged file is kept, to be named."""
    with suppress(*HDF5_ERRORS):
        if path.is_file():
            with h5py.File(path, "r", locking=False) as file:
                exported = "Lidwatch" in str(file.attrs.get("format"))
                return IMAGES_DATASET in list(file) or (
                    metadata_path(path).exists() and not exported
                )
    return True


def real_path(path: Path) -> Path:
    return Path(os.path.realpath(path))
