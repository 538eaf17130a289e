"""Opening a recording of any kind."""

from collections.abc import Mapping
from pathlib import Path

from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ..recording import Recording, read_video
from ..times import MAX_FRAMES
from .folder import read_folder
from .hdf5 import read_hdf5
from .index_cache import load_cached_index
from .joined import join_parts, read_drive
from .kinds import is_drive, is_folder, is_hdf5


def read_recording(
    path: Path,
    fps: float | None = None,
    rates: Mapping[str, float] | None = None,
    review: Path | None = None,
) -> Job[Recording]:
    """`fps` counts only for frames that have no times, and `rates` only if it is not given.

    `rates` are those stated before, by fingerprint. The `review` folder may keep a video's index.
    """
    if is_folder(path):
        return (yield from read_folder(path, fps, rates or {}))
    if is_hdf5(path):
        return (yield from read_hdf5(path))
    if is_drive(path):
        last_stated = next(reversed(list((rates or {}).values())), None)
        return (yield from _read_parts(path, fps or last_stated))
    if review and (kept := load_cached_index(path, review)):
        return kept
    return (yield from read_video(path))


def _read_parts(path: Path, fps: float | None) -> Job[Recording]:
    paths, parts = read_drive(path), []
    for part in paths:
        yield Progress("Opening the parts", len(parts), len(paths))
        parts.append((yield from read_recording(part, fps)))
        if sum(len(each.times) for each in parts) > MAX_FRAMES:
            raise LidwatchError(f"{path}: a drive may have {MAX_FRAMES:,} frames at most")
    return join_parts(path, parts)
