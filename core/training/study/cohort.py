"""The drives that a study learns from, and whose each one is."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from ...errors import LidwatchError
from ...jobs import Job, Progress
from ...review.driver_id import folded, identity
from ...review.predicting.learned import LearnedFrom
from ...review.review import Review
from ...review.storage.folder import find_review, is_review
from ...wording import counted

MIN_DRIVERS = 3
NAMED = 5
LOOKING = "Looking for reviews"


@dataclass(frozen=True)
class Drive:
    driver: str
    """Spelled alike in all the drives of one driver."""
    folder: Path
    name: str
    """The recording's."""
    synthetic: bool = False
    footage: str = ""

    def open(self) -> Review:
        return Review.open(self.folder, read_only=True)


class _Copy(NamedTuple):
    """One of the reviews of some footage."""

    drive: Drive
    ratings: int
    edits: int


def any_synthetic(drives: Iterable[Drive]) -> bool:
    return any(drive.synthetic for drive in drives)


def with_caveat(text: str, synthetic: bool) -> str:
    """What a model says of itself must never pass for evidence about real drivers."""
    return f"Learned from synthetic drives. {text}" if synthetic else text


def learned_from(drives: Sequence[Drive]) -> LearnedFrom:
    return LearnedFrom.of((drive.driver for drive in drives), (drive.footage for drive in drives))


def reviews_in(paths: Iterable[Path]) -> Job[list[Path]]:
    """Each path is a review, a recording, or a folder that holds reviews at any depth."""
    found: dict[Path, Path] = {}
    for path in paths:
        for folder in (yield from _reviews_under(path)) or [find_review(path)]:
            found.setdefault(folder.resolve(), folder)
    return list(found.values())


def gather(paths: Iterable[Path]) -> Job[list[Drive]]:
    """In order of driver and name, so that the order of `paths` changes no result."""
    folders = yield from reviews_in(paths)
    by_footage: dict[str, list[_Copy]] = {}
    nameless, unfinished = [], []
    for done, folder in enumerate(folders):
        yield Progress("Finding the drives", done, len(folders))
        with Review.open(folder, read_only=True) as review:
            if not folded(review.driver_id):
                nameless.append(folder)
            if not review.up_to_date:
                unfinished.append(folder)
            footage = review.about.fingerprint
            drive = Drive(review.driver_id.strip(), folder, review.name, review.synthetic, footage)
            copy = _Copy(drive, len(review.ratings), review.logged)
            by_footage.setdefault(footage, []).append(copy)
    if nameless:
        raise LidwatchError(
            f"{some_of(nameless)}: no driver id; each drive needs one,"
            " so that nobody is both learned from and tested on"
        )
    if unfinished:
        raise LidwatchError(
            f"{some_of(unfinished)}: the analysis is not finished, or not of the present settings"
        )
    chosen = [_one_of(copies) for copies in by_footage.values()]
    chosen.sort(key=lambda drive: (folded(drive.driver), drive.name, drive.footage))
    spelling: dict[str, str] = {}
    return [replace(d, driver=spelling.setdefault(identity(d.driver), d.driver)) for d in chosen]


def need_drivers(drivers: Iterable[str], having: str, least: int = MIN_DRIVERS) -> None:
    """`having` completes "N drivers ...", as in "with ORS ratings"."""
    names = sorted(set(map(str, drivers)))
    if len(names) < least:
        who = f" ({', '.join(names)})" if names else ""
        raise LidwatchError(
            f"{counted(len(names), 'driver')} {having}{who}: at least {least} are needed"
            " to test a model on drivers that it has not seen"
        )


def some_of(things: Iterable[object]) -> str:
    names = [str(thing) for thing in things]
    more = f" and {len(names) - NAMED} more" if len(names) > NAMED else ""
    return ", ".join(names[:NAMED]) + more


def _one_of(copies: list[_Copy]) -> Drive:
    """Of several reviews of the same footage, the one with the most ratings, then the most work."""
    first = copies[0].drive
    for other, _, _ in copies:
        if identity(other.driver) != identity(first.driver):
            raise LidwatchError(
                f"{first.folder} and {other.folder}: the same footage has two driver ids,"
                f" {first.driver} and {other.driver}"
            )
    fullest = max(copies, key=lambda copy: (copy.ratings, copy.edits, copy.drive.folder.resolve()))
    return fullest.drive


def _reviews_under(path: Path) -> Job[list[Path]]:
    """A share may hold a great many folders, so it can be cancelled at each."""
    found, seen = [], set()
    for parent, children, files in os.walk(path, followlinks=True):
        yield Progress(LOOKING, 0, 0)
        children.sort()
        if (real := os.path.realpath(parent)) in seen:
            children.clear()
        elif files and is_review(Path(parent)):
            children.clear()  # A second reviewer's copy lies inside.
            found.append(Path(parent))
        seen.add(real)
    return found
