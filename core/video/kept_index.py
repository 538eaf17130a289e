"""`index.h5`: what reading through a long recording found, so that it is done only once."""

from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

import av
import numpy as np

from ..errors import LidwatchError
from ..system.arrays_file import ArraysFormat, StoredArrays
from .index import FrameIndex
from .packets import PACKET
from .pictures import SENSOR_BITS, Display
from .recording import Recording, VideoFile, fingerprint_of
from .source import LONGEST_SIDE
from .times import FrameTimes
from .wall_clock import clock_named

INDEX_FILE = "index.h5"
FORMAT = ArraysFormat("Lidwatch frame index", version=1)
WORTH_KEEPING_FRAMES = 50_000
"""Half an hour at 30 fps. Less is read through in a moment."""


def kept_recording(path: Path, folder: Path) -> VideoFile | None:
    """By the index kept in a review folder, if there is one that is sound and of this file."""
    with suppress(LidwatchError), FORMAT.reading(folder / INDEX_FILE) as stored:
        fingerprint = fingerprint_of(path)
        if stored.about["of"] == _identity(path, fingerprint):
            return _recording(path, fingerprint, stored)
    return None


def keep_index(recording: Recording, folder: Path) -> None:
    """It only saves time, so a failure to write it is no failure."""
    if not isinstance(recording, VideoFile):
        return
    if recording.index_kept or len(recording.times) < WORTH_KEEPING_FRAMES:
        return
    index = recording.index
    arrays = {
        "packets": index.packets.view(np.int64).reshape(len(index.packets), -1),
        "sources": index.sources,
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
    display = Display(**stored.about["display"])
    display = replace(display, stored=tuple(map(int, display.stored)))
    if not (
        0 <= sources.min() <= sources.max() < len(packets)
        and all(each[0] == 0 and (np.diff(each) > 0).all() for each in (keyframes, starts))
        and keyframes[-1] < len(sources)
        and np.isfinite(starts[-1])
        and 0 < min(display.stored) <= max(display.stored) <= LONGEST_SIDE
        and 0 < display.pixel_aspect * display.stored[0] <= LONGEST_SIDE
        and display.sensor_bits in (None, *SENSOR_BITS)
    ):
        raise ValueError("the index does not hold together")
    return VideoFile(
        path=path.absolute(),
        times=FrameTimes(starts),
        synthetic=bool(stored.about["synthetic"]),
        warnings=tuple(map(str, stored.about["warnings"])),
        fingerprint=fingerprint,
        index=FrameIndex(packets, sources, keyframes, frozenset(damaged.tolist())),
        display=display,
        clock_start=clock_named(str(clock)) if (clock := stored.about["clock_start"]) else None,
        index_kept=True,
    )
