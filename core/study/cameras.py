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
from .batch.discovery import drop_attached, find_recordings
from .clock import ClockCorrection
from .drive import real_path
from .footage import open_or_create_review

FAILURES_SHOWN = 3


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
    found, same = drop_attached(found, _find_out_folder(state)), []
    for done, path in enumerate(found):
        yield Progress("Looking for this camera's drives", done, len(found))
        if real_path(path) != own and identify_camera(path) == camera:
            same.append(path)
    return same


def change_drives(
    state: ReviewState,
    recordings: Sequence[Path],
    who: str,
    change: Callable[[Review, Recording], object],
) -> Job[list[str]]:
    """Call `change` with each recording and its review, and return the errors of those that failed.

    The reviews are opened, or created, where that of `state` is: beside its recording, or not.
    """
    out, failures = _find_out_folder(state), []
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


def correct_clocks(
    state: ReviewState,
    recordings: Sequence[Path],
    who: str,
    correction: ClockCorrection,
    replaces: Sequence[ClockCorrection] = (),
) -> Job[list[str]]:
    """Confirm the corrected clock of other recordings, and say which were left out, and why.

    A time that is confirmed already is kept, unless one of the corrections in `replaces` gave it.
    """

    def correct(review: Review, recording: Recording) -> None:
        confirmed = review.state.confirmed_clock_start
        if confirmed not in (None, *(c.find_start(recording) for c in (correction, *replaces))):
            raise LidwatchError(f"{recording.path.name}: keeps its confirmed time, {confirmed}")
        correction.apply(review, recording)

    return (yield from change_drives(state, recordings, who, correct))


def summarise_failures(failures: Sequence[str]) -> str:
    """Return the first few errors of `change_drives`, a line each, and count the rest."""
    more = len(failures) - FAILURES_SHOWN
    return "\n".join([*failures[:FAILURES_SHOWN], *[f"and {more:,} more"] * (more > 0)])


def _find_out_folder(state: ReviewState) -> Path | None:
    parent = real_path(state.signals_folder).parent
    return None if parent == real_path(state.recording_path.parent) else parent


def _first_file(recording: Path) -> Path:
    return real_path(read_drive(recording)[0] if is_drive(recording) else recording)
