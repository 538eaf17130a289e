"""Estimate how much of a recording is left to analyse, without reading it through."""

import os
from contextlib import suppress
from pathlib import Path

from ...review import Review, ReviewState, Upgrade, is_signal_table
from ...review.storage import (
    RecordingInfo,
    ReviewLog,
    find_reviews_by_name,
    is_review,
    relative_path,
)
from ...utils import Job
from ...video.ffmpeg import open_container
from ...video.sources import (
    combine_fingerprint,
    fingerprint_file,
    is_drive,
    is_folder,
    is_hdf5,
    is_several_files,
    metadata_path,
    probe_video,
    read_drive,
    read_metadata,
    read_recording,
)
from ..pipeline import AUTOMATIC_DRIVER, AnalysisSummary
from .request import BatchRequest, RecordingDone

USUAL_FRAME_BYTES = 5000


def estimate_remaining(path: Path, request: BatchRequest) -> Job[RecordingDone | int]:
    """Return the outcome if the review is up to date, or else about how many frames remain."""
    # Any problem with the file or its review is reported when it is analysed.
    with suppress(Exception):
        if not is_signal_table(path):
            named = request.measure_again and is_review(path)
            folder = path if named else (yield from _find_review(path, request))
            if folder is None:
                return _estimate_frame_count(path)
            with Review.open(folder, read_only=True) as review:
                state = review.state
                if not _satisfies_request(state, request):
                    done = 0 if state.upgrade is Upgrade.MEASURE else state.signals.analysed
                    return len(state.times) - done or len(state.times)
                return RecordingDone(path, AnalysisSummary.from_review(review), skipped=True)
    return 1


def _find_review(path: Path, request: BatchRequest) -> Job[Path | None]:
    """Find the review of this content at this path. A moved recording needs relinking first."""
    path = Path(os.path.abspath(path)) if is_folder(path) else path.absolute()  # noqa: PTH100
    for folder, info in reversed(find_reviews_by_name(path, request.out).items()):
        if info.path == relative_path(path, folder):
            fingerprint = yield from _compute_fingerprint(path, folder, info, request.options.fps)
            if fingerprint == info.fingerprint:
                retimed = request.options.fps not in (None, info.fps) and _takes_rate(path)
                return None if retimed else folder
    return None


def _takes_rate(path: Path) -> bool:
    """Return whether a recording is or has a bare stream, whose fingerprint ignores the rate."""
    if is_drive(path):
        return any(map(_takes_rate, read_drive(path)))
    return not is_several_files(path) and probe_video(path).is_bare


def _compute_fingerprint(
    path: Path, folder: Path, info: RecordingInfo, fps: float | None
) -> Job[str]:
    if is_drive(path):
        parts = []
        for part in read_drive(path):
            parts.append((yield from _compute_fingerprint(part, folder, info, fps)).encode())
        # The same parts have the same times, and the review keeps those.
        return combine_fingerprint(parts, ReviewLog(folder).times())
    if is_several_files(path):
        return (yield from read_recording(path, fps or info.fps)).fingerprint
    return fingerprint_file(path)


def _satisfies_request(state: ReviewState, request: BatchRequest) -> bool:
    """Return whether a review is complete, and already has every option that is asked for."""
    settings = state.settings
    driver = None if request.driver == AUTOMATIC_DRIVER else request.driver or settings.driver
    return (
        state.up_to_date
        and not (request.measure_again and state.upgrade)
        and request.classifier in (None, settings.classifier)
        and driver == settings.driver
        and request.options.is_applied_to(state)
    )


def _estimate_frame_count(path: Path) -> int:
    if is_drive(path):
        return sum(map(_estimate_frame_count, read_drive(path)))
    if is_folder(path):
        return len(os.listdir(path))  # noqa: PTH208
    if is_hdf5(path):
        return len(read_metadata(metadata_path(path)))
    container, stream = open_container(path)
    with container:
        duration_s = (container.duration or 0) / 1e6
        frames = stream.frames or round(duration_s * float(stream.average_rate or 0))
    return frames or path.stat().st_size // USUAL_FRAME_BYTES
