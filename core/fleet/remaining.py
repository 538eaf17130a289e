"""How much of a recording is still to be analysed, found without reading it through."""

import os
from contextlib import suppress
from pathlib import Path

from ..analysis.by_path import AUTOMATIC, Summary
from ..jobs import Job
from ..review.review import Review
from ..review.storage.folder import namesakes, relative_path
from ..review.storage.log import About, Log
from ..signal_tables.review import is_signal_table
from ..sources.drive import read_drive
from ..sources.kinds import is_drive, is_folder, is_hdf5, is_several_files
from ..sources.metadata import metadata_path, read_metadata
from ..sources.opening import read_recording
from ..sources.stills import fingerprint_with
from ..video.recording import fingerprint_of
from ..video.source import open_video
from .request import Finished, Request

USUAL_FRAME_BYTES = 5000


def remaining(path: Path, request: Request) -> Job[Finished | int]:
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
                return Finished(path, Summary.of(review), skipped=True)
    return 1


def _review_of(path: Path, request: Request) -> Job[Path | None]:
    """Of this very footage at this very place. One that has moved needs relinking first."""
    path = Path(os.path.abspath(path)) if is_folder(path) else path.absolute()  # noqa: PTH100
    for folder, about in reversed(namesakes(path, request.out).items()):
        if about.path == relative_path(path, folder):
            fingerprint = yield from _fingerprint(path, folder, about, request.stated.fps)
            if fingerprint == about.fingerprint:
                return folder
    return None


def _fingerprint(path: Path, folder: Path, about: About, fps: float | None) -> Job[str]:
    if is_drive(path):
        parts = []
        for part in read_drive(path):
            parts.append((yield from _fingerprint(part, folder, about, fps)).encode())
        # The same parts have the same times, and the review keeps those.
        return fingerprint_with(parts, Log(folder).times())
    if is_several_files(path):
        return (yield from read_recording(path, fps or about.fps)).fingerprint
    return fingerprint_of(path)


def _fulfils(review: Review, request: Request) -> bool:
    driver = None if request.driver == AUTOMATIC else request.driver or review.settings.driver
    return (
        review.up_to_date
        and request.classifier in (None, review.settings.classifier)
        and driver == review.settings.driver
        and request.stated.holds_in(review)
    )


def _length(path: Path) -> int:
    if is_drive(path):
        return sum(map(_length, read_drive(path)))
    if is_folder(path):
        return len(os.listdir(path))  # noqa: PTH208
    if is_hdf5(path):
        return len(read_metadata(metadata_path(path)))
    container, stream = open_video(path)
    with container:
        duration_s = (container.duration or 0) / 1e6
        frames = stream.frames or round(duration_s * float(stream.average_rate or 0))
    return frames or path.stat().st_size // USUAL_FRAME_BYTES
