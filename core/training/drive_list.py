"""The drives that are put forward for a study, and what they lack before it can start."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..review.review import Review
from ..review.state import ReviewState
from ..sleepiness.ratings import RatingScale
from ..utils.errors import LidwatchError
from ..utils.jobs import Job, Progress
from ..utils.text import format_count, normalise_id
from ..video.sources.folder import natural_key
from .experiment.drives import find_review_folders

READING = "Reading the drives"


@dataclass(frozen=True)
class ListedDrive:
    folder: Path
    name: str
    driver: str = ""
    length_s: float = 0.0
    """Of what is not trimmed."""
    ratings: dict[RatingScale, list[int]] = field(default_factory=dict)
    fingerprint: str = ""
    analysed: bool = False
    error: str = ""
    """Why it cannot be read."""

    @classmethod
    def from_review(cls, review: ReviewState, folder: Path) -> Self:
        first_s, last_s = review.trim_range_s
        return cls(
            folder,
            review.name,
            review.driver_id,
            last_s - first_s,
            {scale: [r.value for r in review.ratings if r.scale is scale] for scale in RatingScale},
            review.recording_info.fingerprint,
            review.signals.is_complete and bool(review.model.provenance),
        )

    @classmethod
    def unreadable(cls, folder: Path, cause: str) -> Self:
        return cls(folder, folder.stem, fault=cause.removeprefix(str(folder)).lstrip("/\\: "))

    def exclusion_reason(self, scale: RatingScale | None) -> str:
        """Why a study of these ratings cannot use it. With no scale, a table gives the values."""
        if self.error:
            return self.error
        if scale and not self.ratings[scale]:
            return f"no {scale} ratings"
        return "" if self.analysed else "its analysis is not finished"


def list_drives(paths: Iterable[Path]) -> Job[tuple[list[ListedDrive], dict[Path, str]]]:
    """Every review in or under the paths, and the cause for each path that gave none."""
    folders: dict[Path, None] = {}
    refusals = {}
    for path in paths:
        yield Progress(READING, 0, 0)
        try:
            found = yield from find_review_folders([path])
            folders |= dict.fromkeys(folder.resolve() for folder in found)
        except LidwatchError as error:
            refusals[path] = str(error)
    drives = []
    for folder in sorted(folders, key=lambda folder: natural_key(str(folder))):
        yield Progress(READING, len(drives), len(folders))
        drives.append(_read(folder))
    return drives, refusals


def store_driver_id(folder: Path, driver: str, reviewer: str) -> ListedDrive:
    with Review.open(folder) as review:
        review.reviewer = reviewer or review.reviewer
        review.set_driver_id(driver)
        return ListedDrive.from_review(review, folder)


def make_unique_titles(drives: Sequence[ListedDrive]) -> list[str]:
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


def select_usable(drives: Iterable[ListedDrive], scale: RatingScale | None) -> list[ListedDrive]:
    return [drive for drive in drives if not drive.exclusion_reason(scale)]


def check_drives(
    drives: Sequence[ListedDrive], scale: RatingScale | None, min_drivers: int
) -> list[str]:
    """What a study would refuse them for, as far as that is known without running it."""
    used = select_usable(drives, scale)
    if not used:
        if scale and drives and not any(drive.ratings.get(scale) for drive in drives):
            return [f"No drive has {scale} ratings: rate some in the window, or import them."]
        return ["Add the analysed drives to learn from."]
    wants = []
    if nameless := sum(not normalise_id(drive.driver) for drive in used):
        wants.append(
            f"Type the driver id of {format_count(nameless, 'drive')},"
            " so that nobody is both learned from and tested on."
        )
    # Each drive that has no id yet may turn out to be another driver's.
    if (short := min_drivers - _count_drivers(used) - nameless) > 0:
        wants.append(
            f"Add {f'{scale}-rated ' if scale else ''}drives of {format_count(short, 'more driver')}:"
            f" it takes {min_drivers} to test a model on drivers that it has not seen."
        )
    if scale and len(values := {value for drive in used for value in drive.ratings[scale]}) == 1:
        wants.append(f"Every rating is {scale} {values.pop()}, so there is nothing to tell apart.")
    return wants + _check_conflicting_ids(used)


def summarise_drives(drives: Sequence[ListedDrive], scale: RatingScale | None) -> str:
    """Of what a study would learn from. Footage that is listed twice counts once."""
    used = list({drive.fingerprint: drive for drive in select_usable(drives, scale)}.values())
    hours = sum(drive.length_s for drive in used) / 3600
    parts = [
        format_count(len(used), "drive"),
        format_count(_count_drivers(used), "driver"),
        f"{hours:.1f} h",
    ]
    if scale:
        parts.append(
            format_count(sum(len(drive.ratings[scale]) for drive in used), f"{scale} rating")
        )
    if len(used) < len(drives):
        parts.append(f"{len(drives) - len(used)} left out")
    return " · ".join(parts)


def _count_drivers(drives: Iterable[ListedDrive]) -> int:
    return len({normalise_id(drive.driver) for drive in drives} - {""})


def _check_conflicting_ids(drives: Iterable[ListedDrive]) -> list[str]:
    first_of: dict[str, ListedDrive] = {}
    for drive in (drive for drive in drives if normalise_id(drive.driver)):
        first = first_of.setdefault(drive.fingerprint, drive)
        if normalise_id(first.driver) != normalise_id(drive.driver):
            return [f"{drive.name} is listed under two ids, {first.driver} and {drive.driver}."]
    return []


def _read(folder: Path) -> ListedDrive:
    try:
        with Review.open(folder, read_only=True) as review:
            return ListedDrive.from_review(review, folder)
    except LidwatchError as error:
        return ListedDrive.unreadable(folder, str(error))
