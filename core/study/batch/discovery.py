"""Find the recordings under a folder, and tell a study's folder from a folder of frames."""

import os
import re
from collections import defaultdict, deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import h5py

from ...review import LogReplay
from ...review.storage import REVIEW_SUFFIX, ReviewLog, is_review
from ...utils import HDF5_ERRORS, Job, LidwatchError, Progress, wrap_os_error
from ...video.sources import (
    BARE_SUFFIXES,
    DIGITS,
    IMAGES_DATASET,
    is_drive,
    is_folder,
    is_frame_file,
    is_hdf5,
    metadata_path,
    natural_key,
    read_drive_file,
)
from ..drive import Drive, real_path

TASK = "Looking for recordings"
VIDEO_SUFFIXES = (
    *(".mp4", ".m4v", ".mov", ".qt", ".3gp", ".3g2", ".mkv", ".webm", ".avi", ".wmv", ".asf"),
    *(".mpg", ".mpeg", ".vob", ".mod", ".ts", ".mts", ".m2ts", ".flv", ".ogv", ".nut", ".mxf"),
    *(".dv", ".dav", ".ivf", ".y4m", *BARE_SUFFIXES),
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
REVIEWS_REMEMBERED = 10_000
MAX_RECORDINGS = 50_000
"""That is over 400 hours from two cameras in files of a minute."""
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
        contents = _list_folder(path, CERTAIN_FRAME_COUNT)
    except OSError:
        return False
    return not (contents.are_frames or (contents.images and not contents.others))


def find_recordings(
    folder: Path, enters: Callable[[Path], bool] = lambda _: True
) -> Job[list[Path]]:
    """Return the recordings under a folder in natural order, each once despite links.

    A subfolder that cannot be read is listed too, so that it is reported instead of missed. Only
    the subfolders that `enters` allows are searched. What a `.drive` file joins is left out.
    """
    with wrap_os_error(folder, "read"):
        os.scandir(folder).close()
    root = real_path(folder)
    # Links are followed last, so a recording is listed under its real name, and never upwards.
    waiting, seen = deque([(folder, root)]), set(root.parents)
    found: dict[Path, Path] = {}
    files = 0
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
            if path != folder and not enters(path):
                continue
            if (files := files + len(contents.files)) > MAX_RECORDINGS:
                raise LidwatchError(
                    f"{folder}: a study may have {MAX_RECORDINGS:,} recordings at most;"
                    " open one of its subfolders"
                )
            folders = set(contents.folders)
            for inner in sorted(contents.files + contents.folders, key=str, reverse=True):
                if os.path.islink(inner):  # noqa: PTH114 (never raises)
                    waiting.append((inner, real_path(inner)))
                elif inner in folders:  # It may be a Windows junction, which `islink` misses.
                    waiting.appendleft((inner, real_path(inner)))
                else:
                    waiting.appendleft((inner, real / inner.name))
        elif not is_hdf5(path) or is_folder(path) or _may_hold_frames(path):
            found[real] = path
    for joined in _find_joined(found.values()):
        found.pop(joined, None)
    return sorted(found.values(), key=lambda path: [natural_key(part) for part in path.parts])


def drop_superseded(drives: Iterable[Drive]) -> list[Drive]:
    """Leave out the drives whose footage another drive holds too, so that it is counted once.

    Those are the parts of joined drives, attached cameras with no review of their own, and a
    recording's earlier reviews: of another stream, or at another rate.
    """
    drives = list(drives)
    joined = _find_joined(drive.recording for drive in drives)
    namesakes = defaultdict[Path, list[Path]](list)
    for drive in drives:
        if drive.review and not drive.failure:
            namesakes[drive.recording].append(drive.review)
    earlier = {old for each in namesakes.values() if each[1:] for old in _find_earlier(each)}
    if unreviewed := [drive.recording for drive in drives if not drive.review]:
        attaching = (
            drive.review
            for drive in drives
            if drive.review and drive.cached and "attachments" in drive.cached.summary.provenance
        )
        joined |= _find_attached(attaching, unreviewed)
    return [
        drive
        for drive in drives
        if drive.review not in earlier and not (joined and real_path(drive.recording) in joined)
    ]


def drop_attached(recordings: Sequence[Path], out: Path | None) -> list[Path]:
    """Leave out the recordings with no review that are attached to another's, as a road view is."""
    reviews = {path: (out or path.parent) / f"{path.name}{REVIEW_SUFFIX}" for path in recordings}
    reviews = {path: folder for path, folder in reviews.items() if is_review(folder)}
    attached = _find_attached(
        reviews.values(), [each for each in recordings if each not in reviews]
    )
    return [path for path in recordings if not (attached and real_path(path) in attached)]


def _find_attached(reviews: Iterable[Path], recordings: Sequence[Path]) -> set[Path]:
    """Return the real paths of those recordings that are attached to any of these reviews."""
    attached = set[Path]()
    for folder in reviews if recordings else ():
        attached |= _read_attached(folder, _modified_ns(ReviewLog(folder).path))
    return attached and attached.intersection(map(real_path, recordings))


@lru_cache(maxsize=REVIEWS_REMEMBERED)
def _read_attached(folder: Path, _modified: int) -> frozenset[Path]:
    with suppress(LidwatchError):
        log = ReviewLog(folder)
        items = LogReplay(log, len(log.times())).attachment_list.items
        # Not resolved, since a path from a review may name a server.
        return frozenset(Path(os.path.normpath(real_path(folder) / each.path)) for each in items)
    return frozenset()


def _find_earlier(reviews: list[Path]) -> Iterator[Path]:
    """Yield those of one recording's reviews that a later one, read in another way, replaces."""
    with suppress(LidwatchError):
        reviews = sorted(reviews, key=lambda folder: (len(folder.name), folder.name))
        *older, (_, last) = ((folder, ReviewLog(folder).recording_info()) for folder in reviews)
        for folder, info in older:
            if info and last and (info.stream, info.fps) != (last.stream, last.fps):
                yield folder


def _find_joined(recordings: Iterable[Path]) -> set[Path]:
    """Return the real paths of all that the `.drive` files among these recordings include.

    A drive counts as included if a longer or newer one joins all its parts.
    """
    included, parts = set[Path](), dict[Path, frozenset[Path]]()
    for drive in filter(is_drive, recordings):
        with suppress(LidwatchError):
            listed = read_drive_file(drive)
            parts[real_path(drive)] = frozenset(real_path(part.path) for part in listed.parts)
            included |= {real_path(camera.path) for camera in listed.cameras} - {real_path(drive)}
    holders: dict[Path, frozenset[Path]] = {}
    for drive in sorted(parts, key=lambda each: (-len(parts[each]), -_modified_ns(each))):
        if parts[drive] <= holders.get(min(parts[drive]), frozenset()):
            included.add(drive)
        for part in parts[drive]:
            holders.setdefault(part, parts[drive])
    return included | holders.keys()


def _modified_ns(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_mtime_ns
    return 0


def _list_folder(folder: Path, max_files: int | None = None) -> _Contents:
    """List a folder, up to where it has shown too many recordings or is plainly one of frames."""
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
            elif not _is_file(entry) and is_folder(path):
                if not (entry.name.endswith(REVIEW_SUFFIX) or is_review(path)):
                    contents.folders.append(path)
            elif path.suffix.lower() in VIDEO_SUFFIXES or is_hdf5(path) or is_drive(path):
                contents.files.append(path)
                if len(contents.files) > (max_files or MAX_RECORDINGS):
                    break
    return contents


def _is_file(entry: os.DirEntry[str]) -> bool:
    """Return whether the listing itself says that an entry is a file, which needs no request."""
    with suppress(OSError):
        return entry.is_file(follow_symlinks=False)
    return False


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
