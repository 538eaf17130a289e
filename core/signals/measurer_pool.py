"""Measure many segments at once: on threads and, where there are many cores, in processes."""

import multiprocessing
import threading
from collections.abc import Callable, Generator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from functools import partial
from typing import Any

from ..utils import Progress
from ..utils.executors import ProcessExecutor
from .face.tracking import TrackerState
from .segments import Segment, SegmentMeasurer

MAX_THREADS = 3
"""The nets and the decoder run in parallel on threads, but Python does not, so more would wait."""
FRAMES_PER_PROCESS = 2000
"""A process takes as long to start as a thousand frames to measure, so short videos get none."""
REPORT_EVERY_S = 0.05

_measurer_of_this_process: list[SegmentMeasurer] = []


class MeasurerPool:
    """Workers with a measurer each, and a count of the frames that they have measured."""

    def __init__(
        self, new: Callable[[], SegmentMeasurer], workers: int, done: int, total: int
    ) -> None:
        # A worker of a script's own pool is a daemon, which may not start processes.
        is_daemon = multiprocessing.current_process().daemon
        processes = 0 if is_daemon else (total - done) // FRAMES_PER_PROCESS
        workers = min(workers, MAX_THREADS + processes)
        self._new, self._done = new, done
        self._threads = ThreadPoolExecutor(workers, "Measuring")
        many = workers > MAX_THREADS
        # With many workers, a retry that waited its turn would hold them all up.
        self._retries = ThreadPoolExecutor(1, "Measuring") if many else self._threads
        self.queue_length = 3 * workers if many else workers
        """How many segments to start ahead, so that no worker waits for a slow one."""
        self._measurers: dict[int, SegmentMeasurer | _MeasurerProcess] = {}
        self._retrier: SegmentMeasurer | None = None
        self._threads_left = MAX_THREADS
        self._counting = threading.Lock()
        self._stopped = False

    def close(self) -> None:
        self._stopped = True
        for threads in self._threads, self._retries:
            threads.shutdown(cancel_futures=True)
        for measurer in filter(None, (*self._measurers.values(), self._retrier)):
            measurer.close()

    def start(self, frames: range, state: TrackerState, counted: bool = True) -> Future[Segment]:
        """Queue a segment. Its frames add to those that are done only if it is `counted`."""
        advance = partial(self._advance, counted)
        return self._threads.submit(lambda: self._get_measurer().measure(frames, state, advance))

    def retry(self, segment: Segment, state: TrackerState) -> Future[Segment]:
        """Measure a segment's start again from another state, up to where the two agree."""
        return self._retries.submit(self._retry, segment, state)

    def result(self, future: Future[Segment]) -> Generator[int, None, Segment]:
        """Wait for a segment, yielding how many frames are done."""
        while True:
            finished = wait([future], REPORT_EVERY_S).done
            yield self._done
            if finished:
                return future.result()

    def _advance(self, counted: bool, measured: int) -> None:
        if self._stopped:
            raise CancelledError
        with self._counting:
            self._done += measured * counted

    def _get_measurer(self) -> "SegmentMeasurer | _MeasurerProcess":
        thread = threading.get_ident()
        if thread not in self._measurers:
            with self._counting:
                self._threads_left -= 1
                here = self._threads_left >= 0
            self._measurers[thread] = self._new() if here else _MeasurerProcess(self._new)
        return self._measurers[thread]

    def _retry(self, segment: Segment, state: TrackerState) -> Segment:
        # Retries come one at a time and in order. With a reader of their own, no reader seeks back,
        # which in a file with no keyframes would mean decoding from its start.
        self._retrier = self._retrier or self._new()
        advance = partial(self._advance, False)
        start = self._retrier.measure(segment.frames, state, advance, segment.states)
        return segment.with_start(start)


class _MeasurerProcess:
    """Stands in for a `SegmentMeasurer` that works in a process of its own."""

    def __init__(self, new: Callable[[], SegmentMeasurer]) -> None:
        # It has nothing to save, and a script that calls the API must not be run again in it.
        self._process = ProcessExecutor(1, grace_s=0, import_main=False)
        self._new: Callable[[], SegmentMeasurer] | None = new

    def close(self) -> None:
        self._process.close()

    def measure(
        self, frames: range, state: TrackerState, advance: Callable[[int], None]
    ) -> Segment:
        # The recording's index is large, so it is sent only once.
        call, self._new = partial(_measure_in_process, self._new, frames, state), None
        outcome: Any = None
        with closing(self._process.run([call])) as updates:
            for messages in updates:
                advance(0)
                outcome = next((m for _, m in messages if not isinstance(m, Progress)), outcome)
        advance(len(frames))
        return outcome.result("The analysis")


def _measure_in_process(
    new: Callable[[], SegmentMeasurer] | None, frames: range, state: TrackerState
) -> Segment:
    if new:
        _measurer_of_this_process[:] = [new()]
    return _measurer_of_this_process[0].measure(frames, state, lambda _: None)
