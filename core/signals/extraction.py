"""Measure a recording's signals: segments run in parallel on threads, and are joined in order.

Each segment starts knowing only the seats. If its tracking does not continue from the segment
before, it is measured again from that one's last state. Segment boundaries depend on the recording
alone, so no result depends on the number of workers or on where an analysis was stopped.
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

from ..video import Recording
from .face.driver_choice import DriverChoice
from .face.eye_net import EYE_MODEL
from .face.measurement import FaceMeasurer, SignalColumns
from .face.seats import Seats
from .face.tracking import TrackerState
from .store import StoredSignals

SEGMENT_S = 5.0
"""A segment then runs on to the next keyframe, if that keeps it within `MAX_SEGMENT_S`."""
MAX_SEGMENT_S = 30.0
BATCH_S = 0.4
MAX_BATCH_PIXELS = 60_000_000
"""A batch's images are in memory together, so large or fast footage has shorter batches."""
REPORT_EVERY_S = 0.05


@dataclass(frozen=True, eq=False)
class Segment:
    """The signals of consecutive frames, and the tracker's state at both ends."""

    frames: range
    columns: SignalColumns
    first_state: TrackerState
    """The tracker's state after the first frame."""
    last_state: TrackerState


def split_into_segments(recording: Recording, first: int = 0) -> list[range]:
    """Split the frames from `first` on into segments, at keyframes where possible."""
    starts, keyframes = recording.times.starts, np.append(recording.keyframes, len(recording.times))
    edges = [first]
    while edges[-1] < len(starts):
        soonest, latest = np.searchsorted(starts, starts[edges[-1]] + [SEGMENT_S, MAX_SEGMENT_S])
        keyframe = keyframes[np.searchsorted(keyframes, soonest)]
        edges.append(int(keyframe if keyframe <= latest else soonest))
    return [range(*edge) for edge in pairwise(edges)]


def split_into_batches(recording: Recording, frames: range) -> list[range]:
    """Split a segment into the batches that are measured together. The first is one frame."""
    ticks = (recording.times.starts[frames.start : frames.stop] + 1e-4) // BATCH_S
    ends = frames.start + np.flatnonzero(np.diff(ticks, prepend=-1)) + 1
    max_frames = max(MAX_BATCH_PIXELS // (recording.width * recording.height), 1)
    return [
        range(start, min(start + max_frames, stop))
        for first, stop in pairwise(np.union1d([frames.start, frames.stop], ends).tolist())
        for start in range(first, stop, max_frames)
    ]


class SegmentMeasurer:
    """Decodes and measures segments. Only one thread may use it at a time."""

    def __init__(
        self, recording: Recording, choice: DriverChoice | None, eye_model: str = EYE_MODEL
    ) -> None:
        self._recording = recording
        self._measurer = FaceMeasurer(choice, eye_model)
        self._reader = recording.luma_reader()

    def close(self) -> None:
        self._reader.close()

    def measure(
        self, frames: range, state: TrackerState, advance: Callable[[int], None]
    ) -> Segment:
        """Measure the frames. `advance` gets the size of each batch, and may raise to cancel."""
        self._measurer.restart(state)
        rows, states = [], []
        for batch in split_into_batches(self._recording, frames):
            images = self._reader.frames(batch.start, batch.stop)
            times_s = self._recording.times.starts[batch.start : batch.stop]
            rows.append(self._measurer.measure(list(images), times_s))
            states.append(self._measurer.tracker.state)
            advance(len(batch))
        columns = {name: np.concatenate([row[name] for row in rows]) for name in rows[0]}
        return Segment(frames, columns, states[0], states[-1])


def measure_frames(
    recording: Recording,
    stored: StoredSignals,
    choice: DriverChoice | None = None,
    workers: int = 1,
) -> Generator[int, None, None]:
    """Measure the frames that `stored` still lacks, yielding how many are done."""
    cv2.setNumThreads(1)  # On patches this small, its own threads only get in the way.
    provenance = stored.provenance
    fresh = TrackerState(Seats.from_json(provenance["seats"]))
    state = TrackerState.from_json(provenance["track"]) if stored.analysed else fresh
    with closing(_MeasurerPool(recording, choice, workers, stored.analysed)) as measurers:
        waiting = (
            measurers.start(frames, fresh)
            for frames in split_into_segments(recording, stored.analysed)
        )
        started = deque(islice(waiting, workers))
        while started:
            started.extend(islice(waiting, 1))
            segment = yield from measurers.result(started.popleft())
            if stored.analysed and not segment.first_state.continues_from(state):
                segment = yield from measurers.result(
                    measurers.start(segment.frames, state, retry=True)
                )
            stored.extend(segment.columns)
            state = segment.last_state
            provenance["track"] = state.to_json()
    # A finished analysis needs no state to resume from, only the seats found on the way.
    provenance["seats"] = provenance.pop("track")["seats"]


class _MeasurerPool:
    """Threads with a measurer each, and a count of the frames that they have measured."""

    def __init__(
        self, recording: Recording, choice: DriverChoice | None, workers: int, done: int
    ) -> None:
        self._recording, self._choice, self._done = recording, choice, done
        self._threads = ThreadPoolExecutor(workers, "Measuring")
        self._measurers: dict[int | None, SegmentMeasurer] = {}
        self._counting = threading.Lock()
        self._stopped = False

    def close(self) -> None:
        self._stopped = True
        self._threads.shutdown(cancel_futures=True)
        for measurer in self._measurers.values():
            measurer.close()

    def start(self, frames: range, state: TrackerState, retry: bool = False) -> Future[Segment]:
        return self._threads.submit(self._measure, frames, state, retry)

    def result(self, future: Future[Segment]) -> Generator[int, None, Segment]:
        while True:
            finished = wait([future], REPORT_EVERY_S).done
            yield self._done
            if finished:
                return future.result()

    def _measure(self, frames: range, state: TrackerState, retry: bool) -> Segment:
        def advance(measured: int) -> None:
            if self._stopped:
                raise CancelledError
            with self._counting:
                self._done += 0 if retry else measured

        # Retries come one at a time and in order. With a reader of their own, no reader seeks back,
        # which in a file with no keyframes would mean decoding from its start.
        thread = None if retry else threading.get_ident()
        if thread not in self._measurers:
            self._measurers[thread] = SegmentMeasurer(self._recording, self._choice)
        return self._measurers[thread].measure(frames, state, advance)
