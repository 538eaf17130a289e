"""Open a recording, a review or a study. These are jobs, because reading frame times is slow."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import numpy as np

from ..review import Review, ReviewState, analyse_table, is_signal_table, prepare_blind_review
from ..review.queue import ReviewQueue
from ..review.storage import (
    is_recording_missing,
    is_review,
    is_review_file,
    review_folder,
)
from ..utils import Job, LidwatchError, Progress
from ..video import Recording
from ..video.sources import cache_index, is_frame_file
from .batch.discovery import is_study
from .footage import OpenedReview, read_footage, set_up_view, start_review
from .recent import RecentItem
from .study import Study

OPENING = Progress("Opening", 0, 0)


class ReviewFolderError(LidwatchError):
    """The recording can be read, but its review folder cannot be created."""


class MissingRecordingError(LidwatchError):
    """The review in `folder` can be read, but its recording cannot be found or used."""

    def __init__(self, cause: LidwatchError, folder: Path) -> None:
        super().__init__(str(cause))
        self.folder = folder


def close_opened(opened: OpenedReview | Study) -> None:
    """Close the result of an opening job that nobody will use."""
    if not isinstance(opened, Study):
        opened[0].close()


def open_study_or_drive(job: Job[OpenedReview], study: Study) -> Job[OpenedReview | Study]:
    """Return `study` if its folder is a study; otherwise run `job` to open it as one drive."""
    return study if is_study(study.folder) else (yield from job)


def open_review(
    path: Path,
    out: Path | None,
    fallback: Path | None = None,
    known: Sequence[RecentItem] = (),
    fps: float | None = None,
) -> Job[OpenedReview]:
    """Open a recording, a table of signals or a review, and create the review if it is new.

    A new review goes under `out` if that is given; else beside the recording or, if it cannot,
    under `fallback`. A recording that was moved away from one of the `known` reviews gets that
    review back.
    """
    if is_review(folder := path.parent if is_review_file(path) else path):
        return (yield from open_review_folder(folder))
    if is_signal_table(path):
        return (yield from open_review_folder((yield from analyse_table(path, out))))
    recording = yield from read_footage(path, [out] if out else [None, fallback], fps)
    yield OPENING
    review = yield from (
        _open_or_create_review(recording, out)
        if out
        else _find_or_create_review(recording, fallback, known)
    )
    return (yield from _prepare(review, recording))


def open_with_view(
    state: ReviewState,
    rotation: int | None = None,
    stream: int | None = None,
    fps: float | None = None,
) -> Job[OpenedReview]:
    """Open a closed review again, with its picture turned, on another stream or at another rate.

    Another stream or rate has other times, so it gets a new review beside this one.
    """
    if stream is None and fps is None:
        recording = yield from state.load_recording()
        return (yield from _prepare(Review.open(state.folder), recording, rotation))
    out = state.folder.parent
    recording = yield from read_footage(state.recording_path, [out], fps, stream)
    return (yield from _prepare((yield from start_review(recording, out)), recording, rotation))


def open_review_folder(folder: Path, moved_to: Path | None = None) -> Job[OpenedReview]:
    """Open an existing review and its recording, which is looked for at `moved_to` if given."""
    with ExitStack() as close_on_error:
        review = close_on_error.enter_context(Review.open(folder))
        if moved_to and is_frame_file(moved_to) and len(review.state.times) > 1:
            moved_to = moved_to.parent  # A file dialog cannot select the folder itself.
        try:
            recording = yield from review.state.load_recording(
                moved_to, review.state.signals_folder
            )
            review.relink(recording)
        except LidwatchError as error:
            raise MissingRecordingError(error, folder) from error
        close_on_error.pop_all()
    return (yield from _prepare(review, recording))


def open_blind(folder: Path) -> Job[OpenedReview]:
    """Open the blind second review of the review in `folder`, creating it if it is new."""
    with Review.open(folder, read_only=True) as first_review:
        blind_folder = prepare_blind_review(first_review.state)
    return (yield from open_review_folder(blind_folder))


def open_without_recording(folder: Path, *, must_edit: bool = False) -> Job[Review]:
    """Open a review whose recording is open already. `must_edit` refuses a read-only one."""
    with ExitStack() as close_on_error:
        review = close_on_error.enter_context(Review.open(folder))
        if must_edit and review.read_only:
            raise LidwatchError(f"Still read-only: {review.read_only_reason}")
        yield from _warm_caches(review)
        close_on_error.pop_all()
    return review


def switch_to_blind(review: ReviewState) -> Job[Review]:
    """Open the blind second review of an open review, without reading the recording again."""
    return (yield from open_without_recording(prepare_blind_review(review)))


def _prepare(
    review: Review, recording: Recording, rotation: int | None = None
) -> Job[OpenedReview]:
    """Get an open review ready to be shown, and close it if that fails."""
    with ExitStack() as close_on_error:
        close_on_error.enter_context(review)
        if not review.read_only:
            cache_index(recording, review.state.signals_folder)
        recording = yield from set_up_view(review, recording, rotation)
        yield from _warm_caches(review)
        close_on_error.pop_all()
    return review, recording


def _warm_caches(review: Review) -> Job[None]:
    """Compute here, off the interface thread, what the window's first paint will ask for."""
    state = review.state
    _ = state.signals.ear
    yield OPENING
    ReviewQueue(state)
    yield OPENING
    state.ors(np.zeros(1, np.intp))


def _find_or_create_review(
    recording: Recording, fallback: Path | None, known: Sequence[RecentItem]
) -> Job[Review]:
    if is_review(review_folder(recording.path)):
        return (yield from _open_or_create_review(recording, None))
    if fallback and is_review(review_folder(recording.path, fallback)):
        return (yield from _open_or_create_review(recording, fallback))
    for recent in known:
        if recent.fingerprint == recording.fingerprint and is_recording_missing(recent.main_folder):
            with ExitStack() as close_on_error:
                review = close_on_error.enter_context(Review.open(Path(recent.folder)))
                review.relink(recording)
                close_on_error.pop_all()
            return review
    try:
        return (yield from _open_or_create_review(recording, None))
    except ReviewFolderError:
        # A fallback that is absent, such as an unplugged disk, must not be created.
        if not (fallback and os.path.isdir(fallback)):  # noqa: PTH112 (never raises)
            raise
        return (yield from _open_or_create_review(recording, fallback))


def _open_or_create_review(recording: Recording, out: Path | None) -> Job[Review]:
    try:
        return (yield from start_review(recording, out))
    except LidwatchError as error:
        # A review that exists but will not open must not be silently replaced by another.
        if is_review(review_folder(recording.path, out)):
            raise
        # The cause is the same message without the advice for the command line.
        cause = error.__cause__ if isinstance(error.__cause__, LidwatchError) else error
        raise ReviewFolderError(str(cause)) from error
