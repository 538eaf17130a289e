"""Open a recording of any kind, or join several into a drive."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from itertools import chain
from pathlib import Path

from ...utils import Job, LidwatchError, Progress
from ..recording import Recording
from ..times import MAX_FRAMES
from .camera_names import parse_camera_name
from .drive_file import check_drive_name, read_drive, read_drive_file, write_drive
from .folder import natural_key, read_folder
from .hdf5 import read_hdf5
from .index_cache import load_cached_index
from .joined import check_joinable, join_parts
from .kinds import is_drive, is_folder, is_hdf5
from .placement import place_parts
from .video_file import read_video


def read_recording(
    path: Path,
    fps: float | None = None,
    rates: Mapping[str, float] | None = None,
    review: Path | None = None,
    stream: int | None = None,
) -> Job[Recording]:
    """Open a video file, a folder of frames, an HDF5 file or a `.drive` file.

    `fps` is used only for frames that have no times. Without it, the rate is looked up in `rates`,
    which holds those given earlier, by fingerprint. `review` is a review folder that may have a
    cached index. `stream` counts a file's video streams from 0, which is the default.
    """
    stream = stream or 0
    if is_folder(path) or is_hdf5(path):
        if stream:
            raise LidwatchError(f"{path}: has only one stream of pictures")
        reading = read_folder(path, fps, rates or {}) if is_folder(path) else read_hdf5(path)
        return (yield from reading)
    if is_drive(path):
        listed = read_drive_file(path)
        fps = fps or next(reversed(list((rates or {}).values())), None)
        paths = [part.path for part in listed.parts]
        parts = yield from _read_parts(path, paths, fps, stream, review)
        return join_parts(path, listed, parts)
    if review and (cached := load_cached_index(path, review, fps, stream)):
        return cached
    return (yield from read_video(path, fps, stream, rates))


def order_parts(recordings: Iterable[Path]) -> list[Path]:
    """Return recordings in the order of the times in their names, or else of the names.

    A joined drive stands for its parts.
    """

    def place(path: Path) -> tuple[datetime, str]:
        return parse_camera_name(path).clock or datetime.min, natural_key(str(path))

    runs = []
    for path in recordings:
        runs.append([path])
        with suppress(LidwatchError):  # Joining says what is wrong with it.
            runs[-1] = read_drive(path) if is_drive(path) else [path]
    return list(dict.fromkeys(chain(*sorted(runs, key=lambda run: place(run[0])))))


def join_recordings(path: Path, paths: Sequence[Path], fps: float | None = None) -> Job[None]:
    """Write the `.drive` file of these parts, with each at its true time."""
    if not check_drive_name(path, paths):
        parts = yield from _read_parts(path, paths, fps, 0)
        check_joinable(parts)
        write_drive(path, (yield from place_parts(parts)))


def _read_parts(
    drive: Path, paths: Sequence[Path], fps: float | None, stream: int, review: Path | None = None
) -> Job[list[Recording]]:
    parts, frames = [], 0
    for path in paths:
        yield Progress("Opening the parts", len(parts), len(paths))
        cached = review and load_cached_index(path, review, fps, stream, is_part=True)
        parts.append(cached or (yield from read_recording(path, fps, stream=stream)))
        if (frames := frames + len(parts[-1].times)) > MAX_FRAMES:
            raise LidwatchError(f"{drive}: a drive may have {MAX_FRAMES:,} frames at most")
    return parts
