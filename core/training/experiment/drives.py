"""The drives that a study learns from, and whose each one is."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ...review.predictors import TrainingDrivers
from ...review.review import Review
from ...review.storage.folder import find_review, is_review
from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ...utils.text import fold_text, format_count, normalise_id

MIN_DRIVERS = 3
MAX_NAMES_SHOWN = 5
SEARCH_TASK = "Looking for reviews"


@dataclass(frozen=True)
class TrainingDrive:
    driver: str
    """Spelled alike in all the drives of one driver."""
    folder: Path
    name: str
    """The recording's."""
    synthetic: bool = False
    fingerprint: str = ""

    def open(self) -> Review:
        return Review.open(self.folder, read_only=True)


class _ReviewCopy(NamedTuple):
    """One of the reviews of some footage."""

    drive: TrainingDrive
    ratings: int
    edits: int


def any_synthetic(drives: Iterable[TrainingDrive]) -> bool:
    return any(drive.synthetic for drive in drives)


def flag_synthetic(text: str, synthetic: bool) -> str:
    """What a model says of itself must never pass for evidence about real drivers."""
    return f"Learned from synthetic drives. {text}" if synthetic else text


def record_training_drives(drives: Sequence[TrainingDrive]) -> TrainingDrivers:
    return TrainingDrivers.from_ids(
        (drive.driver for drive in drives), (drive.fingerprint for drive in drives)
    )


def find_review_folders(paths: Iterable[Path]) -> Job[list[Path]]:
    """Each path is a review, a recording, or a folder that holds reviews at any depth."""
    found: dict[Path, Path] = {}
    for path in paths:
        for folder in (yield from _find_reviews_under(path)) or [find_review(path)]:
            found.setdefault(folder.resolve(), folder)
    return list(found.values())


def collect_drives(paths: Iterable[Path]) -> Job[list[TrainingDrive]]:
    """In order of driver and name, so that the order of `paths` changes no result."""
    folders = yield from find_review_folders(paths)
    by_footage: dict[str, list[_ReviewCopy]] = {}
    nameless, unfinished = [], []
    for done, folder in enumerate(folders):
        yield Progress("Finding the drives", done, len(folders))
        with Review.open(folder, read_only=True) as review:
            if not fold_text(review.driver_id):
                nameless.append(folder)
            if not review.up_to_date:
                unfinished.append(folder)
            footage = review.about.fingerprint
            drive = TrainingDrive(
                review.driver_id.strip(), folder, review.name, review.synthetic, footage
            )
            copy = _ReviewCopy(drive, len(review.ratings), review.logged)
            by_footage.setdefault(footage, []).append(copy)
    if nameless:
        raise LidwatchError(
            f"{format_names(nameless)}: no driver id; each drive needs one,"
            " so that nobody is both learned from and tested on"
        )
    if unfinished:
        raise LidwatchError(
            f"{format_names(unfinished)}: the analysis is not finished, or not of the present settings"
        )
    chosen = [_choose_copy(copies) for copies in by_footage.values()]
    chosen.sort(key=lambda drive: (fold_text(drive.driver), drive.name, drive.fingerprint))
    spelling: dict[str, str] = {}
    return [
        replace(d, driver=spelling.setdefault(normalise_id(d.driver), d.driver)) for d in chosen
    ]


def require_drivers(drivers: Iterable[str], description: str, minimum: int = MIN_DRIVERS) -> None:
    """`having` completes "N drivers ...", as in "with ORS ratings"."""
    names = sorted(set(map(str, drivers)))
    if len(names) < minimum:
        who = f" ({', '.join(names)})" if names else ""
        raise LidwatchError(
            f"{format_count(len(names), 'driver')} {description}{who}: at least {minimum} are needed"
            " to test a model on drivers that it has not seen"
        )


def format_names(items: Iterable[object]) -> str:
    names = [str(thing) for thing in items]
    more = f" and {len(names) - MAX_NAMES_SHOWN} more" if len(names) > MAX_NAMES_SHOWN else ""
    return ", ".join(names[:MAX_NAMES_SHOWN]) + more


def _choose_copy(copies: list[_ReviewCopy]) -> TrainingDrive:
    """Of several reviews of the same footage, the one with the most ratings, then the most work."""
    first = copies[0].drive
    for other, _, _ in copies:
        if normalise_id(other.driver) != normalise_id(first.driver):
            raise LidwatchError(
                f"{first.folder} and {other.folder}: the same footage has two driver ids,"
                f" {first.driver} and {other.driver}"
            )
    fullest = max(copies, key=lambda copy: (copy.ratings, copy.edits, copy.drive.folder.resolve()))
    return fullest.drive


def _find_reviews_under(path: Path) -> Job[list[Path]]:
    """A share may hold a great many folders, so it can be cancelled at each."""
    found, seen = [], set()
    for parent, children, files in os.walk(path, followlinks=True):
        yield Progress(SEARCH_TASK, 0, 0)
        children.sort()
        if (real := os.path.realpath(parent)) in seen:
            children.clear()
        elif files and is_review(Path(parent)):
            children.clear()  # A second reviewer's copy lies inside.
            found.append(Path(parent))
        seen.add(real)
    return found
