"""Analysing a recording, or re-running its review, from a path to a summary, with no window."""

from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import Literal

from ..exchange.clips.event_filter import select_microsleeps
from ..eyes.states import Interval
from ..review.analysis import analyse, rerun
from ..review.changes import summarise_changes
from ..review.model_store import ModelStore
from ..review.predictors import LoadedModel
from ..review.review import Review
from ..review.state import ReviewState
from ..review.storage.folder import choose_review_folder, find_review, find_stated_fps, is_review
from ..review.table_review import analyse_table, is_signal_table
from ..signals.face.driver_choice import DriverChoice
from ..utils.errors import LidwatchError
from ..utils.jobs import Job
from ..video.recording import Recording
from ..video.sources.index_cache import cache_index
from ..video.sources.opening import read_recording
from ..video.times import parse_frame_range
from .summary_cache import update_summary_cache

AUTOMATIC_DRIVER = "auto"
DriverOption = DriverChoice | Literal["auto"]


@dataclass(frozen=True)
class AnalysisSummary:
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
    def from_review(cls, review: Review, compared: bool = False) -> "AnalysisSummary":
        review.check_predictors()
        update_summary_cache(review)
        changes = review.rerun_changes() if compared else None
        return cls(
            review.folder,
            review.synthetic,
            len(review.times),
            review.usable_share,
            len(review.events),
            len(select_microsleeps(review.events)),
            review.notices,
            "" if changes is None else summarise_changes(changes),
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
class RecordingOptions:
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

    def resolve_trim_range(self, review: ReviewState) -> Interval:
        start = str(review.trim_range[0]) if self.start is None else self.start
        end = str(review.trim_range[1]) if self.end is None else self.end
        try:
            return parse_frame_range(start, end, review.times)
        except LidwatchError as error:
            raise LidwatchError(f"{review.recording_path}: cannot trim: {error}") from error

    def is_applied_to(self, review: ReviewState) -> bool:
        """Whether the review of a recording has all of this already."""
        chosen = {prediction.ref for prediction in review.predictions}
        return (
            not (self.video or self.mapping)
            and self.resolve_trim_range(review) == review.trim_range
            and self.clock_start in (None, review.clock_start)
            and self.driver_id in (None, review.driver_id)
            and all(LoadedModel.load(key).ref in chosen for key in self.predictors)
        )


def analyse_file(
    path: Path,
    out: Path | None = None,
    classifier: str | None = None,
    driver: DriverOption | None = None,
    options: RecordingOptions | None = None,
    workers: int = 1,
) -> Job[AnalysisSummary]:
    """A setting that is not given stays as the review has it."""
    options, folder = options or RecordingOptions(), None
    models = [LoadedModel.load(key) for key in options.predictors]
    if is_signal_table(path):
        if driver:
            raise LidwatchError(f"{path}: no driver can be chosen in a table of signals")
        folder = yield from analyse_table(path, out, options.video, options.mapping)
    elif options.video or options.mapping:
        raise LidwatchError(f"{path}: is not a table of signals, so takes no video or mapping")
    if folder:
        with Review.open(folder, read_only=True) as review:
            recording = yield from review.load_recording()
    else:
        recording = yield from read_recording(path, options.fps, find_stated_fps(path, out))
    width, height = recording.width, recording.height
    if isinstance(driver, DriverChoice) and not driver.is_inside_image(width, height):
        raise LidwatchError(f"{path}: no driver can be {driver}: the picture is {width}x{height}")
    with Review.open(folder) if folder else Review.for_recording(recording, out) as review:
        _set_classifier(review, "analyse", classifier)
        _apply_options(review, options)
        for model in models:
            review.use_predictor(model)
        if driver:
            review.configure(
                review.settings.with_driver(None if driver == AUTOMATIC_DRIVER else driver)
            )
        outdated = not review.up_to_date
        cache_index(recording, review.folder)
        yield from analyse(recording, review.folder, workers)
        review.reload()
        return AnalysisSummary.from_review(review, compared=outdated)


def load_recording_and_review(
    path: Path, fps: float | None
) -> Job[tuple[Recording, ReviewState | None]]:
    """From a review folder, or from a recording, whose review is the one beside it, if any."""
    if is_review(path):
        with Review.open(path, read_only=True) as review:
            if not review.has_video:
                raise LidwatchError(f"{path}: is a review of signals, and has no pictures")
            return (yield from review.load_recording()), review.snapshot()
    recording = yield from read_recording(path, fps, find_stated_fps(path, None))
    if not is_review(folder := choose_review_folder(recording.path, None, recording.fingerprint)):
        return recording, None
    with Review.open(folder, read_only=True) as review:
        return recording, review.snapshot()


def rerun_review(path: Path, classifier: str | None = None) -> Job[AnalysisSummary]:
    with Review.open(find_review(path)) as review:
        _set_classifier(review, "re-run", classifier)
        yield from rerun(review.folder)
        review.reload()
        return AnalysisSummary.from_review(review, compared=True)


def revert_rerun(path: Path) -> AnalysisSummary:
    with Review.open(find_review(path)) as review:
        review.revert_rerun()
        review.reload()
        return AnalysisSummary.from_review(review)


def _apply_options(review: Review, stated: RecordingOptions) -> None:
    review.trim(*stated.resolve_trim_range(review))
    if stated.clock_start:
        review.set_clock(stated.clock_start)
    if stated.driver_id is not None:
        review.set_driver_id(stated.driver_id)


def _set_classifier(review: Review, doing: str, classifier: str | None) -> None:
    review.require_editable(doing)
    if classifier:
        ModelStore().classifier(classifier)  # One that cannot be used is never noted.
        review.configure(replace(review.settings, classifier=classifier))
