"""Find the recordings under a folder, and tell a study's folder from a folder of frames."""

import os
import re
from collections import deque
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import h5py

from ...review.storage import REVIEW_SUFFIX, is_review
from ...utils import HDF5_ERRORS, Job, LidwatchError, Progress, wrap_os_error
from ...video.sources import (
    DIGITS,
    IMAGES_DATASET,
    is_drive,
    is_folder,
    is_frame_file,
    is_hdf5,
    metadata_path,
    natural_key,
    read_drive,
)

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
"""Images count as frames only if they outnumber other entries by this, unlike video thumbnails."""
CERTAIN_FRAME_COUNT = 2000
"""Listing a folder stops once it has shown this many frames."""


@dataclass
class _Contents:
    """What one folder holds: possible recordings, subfolders, and counts of images."""

    files: list[Path] = field(default_factory=list)
    folders: list[Path] = field(default_factory=list)
    images: int = 0
    numbered: int = 0

    @property
    def others(self) -> int:
        return len(self.files) + len(self.folders)

    @property
    def are_frames(self) -> bool:
        return self.numbered > max(1, FRAMES_PER_OTHER * self.others)


def is_study(path: Path) -> bool:
    """Return whether a path is a folder that is neither a review nor one recording's frames."""
    if not is_folder(path) or is_review(path):
        return False
    try:
        contents = _list_folder(path)
    except OSError:
        return False
    return not (contents.are_frames or (contents.images and not contents.others))


def find_recordings(folder: Path) -> Job[list[Path]]:
    """Return the recordings under a folder in natural order, each once despite links.

    A subfolder that cannot be read is listed too, so that it is reported instead of missed.
    """
    with wrap_os_error(folder, "read"):
        os.scandir(folder).close()
    root = real_path(folder)
    # Links are followed last, so a recording is listed under its real name, and never upwards.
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
                contents = _list_folder(path)
        if contents and not contents.are_frames:
            folders = set(contents.folders)
            for inner in sorted(contents.files + contents.folders, reverse=True):
                if os.path.islink(inner):  # noqa: PTH114 (never raises)
                    waiting.append((inner, real_path(inner)))
                elif inner in folders:  # It may be a Windows junction, which `islink` misses.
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


def _list_folder(folder: Path) -> _Contents:
    contents = _Contents()
    with os.scandir(folder) as entries:
        for entry in entries:
            path = folder / entry.name
            if entry.name.startswith(HIDDEN_PREFIXES) or EXPORTED.fullmatch(entry.name):
                continue
            if is_frame_file(path):
                contents.images += 1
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
    """Return whether an HDF5 file may be a recording, not exported signals or a log.

    A damaged file counts, so that it is reported.
    """
    with suppress(*HDF5_ERRORS):
        if path.is_file():
            with h5py.File(path, "r", locking=False) as file:
                exported = "Lidwatch" in str(file.attrs.get("format"))
                return IMAGES_DATASET in list(file) or (
                    metadata_path(path).exists() and not exported
                )
    return True


def real_path(path: Path) -> Path:
    """Resolve links. Unlike `Path.resolve`, this never raises on a loop."""
    return Path(os.path.realpath(path))
