"""Open a recording together with its review, finding the driver's stream and which way is up."""

import os
import secrets
from collections.abc import Iterable
from contextlib import ExitStack, suppress
from pathlib import Path
from shutil import rmtree
from typing import Literal

from ..attachments import AttachmentKind
from ..review import Review, attach_camera, carry_over_work
from ..review.storage import (
    ReviewLog,
    choose_review_folder,
    create_review,
    find_stated_fps,
    is_review,
    read_reviewed_footage,
    review_folder,
)
from ..signals.face import find_rotation, measure_face_prominence
from ..utils import DRAFT_SUFFIX, Job, LidwatchError, remove_stale_drafts, wrap_os_error
from ..video import Recording
from ..video.sources import NoFrameRateError, is_drive, read_recording, restore_reviewed_times
from .earlier_reviews import find_earlier_reviews

AUTOMATIC = "auto"
RotationOption = int | Literal["auto"]
OpenedReview = tuple[Review, Recording]


def open_or_create_review(
    path: Path, out: Path | None = None, fps: float | None = None, stream: int | None = None
) -> Job[OpenedReview]:
    """Open a recording and its review, which is created beside it or under `out` if it is new."""
    recording = yield from read_footage(path, [out], fps, stream)
    with ExitStack() as close_on_error:
        review = close_on_error.enter_context((yield from start_review(recording, out)))
        recording = yield from set_up_view(review, recording)
        close_on_error.pop_all()
    return review, recording


def read_footage(
    path: Path, outs: Iterable[Path | None], fps: float | None = None, stream: int | None = None
) -> Job[Recording]:
    """Open a recording at the stream and rate given, or else at those of its review.

    The review is looked for under each of `outs`, where None is beside the recording. With no
    review, the stream that best shows a face is chosen.
    """
    outs = list(dict.fromkeys(outs))
    folder = next(filter(is_review, (review_folder(path, out) for out in outs)), None)
    info = folder and ReviewLog(folder).recording_info()
    if stream is None and info:
        stream = info.stream
    try:
        rates = find_stated_fps(path, *reversed(outs))
        recording = yield from read_recording(path, fps, rates, folder, stream)
    except NoFrameRateError as error:
        # An earlier Lidwatch's review of a bare stream stays at the rate that it assumed.
        if folder and info and not (info.fps or error.path.is_dir()):
            recording = yield from read_reviewed_footage(
                path, info, ReviewLog(folder).times(), folder
            )
            if recording.fingerprint == info.fingerprint:
                return recording
        raise
    if folder and info and is_drive(path) and recording.fps == info.fps:
        recording = restore_reviewed_times(recording, ReviewLog(folder).times(), info.fingerprint)
    if stream is None and recording.stream_count > 1:
        return (yield from find_drivers_stream(recording))
    return recording


def start_review(recording: Recording, out: Path | None) -> Job[Review]:
    """Open a recording's review. A new one starts with any earlier work on its frames."""
    folder = choose_review_folder(recording.path, out, recording.fingerprint, recording)
    if not os.path.lexists(folder) and (
        earlier := (yield from find_earlier_reviews(recording, out))
    ):
        # It gets its name only when it is whole, so that a crash cannot leave out some of the work.
        remove_stale_drafts(folder.parent)
        draft = folder.with_name(f".{secrets.token_hex(4)}{DRAFT_SUFFIX}")
        try:
            create_review(draft, recording)
            with Review.open(draft) as review:
                yield from _attach_side_cameras(review, recording)
                yield from carry_over_work(review, recording, earlier)
            with wrap_os_error(folder, "create the review"):
                draft.rename(folder)
        finally:
            rmtree(draft, ignore_errors=True)
    return Review.for_recording(recording, out)


def set_up_view(
    review: Review, recording: Recording, rotation: RotationOption | None = None, workers: int = 1
) -> Job[Recording]:
    """Turn the picture as asked, and return the recording as the review shows it.

    Before a first analysis, the rotation is found if none was chosen, and the cameras that were
    recorded with the driver's are attached.
    """
    state = review.state
    if rotation is not None:
        review.require_editable("turn the picture")
        if state.signals.table_measure:
            raise LidwatchError(f"{state.name}: its signals come from a table, so it is not turned")
    if not (review.read_only or state.blind) and state.has_video:
        is_new = not (state.signals.analysed or state.results_error)
        chosen = state.settings.rotation
        if rotation == AUTOMATIC or (rotation is None and chosen is None and is_new):
            chosen = (yield from find_rotation(recording, workers)) or None
        elif rotation is not None:
            chosen = rotation
        review.configure(state.settings.with_rotation(chosen))
        if is_new and not state.attachments.of_kind(AttachmentKind.CAMERA):
            yield from _attach_side_cameras(review, recording)
    if recording.stream != state.recording_info.stream:  # A moved file has found its review.
        return (yield from review.state.load_recording())
    return review.state.fit_recording(recording)


def find_drivers_stream(first: Recording) -> Job[Recording]:
    """Return the stream that best shows a face, given the file's first."""
    best, best_prominence = first, (yield from measure_face_prominence(first))
    for stream in range(1, first.stream_count):
        with suppress(LidwatchError):  # A stream that cannot be read is not the driver's.
            other = yield from read_recording(first.path, first.fps, stream=stream)
            if (prominence := (yield from measure_face_prominence(other))) > best_prominence:
                best, best_prominence = other, prominence
    return best


def _attach_side_cameras(review: Review, recording: Recording) -> Job[None]:
    for name, path, stream, offset_s in recording.side_cameras:
        with suppress(LidwatchError):  # Another camera's trouble never blocks the driver's review.
            yield from attach_camera(review, path, stream=stream or 0, offset_s=offset_s, name=name)
