"""Find, create and lock a recording's review folder, and find the recording of a folder."""

# Unlike those of pathlib, the tests in os.path do not raise where access is denied.
# ruff: noqa: PTH110, PTH113

import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import count, islice, takewhile
from pathlib import Path

from filelock import FileLock, Timeout

from ...utils import (
    LidwatchError,
    is_irregular,
    remove_stale_drafts,
    sanitise_message,
    wrap_os_error,
)
from ...video import Recording
from ...video.sources import fingerprint_file, is_folder, is_several_files
from .log import LOG_FILE, RecordingInfo, ReviewLog
from .trusted_hosts import is_trusted_path

REVIEW_SUFFIX = ".lidwatch"
LOCK_FILE = "review.lock"


def is_review(path: Path) -> bool:
    """Return whether a path is a review folder."""
    return os.path.isfile(path / LOG_FILE)


def is_review_file(path: Path) -> bool:
    """Return whether a review stores, or may later store, a file of its own at this path."""
    name = path.name.lower()
    return is_review(path.parent) and (
        name.startswith((LOG_FILE, LOCK_FILE)) or name.endswith((".h5", ".parquet"))
    )


# From a recording to its review


def review_folder(recording_path: Path, out: Path | None = None) -> Path:
    """Return where a recording's review is or would be created, beside it or under `out`.

    A name is only taken once its review exists, so prefer an open review's own `folder`.
    """
    path = _with_real_name(recording_path)
    is_one_file = os.path.isfile(path) and not is_several_files(path)
    return choose_review_folder(path, out, fingerprint_file(path) if is_one_file else None)


def find_review(path: Path) -> Path:
    """Return a review folder as it is, or the review beside a recording. Raise if there is none."""
    folder = review_folder(path) if os.path.exists(path) and not is_review(path) else path
    if not is_review(folder):
        if os.path.isfile(path) and (older := find_reviews_by_name(path, None)):
            raise LidwatchError(
                f"{path}: has been replaced or changed since {list(older)[-1].name} was made"
                " of it; name that folder to use the review"
            )
        cause = "is not a review and has none beside it" if os.path.exists(path) else "not found"
        raise LidwatchError(f"{path}: {cause}")
    return folder


def candidate_folders(recording_path: Path, out: Path | None) -> Iterator[Path]:
    """Yield the paths that a review may have: NAME.lidwatch, NAME.2.lidwatch and so on."""
    parent = out or recording_path.parent
    yield parent / f"{recording_path.name}{REVIEW_SUFFIX}"
    for number in count(2):
        yield parent / f"{recording_path.name}.{number}{REVIEW_SUFFIX}"


def find_reviews_by_name(recording_path: Path, out: Path | None) -> dict[Path, RecordingInfo]:
    """Return the reviews that are named after a recording, lowest number first."""
    parent = out or recording_path.parent
    pattern = re.compile(rf"{re.escape(recording_path.name)}\.(\d+){re.escape(REVIEW_SUFFIX)}")
    with wrap_os_error(parent, "look for reviews"):
        names = os.listdir(parent) if parent.is_dir() else []  # noqa: PTH208 (many times faster)
        numbered = {1: next(candidate_folders(recording_path, out))}
        for name in names:
            if match := pattern.fullmatch(name):
                numbered[int(match[1])] = parent / name
        # Asking by name finds a review in any letter case, where the disk ignores that, and one
        # that another machine has made since a file server last listed the folder.
        later = islice(candidate_folders(recording_path, out), 1, None)
        numbered.update(enumerate(takewhile(os.path.exists, later), 2))
        folders = (folder for _, folder in sorted(numbered.items()))
        found = {folder: ReviewLog(folder).recording_info() for folder in folders}
    return {folder: info for folder, info in found.items() if info}


def choose_review_folder(
    recording_path: Path,
    out: Path | None,
    fingerprint: str | None,
    recording: Recording | None = None,
) -> Path:
    """Return this recording's review, else one whose same footage has moved, else a free name.

    With no fingerprint, a review is matched by its recording's path alone. A file's latest review
    counts, so a `recording` of another stream or at another given rate gets a free name.
    """
    reviews = find_reviews_by_name(recording_path, out)
    same = {
        folder: locate_recording(folder, info)
        for folder, info in reviews.items()
        if fingerprint in (None, info.fingerprint)
    }
    own = [folder for folder, path in same.items() if path.resolve() == recording_path.resolve()]
    moved = [folder for folder, path in same.items() if fingerprint and not os.path.exists(path)]
    if (found := own or moved) and (not recording or _is_read_alike(recording, reviews[found[-1]])):
        return found[-1]
    return next(each for each in candidate_folders(recording_path, out) if each not in reviews)


def _is_read_alike(recording: Recording, info: RecordingInfo) -> bool:
    return info.stream == recording.stream and recording.fps in (None, info.fps)


def find_superseded_reviews(recording: Recording, out: Path | None) -> list[Path]:
    """Return the reviews of other footage that used to be at this recording's path."""
    return [
        folder
        for folder, info in find_reviews_by_name(recording.path, out).items()
        if info.fingerprint != recording.fingerprint
        and locate_recording(folder, info).resolve() == recording.path.resolve()
    ]


def find_stated_fps(recording_path: Path, *outs: Path | None) -> dict[str, float]:
    """Return the frame rates given for a recording's reviews, by fingerprint, newest last."""
    rates: dict[str, float] = {}
    for out in outs:
        for info in find_reviews_by_name(_with_real_name(recording_path), out).values():
            rates |= info.stated_fps
    return rates


def _with_real_name(path: Path) -> Path:
    """Make a folder of frames absolute, since it may be given as "." or ".."."""
    return Path(os.path.abspath(path)) if is_folder(path) else path  # noqa: PTH100


# Creating and locking


def claim_folder(recording: Recording, out: Path | None) -> Path:
    """Return the recording's review folder, creating an empty review if there is none."""
    while True:
        folder = choose_review_folder(recording.path, out, recording.fingerprint, recording)
        if ReviewLog(folder).recording_info() is None:
            if create_review(folder, recording):
                return folder
        # Another program may have taken the name meanwhile, for another recording of that name.
        elif folder == choose_review_folder(recording.path, out, recording.fingerprint, recording):
            return folder


def create_review(
    folder: Path, recording: Recording, warnings: Iterable[str] = (), has_video: bool = True
) -> bool:
    """Create an empty review in a folder. Return False if the folder already holds one."""
    info = RecordingInfo(
        path=relative_path(recording.path, folder),
        fingerprint=recording.fingerprint,
        synthetic=recording.synthetic,
        warnings=[*recording.warnings, *warnings],
        has_video=has_video,
        fps=recording.fps,
        stream=recording.stream,
        lead_in_s=recording.lead_in_s,
        clock_start=recording.clock_start and recording.clock_start.isoformat(),
    )
    log = ReviewLog(folder)
    try:
        with wrap_os_error(folder, "create the review"):
            folder.mkdir(parents=True, exist_ok=True)
            return log.recording_info() is None and log.create(info, recording.times)
    except LidwatchError as error:
        raise LidwatchError(f"{error}; choose another folder with --out") from error


class EditLock:
    """The lock that admits one editor to a review. The system releases it if the process dies."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder / LOCK_FILE, blocking=False, thread_local=False)

    def acquire(self) -> str | None:
        """Try to take the lock. Return None on success, or else why the review is read-only."""
        if not (os.access(self._folder / LOG_FILE, os.W_OK) and os.access(self._folder, os.W_OK)):
            return "its folder cannot be written to"
        if is_irregular(self._folder / LOCK_FILE):
            return f"its {LOCK_FILE} is a link or a special file; delete that"
        try:
            self._lock.acquire()
        except Timeout:
            return "it is open for editing somewhere else"
        except OSError as error:
            return f"its folder cannot be locked ({error.strerror})"
        remove_stale_drafts(self._folder, older_than_s=0)  # Whoever wrote them held this lock.
        return None

    def release(self) -> None:
        self._lock.release()


# From a review to its recording


def locate_recording(folder: Path, info: RecordingInfo, resolved: bool = False) -> Path:
    """Return where the recording was last seen or, if it is gone, the file that names the folder.

    A recording on an untrusted server is looked for beside the review, so it counts as missing.
    Pass `resolved` if the folder's links are resolved already, which saves most of the time.
    """
    folder = folder if resolved else folder.resolve()
    stored = _stored_path(folder, info)
    if not is_trusted_path(stored, folder):
        stored = folder.parent / (stored.name or "recording")
    if os.path.exists(stored):
        return stored
    beside = folder.parent / folder.name.removesuffix(REVIEW_SUFFIX)
    return beside if beside != folder and beside.exists() else stored


def untrusted_host_error(folder: Path, info: RecordingInfo) -> str:
    """Return a message if the recording's stored path is on an untrusted server, or else ""."""
    folder = folder.resolve()
    if is_trusted_path(_stored_path(folder, info), folder):
        return ""
    return (
        f"The recording is said to be at {sanitise_message(info.path)}, on a server that you have"
        " not opened a recording from. If you trust that server, open or locate the recording"
        " there."
    )


def is_recording_missing(folder: Path) -> bool:
    """Return whether this is a readable review whose recording is no longer where it was."""
    with suppress(LidwatchError, OSError):
        info = ReviewLog(folder).recording_info()
        return info is not None and not os.path.exists(locate_recording(folder, info))
    return False


def relative_path(recording_path: Path, folder: Path) -> str:
    """Return the path to store: relative to the folder, unless it is on another Windows drive."""
    target, folder = recording_path.parent.resolve() / recording_path.name, folder.resolve()
    same_drive = target.drive == folder.drive
    return Path(os.path.relpath(target, folder) if same_drive else target).as_posix()


def _stored_path(folder: Path, info: RecordingInfo) -> Path:
    return Path(os.path.normpath(folder / info.path))
