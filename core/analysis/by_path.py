"""Analysing a recording, or re-running its review, from a path to a summary, with no window."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..clips.choice import standing_microsleeps
from ..errors import LidwatchError
from ..eyes.states import Span
from ..face.choice import DriverChoice
from ..jobs import Job
from ..model_store.store import ModelStore
from ..review.changes import tally
from ..review.predicting.chosen import Trained
from ..review.review import Review
from ..review.snapshot import Snapshot
from ..review.storage.folder import find_review, folder_for, is_review, stated_rates
from ..signal_tables.review import is_signal_table, review_of_table
from ..sources.opening import read_recording
from ..study.kept import keep_summary
from ..video.kept_index import keep_index
from ..video.place import span_named
from ..video.recording import Recording
from .analyse import analyse, rerun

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
        review.try_predictors()
        keep_summary(review)
        changes = review.changes() if compared else None
        return cls(
            review.folder,
            review.synthetic,
            len(review.times),
            review.usable_share,
            len(review.events),
            len(standing_microsleeps(review.events)),
            review.notices,
            "" if changes is None else tally(changes),
        )

    def __str__(self) -> str:
        figures = (
            f"{self.folder}{' (synthetic)' if self.synthetic else ''}: frames {self.frames},"
            f" usable {self.usable_share:.0%}, events {self.events}, microsleeps {self.microsleeps}"
        )
        if not self.changes:
            return figures
        return f"{figures}\n{self.folder}: {self.changes}; every correction is kept"


@dataclass(frozen=True)
class Stated:
    """What the analyst says about a recording, or about a table of signals."""

    fps: float | None = None
    clock_start: datetime | None = None
    start: str | None = None
    end: str | None = None
    """Where to trim, each as `span_named` reads it."""
    video: Path | None = None
    mapping: str | None = None
    driver_id: str | None = None
    predictors: tuple[str, ...] = ()
    """Keys of the model store."""

    def kept_in(self, review: Snapshot) -> Span:
        start = str(review.kept[0]) if self.start is None else self.start
        end = str(review.kept[1]) if self.end is None else self.end
        try:
            return span_named(start, end, review.times)
        except LidwatchError as error:
            raise LidwatchError(f"{review.recording_path}: cannot trim: {error}") from error

    def holds_in(self, review: Snapshot) -> bool:
        """Whether the review of a recording has all of this already."""
        chosen = {prediction.chosen for prediction in review.predictions}
        return (
            not (self.video or self.mapping)
            and self.kept_in(review) == review.kept
            and self.clock_start in (None, review.clock_start)
            and self.driver_id in (None, review.driver_id)
            and all(Trained.named(key).chosen in chosen for key in self.predictors)
        )


def analyse_file(
    path: Path,
    out: Path | None = None,
    classifier: str | None = None,
    driver: Driver | None = None,
    stated: Stated | None = None,
    workers: int = 1,
) -> Job[Summary]:
    """A setting that is not given stays as the review has it."""
    stated, folder = stated or Stated(), None
    models = [Trained.named(key) for key in stated.predictors]
    if is_signal_table(path):
        if driver:
            raise LidwatchError(f"{path}: no driver can be chosen in a table of signals")
        folder = yield from review_of_table(path, out, stated.video, stated.mapping)
    elif stated.video or stated.mapping:
        raise LidwatchError(f"{path}: is not a table of signals, so takes no video or mapping")
    if folder:
        with Review.open(folder, read_only=True) as review:
            recording = yield from review.reading_recording()
    else:
        recording = yield from read_recording(path, stated.fps, stated_rates(path, out))
    width, height = recording.width, recording.height
    if isinstance(driver, DriverChoice) and not driver.meets(width, height):
        raise LidwatchError(f"{path}: no driver can be {driver}: the picture is {width}x{height}")
    with Review.open(folder) if folder else Review.for_recording(recording, out) as review:
        _prepare(review, "analyse", classifier)
        _note(review, stated)
        for model in models:
            review.use_predictor(model)
        if driver:
            review.configure(review.settings.with_driver(None if driver == AUTOMATIC else driver))
        outdated = not review.up_to_date
        keep_index(recording, review.folder)
        yield from analyse(recording, review.folder, workers)
        review.reload()
        return Summary.of(review, compared=outdated)


def recording_and_review(path: Path, fps: float | None) -> Job[tuple[Recording, Snapshot | None]]:
    """From a review folder, or from a recording, whose review is the one beside it, if any."""
    if is_review(path):
        with Review.open(path, read_only=True) as review:
            if not review.has_video:
                raise LidwatchError(f"{path}: is a review of signals, and has no pictures")
            return (yield from review.reading_recording()), review.snapshot()
    recording = yield from read_recording(path, fps, stated_rates(path, None))
    if not is_review(folder := folder_for(recording.path, None, recording.fingerprint)):
        return recording, None
    with Review.open(folder, read_only=True) as review:
        return recording, review.snapshot()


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


def _note(review: Review, stated: Stated) -> None:
    review.trim(*stated.kept_in(review))
    if stated.clock_start:
        review.set_clock(stated.clock_start)
    if stated.driver_id is not None:
        review.set_driver_id(stated.driver_id)


def _prepare(review: Review, doing: str, classifier: str | None) -> None:
    review.require_editable(doing)
    if classifier:
        ModelStore().classifier(classifier)  # One that cannot be used is never noted.
        review.configure(replace(review.settings, classifier=classifier))
