"""Find the reviews that an experiment trains on, and check that each has a driver."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ...review import Review, ReviewState
from ...review.storage import find_review, is_review
from ...utils import Job, LidwatchError, Progress, fold_text, format_count, normalise_id
from .base import MIN_DRIVERS

MAX_NAMES_SHOWN = 5
SEARCH_TASK = "Looking for reviews"


@dataclass(frozen=True)
class TrainingDrive:
    """A reviewed drive that is given to an experiment."""

    driver: str
    """The driver id, spelt the same way in all the drives of one driver."""
    folder: Path
    name: str
    """The file name of the recording."""
    synthetic: bool = False
    fingerprint: str = ""

    @contextmanager
    def open(self) -> Iterator[ReviewState]:
        """Open the review for reading, and give its state."""
        with Review.open(self.folder, read_only=True) as review:
            yield review.state


class _ReviewCopy(NamedTuple):
    """One of possibly several reviews of the same recording."""

    drive: TrainingDrive
    ratings: int
    edits: int


def collect_drives(paths: Iterable[Path]) -> Job[list[TrainingDrive]]:
    """Return one drive for each recording that is reviewed in or under `paths`.

    Drives are sorted by driver and name, so the order of `paths` changes no result. A review with
    no driver id, or with an unfinished analysis, raises `LidwatchError`.
    """
    folders = yield from find_review_folders(paths)
    by_recording: dict[str, list[_ReviewCopy]] = {}
    without_id, unfinished = [], []
    for done, folder in enumerate(folders):
        yield Progress("Finding the drives", done, len(folders))
        with Review.open(folder, read_only=True) as review:
            state = review.state
            if not fold_text(state.driver_id):
                without_id.append(folder)
            if not state.up_to_date:
                unfinished.append(folder)
            fingerprint = state.recording_info.fingerprint
            drive = TrainingDrive(
                state.driver_id.strip(), folder, state.name, state.synthetic, fingerprint
            )
            copy = _ReviewCopy(drive, len(state.ratings), state.revision)
            by_recording.setdefault(fingerprint, []).append(copy)
    if without_id:
        raise LidwatchError(
            f"{format_names(without_id)}: no driver id; give each drive one,"
            " so that no driver is used for both training and testing"
        )
    if unfinished:
        raise LidwatchError(
            f"{format_names(unfinished)}: the analysis is not finished, or was made with other"
            " settings; analyse the drive again"
        )
    drives = [_choose_copy(copies) for copies in by_recording.values()]
    drives.sort(key=lambda drive: (fold_text(drive.driver), drive.name, drive.fingerprint))
    spellings: dict[str, str] = {}
    return [
        replace(drive, driver=spellings.setdefault(normalise_id(drive.driver), drive.driver))
        for drive in drives
    ]


def find_review_folders(paths: Iterable[Path]) -> Job[list[Path]]:
    """Return the review folders that `paths` stand for, each once.

    A path is a review, a recording, or a folder that holds reviews at any depth.
    """
    found: dict[Path, Path] = {}
    for path in paths:
        for folder in (yield from _find_reviews_under(path)) or [find_review(path)]:
            found.setdefault(folder.resolve(), folder)
    return list(found.values())


def require_drivers(drivers: Iterable[str], description: str, minimum: int = MIN_DRIVERS) -> None:
    """Raise `LidwatchError` if there are fewer than `minimum` different drivers.

    `description` completes "N drivers ...", as in "with ORS ratings".
    """
    names = sorted(set(map(str, drivers)))
    if len(names) < minimum:
        listed = f" ({', '.join(names)})" if names else ""
        raise LidwatchError(
            f"{format_count(len(names), 'driver')} {description}{listed}: at least {minimum} are"
            " needed to test a model on drivers that it has not seen"
        )


def any_synthetic(drives: Iterable[TrainingDrive]) -> bool:
    """Return whether any of the drives is simulated or drawn."""
    return any(drive.synthetic for drive in drives)


def flag_synthetic(text: str, synthetic: bool) -> str:
    """Put a warning before a model's verdict if it was trained on synthetic drives."""
    return f"Learned from synthetic drives. {text}" if synthetic else text


def format_names(items: Iterable[object]) -> str:
    """List the first few items, and count the rest: "a, b, c, d, e and 3 more"."""
    names = [str(item) for item in items]
    more = f" and {len(names) - MAX_NAMES_SHOWN} more" if len(names) > MAX_NAMES_SHOWN else ""
    return ", ".join(names[:MAX_NAMES_SHOWN]) + more


def _choose_copy(copies: list[_ReviewCopy]) -> TrainingDrive:
    """Choose the review of a recording that has the most ratings, and then the most edits."""
    first = copies[0].drive
    for other, _, _ in copies:
        if normalise_id(other.driver) != normalise_id(first.driver):
            raise LidwatchError(
                f"{first.folder} and {other.folder}: the same footage has two driver ids,"
                f" {first.driver} and {other.driver}; correct one of them"
            )
    fullest = max(copies, key=lambda copy: (copy.ratings, copy.edits, copy.drive.folder.resolve()))
    return fullest.drive


def _find_reviews_under(path: Path) -> Job[list[Path]]:
    """Search a folder tree for reviews. It yields at each folder, as a network share is slow."""
    found, seen = [], set()
    for parent, children, files in os.walk(path, followlinks=True):
        yield Progress(SEARCH_TASK, 0, 0)
        children.sort()
        if (real := os.path.realpath(parent)) in seen:
            children.clear()
        elif files and is_review(Path(parent)):
            children.clear()  # Skip the second reviewer's blind review, which lies inside.
            found.append(Path(parent))
        seen.add(real)
    return found
