"""Opening a recording or a review folder, as a job, because reading the frame times takes time."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..agreement.blind import open_folder, prepare_blind
from ..errors import LidwatchError
from ..fleet.finding import is_study
from ..jobs import Job, Progress
from ..signal_tables.review import is_signal_table, review_of_table
from ..sources.folder import is_frame_file
from ..sources.opening import read_recording
from ..study.study import Study
from ..video.kept_index import keep_index
from ..video.recording import Recording
from .recent import Recent
from .review import Review
from .snapshot import Snapshot
from .storage.folder import (
    is_review,
    is_review_file,
    lacks_recording,
    review_folder,
    stated_rates,
)

Opened = tuple[Review, Recording]
WAITING = Progress("Opening", 0, 0)


class NoPlaceForReview(LidwatchError):
    """The recording is fine, but its review folder cannot be made."""


class NoRecording(LidwatchError):
    """The review is fine, but its recording is not where it was looked for."""

    def __init__(self, cause: LidwatchError, folder: Path) -> None:
        super().__init__(str(cause))
        self.folder = folder


def discard(opened: Opened | Study) -> None:
    """Close what was opened when nobody is left to take it."""
    if not isinstance(opened, Study):
        opened[0].close()


def open_study_or(job: Job[Opened], study: Study) -> Job[Opened | Study]:
    """`job` opens the study's folder as a drive, if that is what it is."""
    return study if is_study(study.folder) else (yield from job)


def open_review(
    path: Path,
    out: Path | None,
    spare: Path | None = None,
    known: Sequence[Recent] = (),
    fps: float | None = None,
) -> Job[Opened]:
    """`spare` takes a review that cannot be made beside its recording.

    A recording that has been moved away from one of the `known` reviews gets that review back.
    """
    if is_review(folder := path.parent if is_review_file(path) else path):
        return (yield from reopen(folder))
    if is_signal_table(path):
        return (yield from reopen((yield from review_of_table(path, out))))
    folder = review_folder(path, out)
    if spare and not (out or is_review(folder)):
        folder = review_folder(path, spare)
    recording = yield from read_recording(path, fps, stated_rates(path, spare, out), folder)
    yield WAITING
    review = _review_of(recording, out) if out else _usual_review(recording, spare, known)
    with ExitStack() as unless_opened:
        unless_opened.enter_context(review)
        yield from _prepare(review, recording)
        unless_opened.pop_all()
    return review, recording


def reopen(folder: Path, moved_to: Path | None = None) -> Job[Opened]:
    with ExitStack() as unless_opened:
        review = unless_opened.enter_context(open_folder(folder))
        if moved_to and is_frame_file(moved_to) and len(review.times) > 1:
            moved_to = moved_to.parent  # A chooser of files cannot take the folder itself.
        try:
            recording = yield from review.reading_recording(moved_to, review.measured_in)
            review.relink(recording)
        except LidwatchError as error:
            raise NoRecording(error, folder) from error
        yield from _prepare(review, recording)
        unless_opened.pop_all()
    return review, recording


def open_blind(folder: Path) -> Job[Opened]:
    with Review.open(folder, read_only=True) as first:
        labels = prepare_blind(first)
    return (yield from reopen(labels))


def open_without_recording(folder: Path, *, must_edit: bool = False) -> Job[Review]:
    """For whoever has the recording open already. `must_edit` refuses a read-only review."""
    with ExitStack() as unless_opened:
        review = unless_opened.enter_context(open_folder(folder))
        if must_edit and review.read_only:
            raise LidwatchError(f"Still read-only: {review.read_only_reason}")
        yield from _prepare(review)
        unless_opened.pop_all()
    return review


def switch_to_blind(review: Snapshot) -> Job[Review]:
    return (yield from open_without_recording(prepare_blind(review)))


def draw_demo(folder: Path | None) -> Job[Path]:
    # Imported on the job's thread: the drawing code would hold up every start of the window.
    from ..demo.demo import make_demo

    return (yield from make_demo(folder))


def _prepare(review: Review, recording: Recording | None = None) -> Job[None]:
    if recording and not review.read_only:
        keep_index(recording, review.measured_in)
    _ = review.signals.ear  # Worked out here, off the interface thread.
    yield WAITING


def _usual_review(recording: Recording, spare: Path | None, known: Sequence[Recent]) -> Review:
    if is_review(review_folder(recording.path)):
        return _review_of(recording, None)
    if spare and is_review(review_folder(recording.path, spare)):
        return _review_of(recording, spare)
    for recent in known:
        if recent.fingerprint == recording.fingerprint and lacks_recording(recent.main_folder):
            with ExitStack() as unless_linked:
                review = unless_linked.enter_context(open_folder(Path(recent.folder)))
                review.relink(recording)
                unless_linked.pop_all()
            return review
    try:
        return _review_of(recording, None)
    except NoPlaceForReview:
        # A place that is away, such as an unplugged disk, is not made anew.
        if not (spare and os.path.isdir(spare)):  # noqa: PTH112 (never raises)
            raise
        return _review_of(recording, spare)


def _review_of(recording: Recording, out: Path | None) -> Review:
    try:
        return Review.for_recording(recording, out)
    except LidwatchError as error:
        # A review that is there but will not open must not be quietly replaced by another.
        if is_review(review_folder(recording.path, out)):
            raise
        # The cause is the same message without the advice for the command line.
        cause = error.__cause__ if isinstance(error.__cause__, LidwatchError) else error
        raise NoPlaceForReview(str(cause)) from error
