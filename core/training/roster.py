"""The drives that are put forward for a study, and what they lack before it can start."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..errors import LidwatchError
from ..jobs import Job, Progress
from ..review.driver_id import identity
from ..review.ratings import Scale
from ..review.review import Review
from ..review.snapshot import Snapshot
from ..sources.folder import natural_key
from ..wording import counted
from .study.cohort import reviews_in

READING = "Reading the drives"


@dataclass(frozen=True)
class Listed:
    folder: Path
    name: str
    driver: str = ""
    length_s: float = 0.0
    """Of what is not trimmed."""
    ratings: dict[Scale, list[int]] = field(default_factory=dict)
    footage: str = ""
    analysed: bool = False
    fault: str = ""
    """Why it cannot be read."""

    @classmethod
    def of(cls, review: Snapshot, folder: Path) -> Self:
        first_s, last_s = review.kept_s
        return cls(
            folder,
            review.name,
            review.driver_id,
            last_s - first_s,
            {scale: [r.value for r in review.ratings if r.scale is scale] for scale in Scale},
            review.about.fingerprint,
            review.signals.complete and bool(review.model.origin),
        )

    @classmethod
    def unreadable(cls, folder: Path, cause: str) -> Self:
        return cls(folder, folder.stem, fault=cause.removeprefix(str(folder)).lstrip("/\\: "))

    def left_out(self, scale: Scale | None) -> str:
        """Why a study of these ratings cannot use it. With no scale, a table gives the values."""
        if self.fault:
            return self.fault
        if scale and not self.ratings[scale]:
            return f"no {scale} ratings"
        return "" if self.analysed else "its analysis is not finished"


def list_drives(paths: Iterable[Path]) -> Job[tuple[list[Listed], dict[Path, str]]]:
    """Every review in or under the paths, and the cause for each path that gave none."""
    folders: dict[Path, None] = {}
    refusals = {}
    for path in paths:
        yield Progress(READING, 0, 0)
        try:
            found = yield from reviews_in([path])
            folders |= dict.fromkeys(folder.resolve() for folder in found)
        except LidwatchError as error:
            refusals[path] = str(error)
    drives = []
    for folder in sorted(folders, key=lambda folder: natural_key(str(folder))):
        yield Progress(READING, len(drives), len(folders))
        drives.append(_read(folder))
    return drives, refusals


def name_driver(folder: Path, driver: str, reviewer: str) -> Listed:
    with Review.open(folder) as review:
        review.reviewer = reviewer or review.reviewer
        review.set_driver_id(driver)
        return Listed.of(review, folder)


def titles(drives: Sequence[Listed]) -> list[str]:
    """Cameras give many drives one name, so namesakes have as many folders as tell them apart."""
    shared = Counter(drive.name for drive in drives)
    found = [drive.name for drive in drives]
    for name in (name for name, count in shared.items() if count > 1):
        paths = {n: d.folder.with_suffix("").parts for n, d in enumerate(drives) if d.name == name}
        depths = range(1, max(map(len, paths.values())) + 1)
        depth = max(depths, key=lambda depth: len({parts[-depth:] for parts in paths.values()}))
        for row, parts in paths.items():
            found[row] = str(Path(*parts[-depth:]))
    return found


def taking_part(drives: Iterable[Listed], scale: Scale | None) -> list[Listed]:
    return [drive for drive in drives if not drive.left_out(scale)]


def lacking(drives: Sequence[Listed], scale: Scale | None, least_drivers: int) -> list[str]:
    """What a study would refuse them for, as far as that is known without running it."""
    used = taking_part(drives, scale)
    if not used:
        if scale and drives and not any(drive.ratings.get(scale) for drive in drives):
            return [f"No drive has {scale} ratings: rate some in the window, or import them."]
        return ["Add the analysed drives to learn from."]
    wants = []
    if nameless := sum(not identity(drive.driver) for drive in used):
        wants.append(
            f"Type the driver id of {counted(nameless, 'drive')},"
            " so that nobody is both learned from and tested on."
        )
    # Each drive that has no id yet may turn out to be another driver's.
    if (short := least_drivers - _count_drivers(used) - nameless) > 0:
        wants.append(
            f"Add {f'{scale}-rated ' if scale else ''}drives of {counted(short, 'more driver')}:"
            f" it takes {least_drivers} to test a model on drivers that it has not seen."
        )
    if scale and len(values := {value for drive in used for value in drive.ratings[scale]}) == 1:
        wants.append(f"Every rating is {scale} {values.pop()}, so there is nothing to tell apart.")
    return wants + _two_ids(used)


def summary(drives: Sequence[Listed], scale: Scale | None) -> str:
    """Of what a study would learn from. Footage that is listed twice counts once."""
    used = list({drive.footage: drive for drive in taking_part(drives, scale)}.values())
    hours = sum(drive.length_s for drive in used) / 3600
    parts = [counted(len(used), "drive"), counted(_count_drivers(used), "driver"), f"{hours:.1f} h"]
    if scale:
        parts.append(counted(sum(len(drive.ratings[scale]) for drive in used), f"{scale} rating"))
    if len(used) < len(drives):
        parts.append(f"{len(drives) - len(used)} left out")
    return " · ".join(parts)


def _count_drivers(drives: Iterable[Listed]) -> int:
    return len({identity(drive.driver) for drive in drives} - {""})


def _two_ids(drives: Iterable[Listed]) -> list[str]:
    first_of: dict[str, Listed] = {}
    for drive in (drive for drive in drives if identity(drive.driver)):
        first = first_of.setdefault(drive.footage, drive)
        if identity(first.driver) != identity(drive.driver):
            return [f"{drive.name} is listed under two ids, {first.driver} and {drive.driver}."]
    return []


def _read(folder: Path) -> Listed:
    try:
        with Review.open(folder, read_only=True) as review:
            return Listed.of(review, folder)
    except LidwatchError as error:
        return Listed.unreadable(folder, str(error))
