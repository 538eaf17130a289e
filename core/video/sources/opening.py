"""Open a recording of any kind."""

from collections.abc import Mapping
from pathlib import Path

from ...utils import Job, LidwatchError, Progress
from ..recording import Recording
from ..times import MAX_FRAMES
from .folder import read_folder
from .hdf5 import read_hdf5
from .index_cache import load_cached_index
from .joined import join_parts, read_drive
from .kinds import is_drive, is_folder, is_hdf5
from .video_file import read_video


def read_recording(
    path: Path,
    fps: float | None = None,
    rates: Mapping[str, float] | None = None,
    review: Path | None = None,
) -> Job[Recording]:
    """Open a video file, a folder of frames, an HDF5 file or a `.drive` file.

    `fps` is used only for frames that have no times. Without it, the rate is looked up in `rates`,
    which holds those given earlier, by fingerprint. `review` is a review folder that may have a
    video's cached index.
    """
    if is_folder(path):
        return (yield from read_folder(path, fps, rates or {}))
    if is_hdf5(path):
        return (yield from read_hdf5(path))
    if is_drive(path):
        last_rate = next(reversed(list((rates or {}).values())), None)
        return (yield from _read_parts(path, fps or last_rate))
    if review and (cached := load_cached_index(path, review)):
        return cached
    return (yield from read_video(path))


def _read_parts(path: Path, fps: float | None) -> Job[Recording]:
    paths, parts = read_drive(path), []
    for part in paths:
        yield Progress("Opening the parts", len(parts), len(paths))
        parts.append((yield from read_recording(part, fps)))
        if sum(len(each.times) for each in parts) > MAX_FRAMES:
            raise LidwatchError(f"{path}: a drive may have {MAX_FRAMES:,} frames at most")
    return join_parts(path, parts)
