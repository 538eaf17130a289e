"""Which folder holds a recording's review, and which recording a folder is about."""

# Unlike those of pathlib, the tests in os.path do not raise where access is denied.
# ruff: noqa: PTH110, PTH113

import os
import re
from contextlib import suppress
from itertools import count
from pathlib import Path

from ...errors import LidwatchError, explained
from ...sources.kinds import is_folder, is_several_files
from ...system.foreign import quotable
from ...video.recording import Recording, fingerprint_of
from .log import FILE_NAME, About, Log
from .servers import may_follow

SUFFIX = ".lidwatch"
LOCK_NAME = "review.lock"


def is_review(path: Path) -> bool:
    return os.path.isfile(path / FILE_NAME)


def is_review_file(path: Path) -> bool:
    """Whether a review keeps, or may come to keep, a file of its own at this path."""
    name = path.name.lower()
    return is_review(path.parent) and (
        name.startswith((FILE_NAME, LOCK_NAME)) or name.endswith(".h5")
    )


def review_folder(recording_path: Path, out: Path | None = None) -> Path:
    """Where a recording's review is or would go: NAME.lidwatch, else NAME.2.lidwatch and so on.

    A name is only taken once its review exists, so prefer an open review's own `folder`.
    """
    recording_path = _named(recording_path)
    there = os.path.isfile(recording_path) and not is_several_files(recording_path)
    return folder_for(recording_path, out, fingerprint_of(recording_path) if there else None)


def find_review(path: Path) -> Path:
    """A review folder as it is, or the review beside a recording."""
    folder = review_folder(path) if os.path.exists(path) and not is_review(path) else path
    if not is_review(folder):
        if os.path.isfile(path) and (former := namesakes(path, None)):
            raise LidwatchError(
                f"{path}: has been replaced or changed since {list(former)[-1].name} was made"
                " of it; name that folder to use the review"
            )
        cause = "is not a review and has none beside it" if os.path.exists(path) else "not found"
        raise LidwatchError(f"{path}: {cause}")
    return folder


def stated_rates(recording_path: Path, *outs: Path | None) -> dict[str, float]:
    """The frame rates that a recording's reviews remember, by fingerprint, the newest last."""
    abouts = (about for out in outs for about in namesakes(_named(recording_path), out).values())
    return {key: fps for about in abouts for key, fps in about.rates.items()}


def claim_folder(recording: Recording, out: Path | None) -> Path:
    """The recording's review folder, with a new review in it if there was none."""
    while True:
        folder = folder_for(recording.path, out, recording.fingerprint)
        about = About(
            relative_path(recording.path, folder),
            recording.fingerprint,
            recording.synthetic,
            list(recording.warnings),
            fps=recording.fps,
            clock_start=recording.clock_start and recording.clock_start.isoformat(),
        )
        log = Log(folder)
        if log.about() is None:
            try:
                with explained(folder, "create the review"):
                    folder.mkdir(parents=True, exist_ok=True)
                if log.create(about, recording.times):
                    return folder
            except LidwatchError as error:
                raise LidwatchError(f"{error}; choose another folder with --out") from error
        # Another program may have taken the name meanwhile, for a namesake.
        elif folder == folder_for(recording.path, out, recording.fingerprint):
            return folder


def superseded(recording: Recording, out: Path | None) -> list[Path]:
    """The reviews of other footage that used to be at this recording's path."""
    return [
        folder
        for folder, about in namesakes(recording.path, out).items()
        if about.fingerprint != recording.fingerprint
        and recording_of(folder, about).resolve() == recording.path.resolve()
    ]


def recording_of(folder: Path, about: About, resolved: bool = False) -> Path:
    """Where the recording was last seen or, if it has gone, the file the folder is named after.

    One on a strange server is looked for beside the review instead, so it counts as missing.
    Resolving the folder's links is most of the cost, so say if that has been done.
    """
    folder = folder if resolved else folder.resolve()
    stored = _stored_path(folder, about)
    if not may_follow(stored, folder):
        stored = folder.parent / (stored.name or "recording")
    if os.path.exists(stored):
        return stored
    beside = folder.parent / folder.name.removesuffix(SUFFIX)
    return beside if beside != folder and beside.exists() else stored


def on_strange_server(folder: Path, about: About) -> str:
    """What to tell the user if the recording's stored path is not followed. Empty if it is."""
    folder = folder.resolve()
    if may_follow(_stored_path(folder, about), folder):
        return ""
    return (
        f"The recording is said to be at {quotable(about.path)}, on a server that you have not"
        " opened a recording from. If you trust that server, open or locate the recording there."
    )


def _stored_path(folder: Path, about: About) -> Path:
    return Path(os.path.normpath(folder / about.path))


def lacks_recording(folder: Path) -> bool:
    """Whether this is a readable review whose recording is no longer where it was."""
    with suppress(LidwatchError, OSError):
        about = Log(folder).about()
        return about is not None and not os.path.exists(recording_of(folder, about))
    return False


def relative_path(recording_path: Path, folder: Path) -> str:
    target, folder = recording_path.parent.resolve() / recording_path.name, folder.resolve()
    same_drive = target.drive == folder.drive
    return Path(os.path.relpath(target, folder) if same_drive else target).as_posix()


def _named(path: Path) -> Path:
    """A folder of frames may be given as "." or ".."."""
    return Path(os.path.abspath(path)) if is_folder(path) else path  # noqa: PTH100


def folder_for(recording_path: Path, out: Path | None, fingerprint: str | None) -> Path:
    reviews = namesakes(recording_path, out)
    same = {
        folder: recording_of(folder, about)
        for folder, about in reviews.items()
        if fingerprint in (None, about.fingerprint)
    }
    own = [folder for folder, path in same.items() if path.resolve() == recording_path.resolve()]
    moved = [folder for folder, path in same.items() if fingerprint and not os.path.exists(path)]
    if found := own or moved:
        return found[-1]
    names = (f"{recording_path.name}{f'.{n}' if n > 1 else ''}{SUFFIX}" for n in count(1))
    folders = ((out or recording_path.parent) / name for name in names)
    return next(folder for folder in folders if folder not in reviews)


def namesakes(recording_path: Path, out: Path | None) -> dict[Path, About]:
    """The reviews named after a recording, oldest name first."""
    parent = out or recording_path.parent
    pattern = re.compile(rf"{re.escape(recording_path.name)}(?:\.(\d+))?{re.escape(SUFFIX)}")
    with explained(parent, "look for reviews"):
        names = os.listdir(parent) if parent.is_dir() else []  # noqa: PTH208 (many times faster)
        numbered = {1: parent / f"{recording_path.name}{SUFFIX}"}
        for name in names:
            if (match := pattern.fullmatch(name)) and match[1]:
                numbered[int(match[1])] = parent / name
        # Asking by name finds a review in any letter case, where the disk ignores that, and one
        # that another machine has made since a file server last listed the folder.
        for number in count(2):
            if not os.path.exists(folder := parent / f"{recording_path.name}.{number}{SUFFIX}"):
                break
            numbered[number] = folder
        found = {folder: Log(folder).about() for _, folder in sorted(numbered.items())}
    return {folder: about for folder, about in found.items() if about}
