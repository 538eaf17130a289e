"""Measuring one piece of a recording. Where pieces begin depends on the recording alone."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..face.choice import DriverChoice
from ..face.columns import Columns
from ..face.measure import FaceMeter
from ..face.track import Track
from ..video.recording import Recording

PIECE_S = 5.0
"""A piece then runs on to the next keyframe, if that keeps it within the longest."""
LONGEST_PIECE_S = 30.0
STRIDE_S = 0.4
STRIDE_PIXELS = 60_000_000
"""A stride's pictures are in memory together, so large or fast footage has shorter ones."""


@dataclass(frozen=True, eq=False)
class Piece:
    frames: range
    columns: Columns
    opening: Track
    """The track after its first frame."""
    closing: Track


def pieces_of(recording: Recording, first: int = 0) -> list[range]:
    starts, keyframes = recording.times.starts, np.append(recording.keyframes, len(recording.times))
    edges = [first]
    while edges[-1] < len(starts):
        soonest, latest = np.searchsorted(starts, starts[edges[-1]] + [PIECE_S, LONGEST_PIECE_S])
        keyframe = keyframes[np.searchsorted(keyframes, soonest)]
        edges.append(int(keyframe if keyframe <= latest else soonest))
    return [range(*edge) for edge in pairwise(edges)]


def strides_of(recording: Recording, frames: range) -> list[range]:
    """The first is one frame long."""
    ticks = (recording.times.starts[frames.start : frames.stop] + 1e-4) // STRIDE_S
    ends = frames.start + np.flatnonzero(np.diff(ticks, prepend=-1)) + 1
    most = max(STRIDE_PIXELS // (recording.width * recording.height), 1)
    return [
        range(start, min(start + most, stop))
        for first, stop in pairwise(np.union1d([frames.start, frames.stop], ends).tolist())
        for start in range(first, stop, most)
    ]


class PieceMeter:
    """For one thread at a time."""

    def __init__(self, recording: Recording, choice: DriverChoice | None) -> None:
        self._recording = recording
        self._meter = FaceMeter(choice)
        self._reader = recording.luma_reader()

    def close(self) -> None:
        self._reader.close()

    def measure(self, frames: range, track: Track, advance: Callable[[int], None]) -> Piece:
        """`advance` is told of the frames as they are done, and may raise to stop the work."""
        self._meter.restart(track)
        rows, tracks = [], []
        for stride in strides_of(self._recording, frames):
            pictures = self._reader.frames(stride.start, stride.stop)
            times_s = self._recording.times.starts[stride.start : stride.stop]
            rows.append(self._meter.measure(list(pictures), times_s))
            tracks.append(self._meter.tracker.track)
            advance(len(stride))
        columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
        return Piece(frames, columns, tracks[0], tracks[-1])
