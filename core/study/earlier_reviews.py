"""Find the reviews that already hold work on a recording's frames, for a new review to keep."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from ..review import EarlierReview, Stretch
from ..review.storage import RecordingInfo, ReviewLog, find_reviews_by_name
from ..utils import Job, LidwatchError, Progress
from ..video import Recording
from ..video.sources import (
    DRIVE_SUFFIX,
    JoinedDrive,
    VideoFile,
    read_drive,
    read_recording,
    restore_reviewed_times,
)
from .drive import real_path


def find_earlier_reviews(recording: Recording, out: Path | None) -> Job[list[EarlierReview]]:
    """Return the reviews of a drive's parts, or of a file at another frame rate, in frame order.

    Where some of the parts were joined and reviewed before, that review stands for them.
    """
    if isinstance(recording, VideoFile):
        return list(_find_review_of(recording, 0, [out]))
    if not isinstance(recording, JoinedDrive):
        return []
    left = {real_path(part.recording.path): part for part in recording.placed}
    found: list[EarlierReview] = []
    for path in _list_drives_within(recording):
        reviews = {**find_reviews_by_name(path, None), **find_reviews_by_name(path, out)}
        for folder, info in reversed(reviews.items()):
            if info.stream != recording.stream or not left.keys() >= _real_parts(path):
                continue
            with suppress(LidwatchError):
                old = yield from read_recording(path, info.fps or recording.fps, stream=info.stream)
                old = restore_reviewed_times(old, ReviewLog(folder).times(), info.fingerprint)
                if isinstance(old, JoinedDrive) and _is_review_of(folder, info, old):
                    stretches = [
                        Stretch(part.first, new.offset - part.offset)
                        for part in old.placed
                        if (new := left.pop(real_path(part.recording.path), None))
                    ]
                    found.append(EarlierReview(folder, stretches, info.fps == recording.fps))
    for done, part in enumerate(left.values()):
        yield Progress("Looking for the parts' reviews", done, len(left))
        found += _find_review_of(part.recording, part.offset, [out, None])
    return sorted(found, key=lambda each: each.move(0))


def _find_review_of(
    recording: Recording, offset: int, outs: list[Path | None]
) -> Iterator[EarlierReview]:
    """Yield the latest review of this footage, if there is one."""
    for out in dict.fromkeys(outs):
        for folder, info in reversed(find_reviews_by_name(recording.path, out).items()):
            if info.stream == recording.stream and _is_review_of(folder, info, recording):
                yield EarlierReview(folder, [Stretch(0, offset)], info.fps == recording.fps)
                return


def _is_review_of(folder: Path, info: RecordingInfo, recording: Recording) -> bool:
    same = info.fingerprint == recording.fingerprint
    return same and len(ReviewLog(folder).times()) == len(recording.times)


def _list_drives_within(drive: JoinedDrive) -> list[Path]:
    """Return the `.drive` files beside this one that join only parts of it, longest first."""
    own = {real_path(part.path) for part in drive.parts}
    parts = {path: _real_parts(path) for path in drive.path.parent.glob(f"*{DRIVE_SUFFIX}")}
    within = [path for path in parts if parts[path] and parts[path] <= own]
    return sorted(within, key=lambda path: (-len(parts[path]), -path.stat().st_mtime_ns))


def _real_parts(drive: Path) -> set[Path]:
    with suppress(LidwatchError):
        return set(map(real_path, read_drive(drive)))
    return set()
