"""Opening a recording or a review folder, as a job, because reading the frame times takes time."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from ..review.blind import open_folder, prepare_blind_review
from ..review.review import Review
from ..review.state import ReviewState
from ..review.storage.folder import (
    find_stated_fps,
    is_recording_missing,
    is_review,
    is_review_file,
    review_folder,
)
from ..review.table_review import analyse_table, is_signal_table
from ..utils.errors import LidwatchError
from ..utils.jobs import Job, Progress
from ..video.recording import Recording
from ..video.sources.folder import is_frame_file
from ..video.sources.index_cache import cache_index
from ..video.sources.opening import read_recording
from .batch.discovery import is_study
from .recent import RecentItem
from .study import Study

OpenedReview = tuple[Review, Recording]
OPENING = Progress("Opening", 0, 0)


class ReviewFolderError(LidwatchError):
    """The recording is fine, but its review folder cannot be made."""


class MissingRecordingError(LidwatchError):
    """The review is fine, but its recording is not where it was looked for."""

    def __init__(self, cause: LidwatchError, folder: Path) -> None:
        super().__init__(str(cause))
        self.folder = folder


def close_opened(opened: OpenedReview | Study) -> None:
    """Close what was opened when nobody is left to take it."""
    if not isinstance(opened, Study):
        opened[0].close()


def open_study_or_drive(job: Job[OpenedReview], study: Study) -> Job[OpenedReview | Study]:
    """`job` opens the study's folder as a drive, if that is what it is."""
    return study if is_study(study.folder) else (yield from job)


def open_review(
    path: Path,
    out: Path | None,
    fallback: Path | None = None,
    known: Sequence[RecentItem] = (),
    fps: float | None = None,
) -> Job[OpenedReview]:
    """`spare` takes a review that cannot be made beside its recording.

    A recording that has been moved away from one of the `known` reviews gets that review back.
    """
    if is_review(folder := path.parent if is_review_file(path) else path):
        return (yield from open_review_folder(folder))
    if is_signal_table(path):
        return (yield from open_review_folder((yield from analyse_table(path, out))))
    folder = review_folder(path, out)
    if fallback and not (out or is_review(folder)):
        folder = review_folder(path, fallback)
    recording = yield from read_recording(path, fps, find_stated_fps(path, fallback, out), folder)
    yield OPENING
    review = (
        _open_or_create_review(recording, out)
        if out
        else _find_or_create_review(recording, fallback, known)
    )
    with ExitStack() as unless_opened:
        unless_opened.enter_context(review)
        yield from _warm_caches(review, recording)
        unless_opened.pop_all()
    return review, recording


def open_review_folder(folder: Path, moved_to: Path | None = None) -> Job[OpenedReview]:
    with ExitStack() as unless_opened:
        review = unless_opened.enter_context(open_folder(folder))
        if moved_to and is_frame_file(moved_to) and len(review.times) > 1:
            moved_to = moved_to.parent  # A chooser of files cannot take the folder itself.
        try:
            recording = yield from review.load_recording(moved_to, review.signals_folder)
            review.relink(recording)
        except LidwatchError as error:
            raise MissingRecordingError(error, folder) from error
        yield from _warm_caches(review, recording)
        unless_opened.pop_all()
    return review, recording


def open_blind(folder: Path) -> Job[OpenedReview]:
    with Review.open(folder, read_only=True) as first:
        labels = prepare_blind_review(first)
    return (yield from open_review_folder(labels))


def open_without_recording(folder: Path, *, must_edit: bool = False) -> Job[Review]:
    """For whoever has the recording open already. `must_edit` refuses a read-only review."""
    with ExitStack() as unless_opened:
        review = unless_opened.enter_context(open_folder(folder))
        if must_edit and review.read_only:
            raise LidwatchError(f"Still read-only: {review.read_only_reason}")
        yield from _warm_caches(review)
        unless_opened.pop_all()
    return review


def switch_to_blind(review: ReviewState) -> Job[Review]:
    return (yield from open_without_recording(prepare_blind_review(review)))


def generate_demo(folder: Path | None) -> Job[Path]:
    # Imported on the job's thread: the drawing code would hold up every start of the window.
    from ..video.demo.drowsy_drive import make_demo

    return (yield from make_demo(folder))


def _warm_caches(review: Review, recording: Recording | None = None) -> Job[None]:
    if recording and not review.read_only:
        cache_index(recording, review.signals_folder)
    _ = review.signals.ear  # Worked out here, off the interface thread.
    yield OPENING


def _find_or_create_review(
    recording: Recording, spare: Path | None, known: Sequence[RecentItem]
) -> Review:
    if is_review(review_folder(recording.path)):
        return _open_or_create_review(recording, None)
    if spare and is_review(review_folder(recording.path, spare)):
        return _open_or_create_review(recording, spare)
    for recent in known:
        if recent.fingerprint == recording.fingerprint and is_recording_missing(recent.main_folder):
            with ExitStack() as unless_linked:
                review = unless_linked.enter_context(open_folder(Path(recent.folder)))
                review.relink(recording)
                unless_linked.pop_all()
            return review
    try:
        return _open_or_create_review(recording, None)
    except ReviewFolderError:
        # A place that is away, such as an unplugged disk, is not made anew.
        if not (spare and os.path.isdir(spare)):  # noqa: PTH112 (never raises)
            raise
        return _open_or_create_review(recording, spare)


def _open_or_create_review(recording: Recording, out: Path | None) -> Review:
    try:
        return Review.for_recording(recording, out)
    except LidwatchError as error:
        # A review that is there but will not open must not be quietly replaced by another.
        if is_review(review_folder(recording.path, out)):
            raise
        # The cause is the same message without the advice for the command line.
        cause = error.__cause__ if isinstance(error.__cause__, LidwatchError) else error
        raise ReviewFolderError(str(cause)) from error
