"""Measuring one piece of a recording. Where pieces begin depends on the recording alone.

Measuring a recording: its pieces side by side on threads, and then joined in order.

Each piece is begun as if nothing were known but the seats. If that does not carry on from the piece
before, it is measured again from there. So no result depends on the number of workers, or on
where an analysis was stopped.
"""

import threading
from collections import deque
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from itertools import islice, pairwise

import cv2
import numpy as np

from ..video.recording import Recording
from .face.driver_choice import DriverChoice
from .face.measurement import FaceMeasurer, SignalColumns
from .face.seats import Seats
from .face.tracking import TrackerState
from .store import StoredSignals

SEGMENT_S = 5.0
"""A piece then runs on to the next keyframe, if that keeps it within the longest."""
MAX_SEGMENT_S = 30.0
BATCH_S = 0.4
MAX_BATCH_PIXELS = 60_000_000
"""A stride's pictures are in memory together, so large or fast footage has shorter ones."""


@dataclass(frozen=True, eq=False)
class Segment:
    frames: range
    columns: SignalColumns
    first_state: TrackerState
    """The track after its first frame."""
    last_state: TrackerState


def split_into_segments(recording: Recording, first: int = 0) -> list[range]:
    starts, keyframes = recording.times.starts, np.append(recording.keyframes, len(recording.times))
    edges = [first]
    while edges[-1] < len(starts):
        soonest, latest = np.searchsorted(starts, starts[edges[-1]] + [SEGMENT_S, MAX_SEGMENT_S])
        keyframe = keyframes[np.searchsorted(keyframes, soonest)]
        edges.append(int(keyframe if keyframe <= latest else soonest))
    return [range(*edge) for edge in pairwise(edges)]


def split_into_batches(recording: Recording, frames: range) -> list[range]:
    """The first is one frame long."""
    ticks = (recording.times.starts[frames.start : frames.stop] + 1e-4) // BATCH_S
    ends = frames.start + np.flatnonzero(np.diff(ticks, prepend=-1)) + 1
    most = max(MAX_BATCH_PIXELS // (recording.width * recording.height), 1)
    return [
        range(start, min(start + most, stop))
        for first, stop in pairwise(np.union1d([frames.start, frames.stop], ends).tolist())
        for start in range(first, stop, most)
    ]


class SegmentMeasurer:
    """For one thread at a time."""

    def __init__(self, recording: Recording, choice: DriverChoice | None) -> None:
        self._recording = recording
        self._meter = FaceMeasurer(choice)
        self._reader = recording.luma_reader()

    def close(self) -> None:
        self._reader.close()

    def measure(
        self, frames: range, track: TrackerState, advance: Callable[[int], None]
    ) -> Segment:
        """`advance` is told of the frames as they are done, and may raise to stop the work."""
        self._meter.restart(track)
        rows, tracks = [], []
        for stride in split_into_batches(self._recording, frames):
            pictures = self._reader.frames(stride.start, stride.stop)
            times_s = self._recording.times.starts[stride.start : stride.stop]
            rows.append(self._meter.measure(list(pictures), times_s))
            tracks.append(self._meter.tracker.state)
            advance(len(stride))
        columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
        return Segment(frames, columns, tracks[0], tracks[-1])


REPORT_EVERY_S = 0.05


def measure_frames(
    recording: Recording, table: StoredSignals, choice: DriverChoice | None = None, workers: int = 1
) -> Generator[int, None, None]:
    """Fill the table from where it stops, and tell how many frames have been measured."""
    cv2.setNumThreads(1)  # On patches this small, its own threads only get in the way.
    origin = table.provenance
    fresh = TrackerState(Seats.from_json(origin["seats"]))
    track = TrackerState.from_json(origin["track"]) if table.analysed else fresh
    with closing(_MeasurerPool(recording, choice, workers, table.analysed)) as measurers:
        waiting = (
            measurers.start(frames, fresh)
            for frames in split_into_segments(recording, table.analysed)
        )
        started = deque(islice(waiting, workers))
        while started:
            started.extend(islice(waiting, 1))
            piece = yield from measurers.result(started.popleft())
            if table.analysed and not piece.first_state.continues_from(track):
                piece = yield from measurers.result(
                    measurers.start(piece.frames, track, again=True)
                )
            table.extend(piece.columns)
            track = piece.last_state
            origin["track"] = track.to_json()
    # A finished table needs no track to resume from, only the seats that were found on the way.
    origin["seats"] = origin.pop("track")["seats"]


class _MeasurerPool:
    """Threads with a meter each, and the count of the frames that they have measured."""

    def __init__(
        self, recording: Recording, choice: DriverChoice | None, workers: int, done: int
    ) -> None:
        self._recording, self._choice, self._done = recording, choice, done
        self._threads = ThreadPoolExecutor(workers, "Measuring")
        self._meters: dict[int | None, SegmentMeasurer] = {}
        self._counting = threading.Lock()
        self._stopped = False

    def close(self) -> None:
        self._stopped = True
        self._threads.shutdown(cancel_futures=True)
        for meter in self._meters.values():
            meter.close()

    def start(self, frames: range, track: TrackerState, again: bool = False) -> Future[Segment]:
        return self._threads.submit(self._measure, frames, track, again)

    def result(self, future: Future[Segment]) -> Generator[int, None, Segment]:
        while True:
            finished = wait([future], REPORT_EVERY_S).done
            yield self._done
            if finished:
                return future.result()

    def _measure(self, frames: range, track: TrackerState, again: bool) -> Segment:
        def advance(measured: int) -> None:
            if self._stopped:
                raise CancelledError
            with self._counting:
                self._done += 0 if again else measured

        # Second tries come one at a time and in order. With a reader of their own, none goes back,
        # which in a file with no keyframes would mean decoding from its start.
        user = None if again else threading.get_ident()
        if user not in self._meters:
            self._meters[user] = SegmentMeasurer(self._recording, self._choice)
        return self._meters[user].measure(frames, track, advance)
