"""Cache a long recording's frame index in its review folder, to scan it only once.

A video's is `index.h5`. Those of a joined drive's parts are in the folder `index`.
"""

from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

import av
import msgspec
import numpy as np

from ...utils import ArraysFormat, LidwatchError, StoredArrays
from ..ffmpeg.container import MAX_SIDE
from ..ffmpeg.index import FrameIndex
from ..ffmpeg.packets import PACKET
from ..images import SENSOR_BITS, DisplayFormat
from ..recording import Recording, SideCamera
from ..times import FrameTimes, parse_start_clock
from .joined import JoinedDrive
from .video_file import VideoFile, fingerprint_file

INDEX_FILE, PARTS_FOLDER = "index.h5", "index"
FORMAT = ArraysFormat("Lidwatch frame index", version=1)
MIN_FRAMES_TO_CACHE = 50_000
"""Half an hour at 30 fps. A shorter video is quick to scan."""
MIN_PARTS_TO_CACHE = 10


class _Metadata(msgspec.Struct):
    """The parts of a `VideoFile` that are not arrays."""

    synthetic: bool
    warnings: tuple[str, ...]
    display: DisplayFormat
    clock_start: str | None
    clock_from_name: bool
    fps: float | None
    has_own_times: bool
    stream: int
    lead_in_s: float
    other_streams: list[tuple[str, int, float]]
    """The name, number and offset of each."""


def load_cached_index(
    path: Path, folder: Path, fps: float | None = None, stream: int = 0, is_part: bool = False
) -> VideoFile | None:
    """Open a video from the index in a review folder, if that is valid for this file."""
    with suppress(LidwatchError), FORMAT.open(_locate(folder, path, is_part)) as stored:
        fingerprint = fingerprint_file(path)
        if stored.metadata["of"] == _cache_key(path, fingerprint, fps, stream):
            return _restore_video(path, fingerprint, stored)
    return None


def cache_index(recording: Recording, folder: Path) -> None:
    """Save a long recording's index in a review folder. As it is a cache, errors are ignored."""
    is_long = len(recording.times) >= MIN_FRAMES_TO_CACHE
    if isinstance(recording, JoinedDrive):
        is_slow = is_long or len(recording.parts) >= MIN_PARTS_TO_CACHE
        with suppress(OSError):
            # A link in a review from elsewhere must not lead the files out of it.
            if is_slow and not (folder / PARTS_FOLDER).is_symlink():
                (folder / PARTS_FOLDER).mkdir(exist_ok=True)
                for part in recording.parts:
                    _save_index(part, _locate(folder, part.path, is_part=True))
    elif is_long:
        _save_index(recording, _locate(folder, recording.path, is_part=False))


def _locate(folder: Path, video: Path, is_part: bool) -> Path:
    return folder / PARTS_FOLDER / f"{video.name}.h5" if is_part else folder / INDEX_FILE


def _save_index(recording: Recording, target: Path) -> None:
    if not isinstance(recording, VideoFile) or recording.index_cached:
        return
    index = recording.index
    arrays = {
        "packets": index.packets.view(np.int64).reshape(len(index.packets), -1),
        "sources": index.packet_of,
        "keyframes": index.keyframes,
        "damaged": np.array(sorted(index.damaged), np.int64),
        "time_s": recording.times.starts,
    }
    with suppress(LidwatchError, OSError):
        metadata = {
            "of": _cache_key(
                recording.path, recording.fingerprint, recording.fps, recording.stream
            ),
            "synthetic": recording.synthetic,
            "warnings": recording.warnings,
            "display": asdict(recording.rotated(0).display),
            "clock_start": recording.clock_start and recording.clock_start.isoformat(),
            "clock_from_name": recording.clock_from_name,
            "fps": recording.fps,
            "has_own_times": recording.has_own_times,
            "stream": recording.stream,
            "lead_in_s": recording.lead_in_s,
            "other_streams": [(c.name, c.stream, c.offset_s) for c in recording.side_cameras],
        }
        FORMAT.write(target, arrays, metadata)


def _cache_key(path: Path, fingerprint: str, fps: float | None, stream: int) -> list[Any]:
    """Return what the cache depends on. Another FFmpeg may split the file into other packets."""
    return [fingerprint, path.stat().st_mtime_ns, av.__version__, fps, stream]


def _restore_video(path: Path, fingerprint: str, stored: StoredArrays) -> VideoFile:
    packets = stored.read("packets").astype(np.int64, copy=False).view(PACKET).reshape(-1)
    packet_of, keyframes, damaged = (
        stored.read(name).astype(np.int64, copy=False).reshape(-1)
        for name in ("sources", "keyframes", "damaged")
    )
    starts = stored.read("time_s").astype(np.float64, copy=False).reshape(packet_of.shape)
    metadata = msgspec.convert(stored.metadata, _Metadata)
    display = metadata.display
    if not (
        0 <= packet_of.min() <= packet_of.max() < len(packets)
        and all(each[0] == 0 and (np.diff(each) > 0).all() for each in (keyframes, starts))
        and keyframes[-1] < len(packet_of)
        and np.isfinite(starts[-1])
        and 0 < min(display.stored) <= max(display.stored) <= MAX_SIDE
        and 0 < display.pixel_aspect * display.stored[0] <= MAX_SIDE
        and display.sensor_bits in (None, *SENSOR_BITS)
    ):
        raise ValueError("the index is inconsistent")
    return VideoFile(
        path=path.absolute(),
        times=FrameTimes(starts),
        synthetic=metadata.synthetic,
        warnings=metadata.warnings,
        fingerprint=fingerprint,
        index=FrameIndex(
            packets, packet_of, keyframes, frozenset(damaged.tolist()), metadata.stream
        ),
        display=display,
        clock_start=parse_start_clock(metadata.clock_start) if metadata.clock_start else None,
        clock_from_name=metadata.clock_from_name,
        fps=metadata.fps,
        has_own_times=metadata.has_own_times,
        stream=metadata.stream,
        stream_count=len(metadata.other_streams) + 1,
        lead_in_s=metadata.lead_in_s,
        side_cameras=tuple(
            SideCamera(name, path.absolute(), number, offset_s)
            for name, number, offset_s in metadata.other_streams
        ),
        index_cached=True,
    )
