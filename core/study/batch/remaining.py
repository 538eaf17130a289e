"""How much of a recording is still to be analysed, found without reading it through."""

import os
from contextlib import suppress
from pathlib import Path

from ...review.review import Review
from ...review.storage.folder import find_reviews_by_name, relative_path
from ...review.storage.log import RecordingInfo, ReviewLog
from ...review.table_review import is_signal_table
from ...utils.jobs import Job
from ...video.ffmpeg.container import open_container
from ...video.recording import fingerprint_file
from ...video.sources.joined import read_drive
from ...video.sources.kinds import is_drive, is_folder, is_hdf5, is_several_files
from ...video.sources.metadata import metadata_path, read_metadata
from ...video.sources.opening import read_recording
from ...video.sources.stills import combine_fingerprint
from ..pipeline import AUTOMATIC_DRIVER, AnalysisSummary
from .request import BatchRequest, RecordingDone

USUAL_FRAME_BYTES = 5000


def estimate_remaining(path: Path, request: BatchRequest) -> Job[RecordingDone | int]:
    """The review's summary if it is up to date, or else roughly the frames that are left."""
    # Whatever is wrong with the file or its review, analysing it will say.
    with suppress(Exception):
        if not is_signal_table(path):
            folder = yield from _review_of(path, request)
            if folder is None:
                return _length(path)
            with Review.open(folder, read_only=True) as review:
                if not _fulfils(review, request):
                    return len(review.times) - review.signals.analysed or len(review.times)
                return RecordingDone(path, AnalysisSummary.from_review(review), skipped=True)
    return 1


def _review_of(path: Path, request: BatchRequest) -> Job[Path | None]:
    """Of this very footage at this very place. One that has moved needs relinking first."""
    path = Path(os.path.abspath(path)) if is_folder(path) else path.absolute()  # noqa: PTH100
    for folder, about in reversed(find_reviews_by_name(path, request.out).items()):
        if about.path == relative_path(path, folder):
            fingerprint = yield from _fingerprint(path, folder, about, request.options.fps)
            if fingerprint == about.fingerprint:
                return folder
    return None


def _fingerprint(path: Path, folder: Path, about: RecordingInfo, fps: float | None) -> Job[str]:
    if is_drive(path):
        parts = []
        for part in read_drive(path):
            parts.append((yield from _fingerprint(part, folder, about, fps)).encode())
        # The same parts have the same times, and the review keeps those.
        return combine_fingerprint(parts, ReviewLog(folder).times())
    if is_several_files(path):
        return (yield from read_recording(path, fps or about.fps)).fingerprint
    return fingerprint_file(path)


def _fulfils(review: Review, request: BatchRequest) -> bool:
    driver = (
        None if request.driver == AUTOMATIC_DRIVER else request.driver or review.settings.driver
    )
    return (
        review.up_to_date
        and request.classifier in (None, review.settings.classifier)
        and driver == review.settings.driver
        and request.options.is_applied_to(review)
    )


def _length(path: Path) -> int:
    if is_drive(path):
        return sum(map(_length, read_drive(path)))
    if is_folder(path):
        return len(os.listdir(path))  # noqa: PTH208
    if is_hdf5(path):
        return len(read_metadata(metadata_path(path)))
    container, stream = open_container(path)
    with container:
        duration_s = (container.duration or 0) / 1e6
        frames = stream.frames or round(duration_s * float(stream.average_rate or 0))
    return frames or path.stat().st_size // USUAL_FRAME_BYTES
