"""Analysing a recording, or re-running its review, from a path to a summary, with no window."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Literal

from .analysis import analyse, rerun
from .errors import LidwatchError
from .exchange.choice import standing
from .face.choice import DriverChoice
from .jobs import Job
from .review.changes import tally
from .review.folder import find_review
from .review.review import Review
from .store.store import ModelStore
from .video.kept_index import keep_index
from .video.recording import open_recording

AUTOMATIC = "auto"
Driver = DriverChoice | Literal["auto"]


@dataclass(frozen=True)
class Summary:
    folder: Path
    synthetic: bool
    frames: int
    usable_share: float
    events: int
    microsleeps: int
    notices: list[str]
    changes: str
    """What the re-run did, if there has just been one."""

    @classmethod
    def of(cls, review: Review, compared: bool = False) -> "Summary":
        changes = review.changes() if compared else None
        return cls(
            review.folder,
            review.synthetic,
            len(review.times),
            review.usable_share,
            len(review.events),
            len(standing(review.events)),
            review.notices,
            "" if changes is None else tally(changes),
        )

    def __str__(self) -> str:
        return (
            f"{self.folder}{' (synthetic)' if self.synthetic else ''}: frames {self.frames},"
            f" usable {self.usable_share:.0%}, events {self.events}, microsleeps {self.microsleeps}"
        ) + (f"\n{self.folder}: {self.changes}; every correction is kept" if self.changes else "")


def analyse_file(
    path: Path, out: Path | None = None, classifier: str | None = None, driver: Driver | None = None
) -> Job[Summary]:
    """A setting that is not given stays as the review has it."""
    recording = open_recording(path)
    width, height = recording.width, recording.height
    if isinstance(driver, DriverChoice) and not driver.meets(width, height):
        raise LidwatchError(f"{path}: no driver can be {driver}: the picture is {width}x{height}")
    with Review.for_recording(recording, out) as review:
        _prepare(review, "analyse", classifier)
        if driver:
            review.configure(review.settings.with_driver(None if driver == AUTOMATIC else driver))
        outdated = not review.up_to_date
        keep_index(recording, review.folder)
        yield from analyse(recording, review.folder)
        review.reload()
        return Summary.of(review, compared=outdated)


def rerun_review(path: Path, classifier: str | None = None) -> Job[Summary]:
    with Review.open(find_review(path)) as review:
        _prepare(review, "re-run", classifier)
        yield from rerun(review.folder)
        review.reload()
        return Summary.of(review, compared=True)


def take_back_rerun(path: Path) -> Summary:
    with Review.open(find_review(path)) as review:
        review.go_back()
        review.reload()
        return Summary.of(review)


def _prepare(review: Review, doing: str, classifier: str | None) -> None:
    if review.read_only:
        raise LidwatchError(f"{review.folder}: cannot {doing}: {review.read_only_reason}")
    if classifier:
        ModelStore().classifier(classifier)  # One that cannot be used is never noted.
        review.configure(replace(review.settings, classifier=classifier))
