"""Create and load the blind reviews of a second reviewer and of any number of raters.

Each is a review of its own, in a subfolder of the main one. It shares the main review's recording,
measurements, trim and clock, and none of its labels or model output.
"""

import os
import re
import unicodedata
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from ..signals import Signals, load_signals
from ..utils import DamagedFileError, LidwatchError, wrap_os_error
from .state import ReviewState
from .storage.folder import is_review, locate_recording, relative_path
from .storage.log import RecordingInfo, ReviewLog
from .storage.reviewer import tidy_name

BLIND_FOLDER = "second-reviewer"
"""Holds a second reviewer's eye states. The name is all that marks a stored review as blind."""
VERDICTS_FOLDER = "second-verdicts"
"""Holds their verdicts on closures. It is apart, since judging shows where the closures are."""
RATER_PREFIX = "rater-"
"""A rater's subfolder is this and their name."""


def is_blind_folder(folder: Path) -> bool:
    """Return whether a folder is where a second reviewer's labels or a rater's are stored."""
    return folder.absolute().name in (BLIND_FOLDER, VERDICTS_FOLDER) or bool(name_rater(folder))


def name_rater(folder: Path) -> str:
    """Return the name of the rater whose folder this is, or "" for any other folder."""
    folder = folder.absolute()
    # The review of a recording that is named rater-1.mp4 is in no other review.
    if folder.name.startswith(RATER_PREFIX) and is_review(folder.parent):
        return unicodedata.normalize("NFC", folder.name.removeprefix(RATER_PREFIX))
    return ""


def find_raters(folder: Path) -> dict[str, Path]:
    """Return the folders of a main review's raters, by name, in alphabetical order."""
    with wrap_os_error(folder, "look for raters"):
        found = sorted(folder.glob(f"{RATER_PREFIX}?*"), key=lambda path: path.name.casefold())
    return {name_rater(each): each for each in found if has_blind_review(folder, each.name)}


def find_blind_folder(folder: Path) -> Path | None:
    """Return the absolute path of a blind review, even through a link, or None for a main one."""
    return next(filter(is_blind_folder, (Path(os.path.realpath(folder)), folder.absolute())), None)


def has_blind_review(folder: Path, name: str = BLIND_FOLDER) -> bool:
    """Return whether this main review has a blind review in its subfolder of this name."""
    return is_review(folder / name) and not _is_link(folder / name)


def has_second_opinions(folder: Path) -> bool:
    """Return whether this main review has a blind review of any kind."""
    names = BLIND_FOLDER, VERDICTS_FOLDER
    return any(has_blind_review(folder, name) for name in names) or bool(find_raters(folder))


def prepare_blind_review(
    state: ReviewState, *, rater: str | None = None, verdicts: bool = False
) -> Path:
    """Return a blind folder, with an empty review in it if it is new.

    It is a `rater`'s, or else the second reviewer's for `verdicts` or for eye states.
    """
    main = state.folder.parent if state.blind else state.folder
    folder = main / (VERDICTS_FOLDER if verdicts else BLIND_FOLDER)
    folder = folder if rater is None else _choose_rater_folder(main, rater)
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


def _choose_rater_folder(main: Path, rater: str) -> Path:
    name = unicodedata.normalize("NFC", tidy_name(rater)).rstrip(". ")
    if not (name and name.isprintable()) or re.search(r'[<>:"/\\|?*]', name):
        raise LidwatchError(
            f'{rater!r} cannot name a rater; give a name without < > : " / \\ | ? *'
        )
    known = {each.casefold(): folder for each, folder in find_raters(main).items()}
    return known.get(name.casefold(), main / f"{RATER_PREFIX}{name}")


def _is_link(folder: Path) -> bool:
    return os.path.realpath(folder) != str(folder.parent.resolve() / folder.name)
