"""The training dialog's list of drives: reading it, and checking it before an experiment starts."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from ..review import Review, ReviewState
from ..sleepiness import RatingScale
from ..utils import Job, LidwatchError, Progress, format_count, normalise_id
from ..video.sources import natural_key
from .experiment.drives import find_review_folders
from .eye_options import EyeLabels

READING = "Reading the drives"
NeededLabels = RatingScale | EyeLabels | None
"""What an experiment learns from a drive's review. None if a table gives the values."""


@dataclass(frozen=True)
class ListedDrive:
    """One row of the list. Unlike a `TrainingDrive`, it may be unfit to train on."""

    folder: Path
    name: str
    driver: str = ""
    length_s: float = 0.0
    """The length of the trim range."""
    ratings: dict[RatingScale, list[int]] = field(default_factory=dict)
    fingerprint: str = ""
    analysed: bool = False
    error: str = ""
    """Why the review cannot be read; empty if it can."""
    labelled_frames: int = 0

    @classmethod
    def from_review(cls, state: ReviewState, folder: Path) -> Self:
        """Summarise a review, which is listed under the path `folder`."""
        first_s, last_s = state.trim_range_s
        return cls(
            folder,
            state.name,
            state.driver_id,
            last_s - first_s,
            {scale: [r.value for r in state.ratings if r.scale is scale] for scale in RatingScale},
            state.recording_info.fingerprint,
            state.signals.is_complete and bool(state.model.provenance),
            labelled_frames=state.labelled_frames,
        )

    @classmethod
    def unreadable(cls, folder: Path, cause: str) -> Self:
        """Make the row of a review that failed to open with the message `cause`."""
        return cls(folder, folder.stem, error=cause.removeprefix(str(folder)).lstrip("/\\: "))

    def exclusion_reason(self, labels: NeededLabels) -> str:
        """Return why the drive cannot be trained on, or "" if it can."""
        if self.error:
            return self.error
        if isinstance(labels, RatingScale) and not self.ratings[labels]:
            return f"no {labels} ratings"
        if labels in (EyeLabels.CHECKED, EyeLabels.LABELLED) and not self.labelled_frames:
            return "no labelled frames"
        return "" if self.analysed else "its analysis is not finished"


def list_drives(paths: Iterable[Path]) -> Job[tuple[list[ListedDrive], dict[Path, str]]]:
    """Read every review in or under `paths`. Also return the error of each path that has none."""
    folders: dict[Path, None] = {}
    errors = {}
    for path in paths:
        yield Progress(READING, 0, 0)
        try:
            found = yield from find_review_folders([path])
            folders |= dict.fromkeys(folder.resolve() for folder in found)
        except LidwatchError as error:
            errors[path] = str(error)
    drives = []
    for folder in sorted(folders, key=lambda folder: natural_key(str(folder))):
        yield Progress(READING, len(drives), len(folders))
        drives.append(_read_drive(folder))
    return drives, errors


def store_driver_id(folder: Path, driver: str, reviewer: str) -> ListedDrive:
    """Save a driver id in a review, in the name of `reviewer`, and return the updated row."""
    with Review.open(folder) as review:
        review.reviewer = reviewer or review.reviewer
        review.set_driver_id(driver)
        return ListedDrive.from_review(review.state, folder)


def make_unique_titles(drives: Sequence[ListedDrive]) -> list[str]:
    """Return each drive's name, after as many parent folders as make it unique.

    Cameras often give many recordings the same name.
    """
    titles = [drive.name for drive in drives]
    for name in [name for name, count in Counter(titles).items() if count > 1]:
        paths = {n: d.folder.with_suffix("").parts for n, d in enumerate(drives) if d.name == name}
        depths = range(1, max(map(len, paths.values())) + 1)
        depth = max(depths, key=lambda depth: len({parts[-depth:] for parts in paths.values()}))
        for row, parts in paths.items():
            titles[row] = str(Path(*parts[-depth:]))
    return titles


def select_usable(drives: Iterable[ListedDrive], labels: NeededLabels) -> list[ListedDrive]:
    """Return the drives that can be trained on."""
    return [drive for drive in drives if not drive.exclusion_reason(labels)]


def check_drives(
    drives: Sequence[ListedDrive], labels: NeededLabels, min_drivers: int
) -> list[str]:
    """Return a message for each problem that is certain to make an experiment refuse the drives."""
    usable = select_usable(drives, labels)
    scale = labels if isinstance(labels, RatingScale) else None
    if not usable:
        if isinstance(labels, EyeLabels) and drives and not any(d.labelled_frames for d in drives):
            return ["No drive has labelled frames: label or confirm some blinks, or import labels."]
        if scale and drives and not any(drive.ratings.get(scale) for drive in drives):
            return [f"No drive has {scale} ratings: rate some in the window, or import them."]
        return ["Add the analysed drives to learn from."]
    problems = []
    if without_id := sum(not normalise_id(drive.driver) for drive in usable):
        problems.append(
            f"Type the driver id of {format_count(without_id, 'drive')},"
            " so that no driver is used for both training and testing."
        )
    # Each drive that has no id yet may turn out to be another driver's.
    if (missing := min_drivers - _count_drivers(usable) - without_id) > 0:
        rated = f"{scale}-rated " if scale else ""
        problems.append(
            f"Add {rated}drives of {format_count(missing, 'more driver')}:"
            f" it takes {min_drivers} to test a model on drivers that it has not seen."
        )
    if scale and len(values := {value for drive in usable for value in drive.ratings[scale]}) == 1:
        problems.append(
            f"Every rating is {scale} {values.pop()}: add drives with a different rating."
        )
    return problems + _check_conflicting_ids(usable)


def summarise_drives(drives: Sequence[ListedDrive], labels: NeededLabels) -> str:
    """Count the usable drives, drivers, hours and ratings in one line of text.

    A recording that is listed twice counts once.
    """
    usable = list({drive.fingerprint: drive for drive in select_usable(drives, labels)}.values())
    hours = sum(drive.length_s for drive in usable) / 3600
    parts = [
        format_count(len(usable), "drive"),
        format_count(_count_drivers(usable), "driver"),
        f"{hours:.1f} h",
    ]
    if isinstance(labels, RatingScale):
        ratings = sum(len(drive.ratings[labels]) for drive in usable)
        parts.append(format_count(ratings, f"{labels} rating"))
    elif labels:
        parts.append(format_count(sum(d.labelled_frames for d in usable), "labelled frame"))
    if len(usable) < len(drives):
        parts.append(f"{len(drives) - len(usable)} left out")
    return " · ".join(parts)


def _count_drivers(drives: Iterable[ListedDrive]) -> int:
    return len({normalise_id(drive.driver) for drive in drives} - {""})


def _check_conflicting_ids(drives: Iterable[ListedDrive]) -> list[str]:
    first_by_recording: dict[str, ListedDrive] = {}
    for drive in (drive for drive in drives if normalise_id(drive.driver)):
        first = first_by_recording.setdefault(drive.fingerprint, drive)
        if normalise_id(first.driver) != normalise_id(drive.driver):
            return [f"{drive.name} is listed under two ids, {first.driver} and {drive.driver}."]
    return []


def _read_drive(folder: Path) -> ListedDrive:
    try:
        with Review.open(folder, read_only=True) as review:
            return ListedDrive.from_review(review.state, folder)
    except LidwatchError as error:
        return ListedDrive.unreadable(folder, str(error))
