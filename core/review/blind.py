"""Create and load a second reviewer's blind review.

It is a review of its own, in a subfolder of the main one. It shares the main review's recording,
measurements, trim and clock, and none of its labels or model output.
"""

import os
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..signals import Signals, load_signals
from ..utils import DamagedFileError, LidwatchError, wrap_os_error
from .state import ReviewState
from .storage.folder import is_review, locate_recording, relative_path
from .storage.log import RecordingInfo, ReviewLog

BLIND_FOLDER = "second-reviewer"
"""The subfolder's name, which is all that marks a stored review as blind."""


def is_blind_folder(folder: Path) -> bool:
    """Return whether a folder is where a second reviewer's labels are stored."""
    return folder.absolute().name == BLIND_FOLDER


def find_blind_folder(folder: Path) -> Path | None:
    """Return the absolute path of a blind review, even through a link, or None for a main one."""
    return next(filter(is_blind_folder, (Path(os.path.realpath(folder)), folder.absolute())), None)


def has_blind_review(folder: Path) -> bool:
    """Return whether this main review has a second reviewer's review inside it."""
    return is_review(folder / BLIND_FOLDER) and not _is_link(folder / BLIND_FOLDER)


def prepare_blind_review(state: ReviewState) -> Path:
    """Return the folder of the blind review, creating an empty review in it if there is none."""
    if state.blind:
        return state.folder
    folder = state.folder / BLIND_FOLDER
    if _is_link(folder):
        raise LidwatchError(f"{folder}: is a link out of the review; delete it, or copy the labels")
    log = ReviewLog(folder)
    if log.recording_info() is None:
        with wrap_os_error(folder, "create the blind review"):
            folder.mkdir(exist_ok=True)
        path = relative_path(state.recording_path, folder)
        log.create(replace(state.recording_info, path=path), state.times)
    return folder


def locate_main_recording(folder: Path, info: RecordingInfo) -> Path:
    """Return where the main review has the recording of the blind review in `folder`."""
    main_info = ReviewLog(folder.parent).recording_info()
    if main_info is None:
        return locate_recording(folder, info)
    if main_info.fingerprint != info.fingerprint:
        raise LidwatchError(
            f"{folder}: these labels are of other footage; move them back to their own review"
        )
    return locate_recording(folder.parent, main_info)


def load_main_signals(folder: Path) -> Signals | None:
    """Load the main review's signals. Damaged ones give None, so that the labels still open."""
    with suppress(DamagedFileError):
        return load_signals(folder.parent)
    return None


def _is_link(folder: Path) -> bool:
    return os.path.realpath(folder) != str(folder.parent.resolve() / folder.name)
