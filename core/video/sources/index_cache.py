"""`index.h5`: what reading through a long recording found, so that it is done only once."""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import av
import numpy as np

from ...utils.arrays_file import ArraysFormat, StoredArrays
from ...utils.errors import LidwatchError
from ..ffmpeg.container import MAX_SIDE
from ..ffmpeg.index import FrameIndex
from ..ffmpeg.packets import PACKET
from ..images import SENSOR_BITS, DisplayFormat
from ..recording import Recording, VideoFile, fingerprint_file
from ..times import FrameTimes, parse_start_clock

INDEX_FILE = "index.h5"
FORMAT = ArraysFormat("Lidwatch frame index", version=1)
MIN_FRAMES_TO_CACHE = 50_000
"""Half an hour at 30 fps. Less is read through in a moment."""


def load_cached_index(path: Path, folder: Path) -> VideoFile | None:
    """By the index kept in a review folder, if there is one that is sound and of this file."""
    with suppress(LidwatchError), FORMAT.open(folder / INDEX_FILE) as stored:
        fingerprint = fingerprint_file(path)
        if stored.metadata["of"] == _identity(path, fingerprint):
            return _recording(path, fingerprint, stored)
    return None


def cache_index(recording: Recording, folder: Path) -> None:
    """It only saves time, so a failure to write it is no failure."""
    if not isinstance(recording, VideoFile):
        return
    if recording.index_cached or len(recording.times) < MIN_FRAMES_TO_CACHE:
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
        about = {
            "of": _identity(recording.path, recording.fingerprint),
            "synthetic": recording.synthetic,
            "warnings": recording.warnings,
            "display": asdict(recording.display),
            "clock_start": recording.clock_start and recording.clock_start.isoformat(),
        }
        FORMAT.write(folder / INDEX_FILE, arrays, about)


def _identity(path: Path, fingerprint: str) -> list[Any]:
    """Another FFmpeg may cut the same bytes into other packets."""
    return [fingerprint, path.stat().st_mtime_ns, av.__version__]


def _recording(path: Path, fingerprint: str, stored: StoredArrays) -> VideoFile:
    packets = stored.read("packets").astype(np.int64, copy=False).view(PACKET).reshape(-1)
    sources, keyframes, damaged = (
        stored.read(name).astype(np.int64, copy=False).reshape(-1)
        for name in ("sources", "keyframes", "damaged")
    )
    starts = stored.read("time_s").astype(np.float64, copy=False).reshape(sources.shape)
    display = DisplayFormat(**stored.metadata["display"])
    display = replace(display, stored=tuple(map(int, display.stored)))
    if not (
        0 <= sources.min() <= sources.max() < len(packets)
        and all(each[0] == 0 and (np.diff(each) > 0).all() for each in (keyframes, starts))
        and keyframes[-1] < len(sources)
        and np.isfinite(starts[-1])
        and 0 < min(display.stored) <= max(display.stored) <= MAX_SIDE
        and 0 < display.pixel_aspect * display.stored[0] <= MAX_SIDE
        and display.sensor_bits in (None, *SENSOR_BITS)
    ):
        raise ValueError("the index does not hold together")
    return VideoFile(
        path=path.absolute(),
        times=FrameTimes(starts),
        synthetic=bool(stored.metadata["synthetic"]),
        warnings=tuple(map(str, stored.metadata["warnings"])),
        fingerprint=fingerprint,
        index=FrameIndex(packets, sources, keyframes, frozenset(damaged.tolist())),
        display=display,
        clock_start=parse_start_clock(str(clock))
        if (clock := stored.metadata["clock_start"])
        else None,
        index_cached=True,
    )
