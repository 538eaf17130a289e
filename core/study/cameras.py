"""Find the recordings from one camera, and make one change in all their reviews."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path

from ..review import Review, ReviewState
from ..utils import Job, LidwatchError, Progress
from ..video import Recording
from ..video.sources import (
    is_camera_subfolder,
    is_drive,
    is_folder,
    is_hdf5,
    parse_camera_name,
    probe_video,
    read_drive,
)
from .batch.discovery import find_recordings, real_path
from .footage import open_or_create_review


def identify_camera(recording: Path) -> tuple[object, ...] | None:
    """Return a value that is equal for recordings from the same camera, or None if it is unknown.

    Those are in one folder, or in its subfolders for dates, lenses and events. Their names give
    the same device and lens, if any, and their pictures have the same size, codec and maker.
    """
    with suppress(LidwatchError):
        path = _first_file(recording)
        name = parse_camera_name(path)
        kind = (
            "frames" if is_folder(path) else "hdf5" if is_hdf5(path) else probe_video(path).format
        )
        return name.folder, name.device, name.lens, kind
    return None


def find_same_camera(state: ReviewState) -> Job[list[Path]]:
    """Return the other recordings from the camera of this review's recording."""
    own = real_path(state.recording_path)
    if not (state.has_video and (camera := identify_camera(own))):
        return []
    folder = parse_camera_name(_first_file(own)).folder
    found = yield from find_recordings(folder, lambda inner: is_camera_subfolder(inner.name))
    same = []
    for done, path in enumerate(found):
        yield Progress("Looking for this camera's drives", done, len(found))
        if real_path(path) != own and identify_camera(path) == camera:
            same.append(path)
    return same


def change_reviews(
    state: ReviewState, recordings: Sequence[Path], who: str, change: Callable[[Review], object]
) -> Job[list[str]]:
    """Call `change` with each recording's review, and return the errors of those that failed.

    The reviews are opened, or created, where that of `state` is: beside its recording, or not.
    """
    return (yield from change_drives(state, recordings, who, lambda review, _: change(review)))


def change_drives(
    state: ReviewState,
    recordings: Sequence[Path],
    who: str,
    change: Callable[[Review, Recording], object],
) -> Job[list[str]]:
    """Do as `change_reviews`, for a change that needs the recording too."""
    parent = real_path(state.signals_folder).parent
    out = None if parent == real_path(state.recording_path.parent) else parent
    failures = []
    for done, path in enumerate(recordings):
        yield Progress("Changing the other drives", done, len(recordings))
        try:
            review, recording = yield from open_or_create_review(path, out)
            with review:
                review.reviewer = who
                change(review, recording)
        except LidwatchError as error:
            failures.append(str(error))
    return failures


def _first_file(recording: Path) -> Path:
    return real_path(read_drive(recording)[0] if is_drive(recording) else recording)
