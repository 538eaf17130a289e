"""Analyse a recording or re-run its review, from a path to a summary, without a window."""

from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from pathlib import Path
from typing import Literal

from ..events import MicrosleepCounts
from ..review import (
    LoadedModel,
    ModelStore,
    Review,
    ReviewState,
    Upgrade,
    analyse,
    analyse_table,
    is_blind_folder,
    is_signal_table,
    rerun,
)
from ..review import measure_again as measure_with_installed_nets
from ..review.storage import choose_review_folder, find_review, is_review
from ..signals import Interval
from ..signals.face import DriverChoice
from ..utils import Job, LidwatchError
from ..video import Recording, parse_frame_range
from ..video.sources import cache_index
from .clock import ClockCorrection
from .footage import (
    AUTOMATIC,
    RotationOption,
    find_drivers_stream,
    read_footage,
    set_up_view,
    start_review,
)
from .summary_cache import update_summary_cache

AUTOMATIC_DRIVER = AUTOMATIC
DriverOption = DriverChoice | Literal["auto"]
RATE_NOT_USED = "Its frames have times of their own, so the given frame rate is not used."


@dataclass(frozen=True)
class AnalysisSummary:
    """The result of analysing one recording. `str()` gives the command line's output."""

    folder: Path
    synthetic: bool
    frames: int
    length_s: float
    usable_share: float
    events: int
    counts: MicrosleepCounts
    notices: list[str]
    changes: tuple[str, ...]
    """What a re-run changed, a line for each point."""
    upgrade: Upgrade | None = None
    """What would renew the results, if an earlier Lidwatch made them."""
    details: tuple[str, ...] = ()
    """How they were just renewed, a line for each point."""

    @classmethod
    def from_review(cls, review: Review, compared: bool = False) -> "AnalysisSummary":
        """Summarise a review, and update its cached summary. `compared` adds a re-run's changes."""
        state = review.state
        state.check_predictors()
        update_summary_cache(review)
        rerun_summary = review.rerun_summary() if compared else None
        return cls(
            review.folder,
            state.synthetic,
            len(state.times),
            state.duration_s,
            state.usable_share,
            len(state.events),
            state.microsleep_counts,
            state.notices,
            tuple(rerun_summary.lines()) if rerun_summary else (),
            upgrade=state.upgrade,
        )

    def __str__(self) -> str:
        line = (
            f"{self.folder}{' (synthetic)' if self.synthetic else ''}: frames {self.frames},"
            f" usable {self.usable_share:.0%}, events {self.events},"
            f" microsleeps {self.counts.microsleeps}"
        )
        if self.counts.possible is not None:
            line += f", possible {self.counts.possible}"
        return f"\n{self.folder}: ".join([line, *self.details, *self.changes])


@dataclass(frozen=True)
class RecordingOptions:
    """What the user states about a recording or a table of signals. None changes nothing."""

    fps: float | None = None
    clock_start: datetime | None = None
    start: str | None = None
    end: str | None = None
    """The trim range's `start` and `end`, as text for `parse_frame_range`."""
    video: Path | None = None
    mapping: str | None = None
    """For a table of signals: its `video`, and the `mapping` of its columns."""
    driver_id: str | None = None
    predictors: tuple[str, ...] = ()
    """The keys of trained models in the model store."""
    clock_shift: timedelta | None = None
    """What to add to the recording's own clock time, which is then confirmed."""
    stream: int | None = None
    """The video stream that shows the driver, from 0."""
    rotation: RotationOption | None = None
    """The degrees clockwise that turn the picture upright."""

    def resolve_trim_range(self, review: ReviewState) -> Interval:
        """Return the trim range in frames. An end that is not given stays as in the review."""
        start = str(review.trim_range[0]) if self.start is None else self.start
        end = str(review.trim_range[1]) if self.end is None else self.end
        try:
            return parse_frame_range(start, end, review.times)
        except LidwatchError as error:
            raise LidwatchError(f"{review.recording_path}: cannot trim: {error}") from error

    def is_applied_to(self, review: ReviewState) -> bool:
        """Return whether a review already has all these options."""
        in_use = {prediction.ref for prediction in review.predictions}
        return (
            not (self.video or self.mapping)
            and self.resolve_trim_range(review) == review.trim_range
            and self.clock_start in (None, review.confirmed_clock_start)
            and self.clock_shift is None
            and self.stream in (None, review.recording_info.stream)
            and self.rotation in (None, review.rotation)
            and self.driver_id in (None, review.driver_id)
            and all(LoadedModel.load(key).ref in in_use for key in self.predictors)
        )


def analyse_file(
    path: Path,
    out: Path | None = None,
    classifier: str | None = None,
    driver: DriverOption | None = None,
    options: RecordingOptions | None = None,
    workers: int = 1,
    measure_again: bool = False,
) -> Job[AnalysisSummary]:
    """Analyse a recording or a table of signals, creating or resuming its review.

    The review goes under `out`, or else beside the file. A setting that is not given stays as the
    review has it. `workers` is how many may measure frames at once.

    Finished results of an earlier Lidwatch are renewed only with `measure_again`, for which `path`
    may also be the review's folder. Unfinished ones cannot be resumed, so they always are.
    """
    options, folder = options or RecordingOptions(), None
    models = [LoadedModel.load(key) for key in options.predictors]
    if measure_again and is_review(path):
        if is_blind_folder(folder := path.resolve()):
            raise LidwatchError(f"{path}: holds blind labels; measure the main review again")
    elif is_signal_table(path):
        if driver:
            raise LidwatchError(f"{path}: no driver can be chosen in a table of signals")
        folder = yield from analyse_table(path, out, options.video, options.mapping, options.fps)
    elif options.video or options.mapping:
        raise LidwatchError(f"{path}: is not a table of signals, so it takes no video or mapping")
    if folder:
        with Review.open(folder, read_only=True) as review:
            recording = yield from review.state.load_recording()
        del review  # Or its signals would be in memory twice.
    else:
        recording = yield from read_footage(path, [out], options.fps, options.stream)
    # Which way is up is not known yet, but a choice that fits neither way creates no review.
    _check_driver(driver, recording, recording.rotated(recording.rotation + 90))
    with Review.open(folder) if folder else (yield from start_review(recording, out)) as review:
        _set_classifier(review, "analyse", classifier)
        cache_index(recording, review.folder)
        recording = yield from set_up_view(review, recording, options.rotation, workers)
        _check_driver(driver, recording)
        _apply_options(review, recording, options)
        for model in models:
            review.use_predictor(model)
        if driver:
            choice = None if driver == AUTOMATIC_DRIVER else driver
            review.configure(review.state.settings.with_driver(choice))
        state, outdated = review.state, not review.state.up_to_date
        if state.upgrade and (measure_again or not state.signals.is_complete):
            # An earlier Lidwatch read only the first stream, which may be a view of the road.
            if recording.stream_count > 1 and options.stream is None and not state.usable_share:
                other = replace(options, stream=(yield from find_drivers_stream(recording)).stream)
                if other.stream != recording.stream:
                    out = review.folder.parent
                    job = analyse_file(recording.path, out, classifier, driver, other, workers)
                    return (yield from job)
            return (yield from _upgrade(review, recording, workers))
        yield from analyse(recording, review.folder, workers)
        review.reload()
        summary = AnalysisSummary.from_review(review, compared=outdated)
    if options.fps and not (recording.fps or folder):
        return replace(summary, notices=[RATE_NOT_USED, *summary.notices])
    return summary


def load_recording_and_review(
    path: Path, fps: float | None
) -> Job[tuple[Recording, ReviewState | None]]:
    """Load a recording with its review (None if it has none), from the path of either."""
    if is_review(path):
        with Review.open(path, read_only=True) as review:
            if not review.state.has_video:
                raise LidwatchError(f"{path}: is a review of signals, and has no video")
            return (yield from review.state.load_recording()), review.state
    recording = yield from read_footage(path, [None], fps)
    folder = choose_review_folder(recording.path, None, recording.fingerprint, recording)
    if not is_review(folder):
        return recording, None
    with Review.open(folder, read_only=True) as review:
        return review.state.fit_recording(recording), review.state


def rerun_review(path: Path, classifier: str | None = None) -> Job[AnalysisSummary]:
    """Classify a review's stored signals again. Corrections are kept, and no video is read."""
    with Review.open(find_review(path)) as review:
        _set_classifier(review, "re-run", classifier)
        yield from rerun(review.folder)
        review.reload()
        return AnalysisSummary.from_review(review, compared=True)


def revert_rerun(path: Path) -> AnalysisSummary:
    """Restore the results from before a review's last re-run."""
    with Review.open(find_review(path)) as review:
        review.revert_rerun()
        review.reload()
        return AnalysisSummary.from_review(review)


def _upgrade(review: Review, recording: Recording, workers: int) -> Job[AnalysisSummary]:
    """Renew the results that an earlier Lidwatch made, and say what that changed."""
    before = review.state
    if before.upgrade is Upgrade.RERUN:
        yield from rerun(review.folder, recording)
        details = ["found the events again"]
    else:
        settings = yield from measure_with_installed_nets(recording, review.folder, workers)
        review.adopt_measurements(settings)
        unfinished = ", since an earlier eye net's analysis cannot be resumed"
        details = ["measured again" + ("" if before.signals.is_complete else unfinished)]
        details += filter(None, [before.settings.describe_replaced_classifier(settings)])
    review.reload()
    return replace(AnalysisSummary.from_review(review, compared=True), details=tuple(details))


def _check_driver(driver: DriverOption | None, *views: Recording) -> None:
    """Refuse a choice of driver that lies outside the picture in all these views of a recording."""
    if isinstance(driver, DriverChoice) and not any(
        driver.is_inside_image(view.width, view.height) for view in views
    ):
        path, width, height = views[0].path, views[0].width, views[0].height
        raise LidwatchError(f"{path}: no driver can be {driver}: the image is {width}x{height}")


def _apply_options(review: Review, recording: Recording, options: RecordingOptions) -> None:
    review.trim(*options.resolve_trim_range(review.state))
    if options.clock_start:
        review.set_clock(options.clock_start)
    elif options.clock_shift is not None:
        ClockCorrection(options.clock_shift).apply(review, recording)
    if options.driver_id is not None:
        review.set_driver_id(options.driver_id)


def _set_classifier(review: Review, action: str, classifier: str | None) -> None:
    review.require_editable(action)
    if classifier:
        ModelStore().classifier(classifier)  # Raises before a bad name is stored.
        review.configure(replace(review.state.settings, classifier=classifier))
