"""Which folder holds a recording's review, and which recording a folder is about.

The lock that admits one editor to a review. It dies with its process.
"""

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from filelock import FileLock, Timeout

from ...utils.errors import LidwatchError, wrap_os_error
from ...utils.files import is_irregular, remove_stale_drafts
from ...utils.untrusted import sanitise_message
from ...video.recording import Recording, fingerprint_file
from ...video.sources.kinds import is_folder, is_several_files
from .log import LOG_FILE, RecordingInfo, ReviewLog
from .trusted_hosts import is_trusted_path

REVIEW_SUFFIX = ".lidwatch"
LOCK_FILE = "review.lock"


def is_review(path: Path) -> bool:
    return os.path.isfile(path / LOG_FILE)


def is_review_file(path: Path) -> bool:
    """Whether a review keeps, or may come to keep, a file of its own at this path."""
    name = path.name.lower()
    return is_review(path.parent) and (
        name.startswith((LOG_FILE, LOCK_FILE)) or name.endswith(".h5")
    )


def review_folder(recording_path: Path, out: Path | None = None) -> Path:
    """Where a recording's review is or would go: NAME.lidwatch, else NAME.2.lidwatch and so on.

    A name is only taken once its review exists, so prefer an open review's own `folder`.
    """
    recording_path = _named(recording_path)
    there = os.path.isfile(recording_path) and not is_several_files(recording_path)
    return choose_review_folder(
        recording_path, out, fingerprint_file(recording_path) if there else None
    )


def find_review(path: Path) -> Path:
    """A review folder as it is, or the review beside a recording."""
    folder = review_folder(path) if os.path.exists(path) and not is_review(path) else path
    if not is_review(folder):
        if os.path.isfile(path) and (former := find_reviews_by_name(path, None)):
            raise LidwatchError(
                f"{path}: has been replaced or changed since {list(former)[-1].name} was made"
                " of it; name that folder to use the review"
            )
        cause = "is not a review and has none beside it" if os.path.exists(path) else "not found"
        raise LidwatchError(f"{path}: {cause}")
    return folder


def find_stated_fps(recording_path: Path, *outs: Path | None) -> dict[str, float]:
    """The frame rates that a recording's reviews remember, by fingerprint, the newest last."""
    abouts = (
        about
        for out in outs
        for about in find_reviews_by_name(_named(recording_path), out).values()
    )
    return {key: fps for about in abouts for key, fps in about.stated_fps.items()}


def claim_folder(recording: Recording, out: Path | None) -> Path:
    """The recording's review folder, with a new review in it if there was none."""
    while True:
        folder = choose_review_folder(recording.path, out, recording.fingerprint)
        about = RecordingInfo(
            relative_path(recording.path, folder),
            recording.fingerprint,
            recording.synthetic,
            list(recording.warnings),
            fps=recording.fps,
            clock_start=recording.clock_start and recording.clock_start.isoformat(),
        )
        log = ReviewLog(folder)
        if log.recording_info() is None:
            try:
                with wrap_os_error(folder, "create the review"):
                    folder.mkdir(parents=True, exist_ok=True)
                if log.create(about, recording.times):
                    return folder
            except LidwatchError as error:
                raise LidwatchError(f"{error}; choose another folder with --out") from error
        # Another program may have taken the name meanwhile, for a namesake.
        elif folder == choose_review_folder(recording.path, out, recording.fingerprint):
            return folder


def find_superseded_reviews(recording: Recording, out: Path | None) -> list[Path]:
    """The reviews of other footage that used to be at this recording's path."""
    return [
        folder
        for folder, about in find_reviews_by_name(recording.path, out).items()
        if about.fingerprint != recording.fingerprint
        and locate_recording(folder, about).resolve() == recording.path.resolve()
    ]


def locate_recording(folder: Path, about: RecordingInfo, resolved: bool = False) -> Path:
    """Where the recording was last seen or, if it has gone, the file the folder is named after.

    One on a strange server is looked for beside the review instead, so it counts as missing.
    Resolving the folder's links is most of the cost, so say if that has been done.
    """
    folder = folder if resolved else folder.resolve()
    stored = _stored_path(folder, about)
    if not is_trusted_path(stored, folder):
        stored = folder.parent / (stored.name or "recording")
    if os.path.exists(stored):
        return stored
    beside = folder.parent / folder.name.removesuffix(REVIEW_SUFFIX)
    return beside if beside != folder and beside.exists() else stored


def untrusted_host_error(folder: Path, about: RecordingInfo) -> str:
    """What to tell the user if the recording's stored path is not followed. Empty if it is."""
    folder = folder.resolve()
    if is_trusted_path(_stored_path(folder, about), folder):
        return ""
    return (
        f"The recording is said to be at {sanitise_message(about.path)}, on a server that you have not"
        " opened a recording from. If you trust that server, open or locate the recording there."
    )


def _stored_path(folder: Path, about: RecordingInfo) -> Path:
    return Path(os.path.normpath(folder / about.path))


def is_recording_missing(folder: Path) -> bool:
    """Whether this is a readable review whose recording is no longer where it was."""
    with suppress(LidwatchError, OSError):
        about = ReviewLog(folder).recording_info()
        return about is not None and not os.path.exists(locate_recording(folder, about))
    return False


def relative_path(recording_path: Path, folder: Path) -> str:
    target, folder = recording_path.parent.resolve() / recording_path.name, folder.resolve()
    same_drive = target.drive == folder.drive
    return Path(os.path.relpath(target, folder) if same_drive else target).as_posix()


def _named(path: Path) -> Path:
    """A folder of frames may be given as "." or ".."."""
    return Path(os.path.abspath(path)) if is_folder(path) else path  # noqa: PTH100


def choose_review_folder(recording_path: Path, out: Path | None, fingerprint: str | None) -> Path:
    reviews = find_reviews_by_name(recording_path, out)
    same = {
        folder: locate_recording(folder, about)
        for folder, about in reviews.items()
        if fingerprint in (None, about.fingerprint)
    }
    own = [folder for folder, path in same.items() if path.resolve() == recording_path.resolve()]
    moved = [folder for folder, path in same.items() if fingerprint and not os.path.exists(path)]
    if found := own or moved:
        return found[-1]
    names = (f"{recording_path.name}{f'.{n}' if n > 1 else ''}{REVIEW_SUFFIX}" for n in count(1))
    folders = ((out or recording_path.parent) / name for name in names)
    return next(folder for folder in folders if folder not in reviews)


def find_reviews_by_name(recording_path: Path, out: Path | None) -> dict[Path, RecordingInfo]:
    """The reviews named after a recording, oldest name first."""
    parent = out or recording_path.parent
    pattern = re.compile(rf"{re.escape(recording_path.name)}(?:\.(\d+))?{re.escape(REVIEW_SUFFIX)}")
    with wrap_os_error(parent, "look for reviews"):
        names = os.listdir(parent) if parent.is_dir() else []  # noqa: PTH208 (many times faster)
        numbered = {1: parent / f"{recording_path.name}{REVIEW_SUFFIX}"}
        for name in names:
            if (match := pattern.fullmatch(name)) and match[1]:
                numbered[int(match[1])] = parent / name
        # Asking by name finds a review in any letter case, where the disk ignores that, and one
        # that another machine has made since a file server last listed the folder.
        for number in count(2):
            if not os.path.exists(
                folder := parent / f"{recording_path.name}.{number}{REVIEW_SUFFIX}"
            ):
                break
            numbered[number] = folder
        found = {
            folder: ReviewLog(folder).recording_info() for _, folder in sorted(numbered.items())
        }
    return {folder: about for folder, about in found.items() if about}


class EditLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder / LOCK_FILE, blocking=False, thread_local=False)

    def acquire(self) -> str | None:
        """Why the review cannot be edited, if it cannot."""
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
