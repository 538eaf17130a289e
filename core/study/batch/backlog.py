"""A queue of recordings to analyse in the background, which can be changed while it runs."""

import threading
from collections.abc import Generator, Iterable
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from ...review import TASK
from ...utils import Job, Progress
from ...utils.executors import count_cores
from ..drive import Drive
from ..pipeline import RecordingOptions
from .request import BatchRequest, RecordingFailed, RecordingOutcome
from .runner import analyse_all

WAIT_S = 0.05
PROGRESS_STEPS = 100_000


class _Entry(NamedTuple):
    out: Path | None
    """The parent folder of the recording's review."""
    review: Path | None
    """The review, if it is to be measured again."""


class Backlog:
    """Drives waiting for analysis, keyed by the paths of their recordings.

    Its methods are thread-safe, but only one thread at a time may call `run`.
    """

    def __init__(self, out: Path | None) -> None:
        self.running: dict[Path, float] = {}
        """The progress of those being analysed, from 0 to 1. It is replaced, never changed."""
        self.failures: dict[Path, str] = {}
        self.finished = 0
        self.fps: float | None = None
        """The rate of recordings whose frames have no times."""
        self._out = out
        self._waiting: dict[Path, _Entry] = {}
        self._batch: dict[Path, Path] = {}
        """The unfinished recordings that have been taken up, each with the path to analyse."""
        self._reserved: set[Path] = set()
        self._changed = threading.Condition()

    def __contains__(self, recording: Path) -> bool:
        return recording in self._waiting

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def has_work(self) -> bool:
        """Whether any waiting recording is not reserved."""
        with self._changed:
            return not self._reserved.issuperset(self._waiting)

    def add(self, drives: Iterable[Drive], measure_again: bool = False) -> None:
        """Queue drives for analysis, and forget their earlier failures."""
        with self._changed:
            for drive in drives:
                out = drive.review.parent if drive.review else self._out
                out = None if out == drive.recording.parent else out  # So that it joins one batch.
                self._waiting[drive.recording] = _Entry(
                    out, drive.review if measure_again else None
                )
                self.failures.pop(drive.recording, None)

    def remove(self, recordings: Iterable[Path] | None = None) -> None:
        """Take recordings out of the queue, or all if None. Partial results are kept."""
        with self._changed:
            for recording in list(self._waiting) if recordings is None else recordings:
                self._waiting.pop(recording, None)

    def reserve(self, *recordings: Path) -> None:
        """Set the recordings to skip because they are open, replacing the previous set."""
        with self._changed:
            self._reserved = set(recordings)

    def reserve_and_wait(self, recording: Path) -> Job[None]:
        """Reserve one more recording, and wait until its analysis has stopped."""
        self.reserve(*self._reserved, recording)
        while recording in self._batch:
            yield Progress("Opening", 0, 0)
            with self._changed:
                self._changed.wait(WAIT_S)

    def run(self) -> Job[None]:
        """Analyse the waiting recordings as the command line does. `failures` collects errors."""
        done = 0.0
        while request := self._start_batch():
            # Each batch fills its share of what is left of the bar, which so never goes back.
            before, share = done, (1 - done) * len(self._batch) / max(len(self), len(self._batch))
            try:
                with closing(self._run_batch(request)) as fractions:
                    for fraction in fractions:
                        done = max(done, before + share * fraction)
                        yield Progress(TASK, round(done * PROGRESS_STEPS), PROGRESS_STEPS)
            finally:
                with self._changed:
                    self._batch, self.running = {}, {}
                    self._changed.notify_all()

    def _start_batch(self) -> BatchRequest | None:
        """Take up the first free recording and all that are to be treated alike."""
        with self._changed:
            free = {at: each for at, each in self._waiting.items() if at not in self._reserved}
            if not free:
                return None
            first = next(iter(free.values()))
            self._batch = {
                recording: each.review or recording
                for recording, each in free.items()
                if each.out == first.out and bool(each.review) == bool(first.review)
            }
            options = RecordingOptions(self.fps)
            return BatchRequest(first.out, options=options, measure_again=bool(first.review))

    def _run_batch(self, request: BatchRequest) -> Generator[float, None, None]:
        """Yield the share of the batch that is done, until it ends or has to be planned again."""
        recordings = {given: recording for recording, given in self._batch.items()}

        def report(outcome: RecordingOutcome) -> None:
            recording = recordings[outcome.path]
            with self._changed:
                if isinstance(outcome, RecordingFailed):
                    self.failures[recording] = outcome.message
                else:
                    self.finished += 1
                self._waiting.pop(recording, None)
                del self._batch[recording]
                self.running = {path: at for path, at in self.running.items() if path != recording}

        def follow(given: Path, progress: Progress) -> None:
            self.running = self.running | {recordings[given]: _fraction_analysed(progress)}

        # A core is left for playing the drive that is open.
        cores = count_cores(spare=(sparing := bool(self._reserved)))
        with closing(analyse_all(list(recordings), request, cores, None, report, follow)) as job:
            for progress in job:
                with self._changed:
                    withdrawn = self._batch.keys() - (self._waiting.keys() - self._reserved)
                if withdrawn or sparing != bool(self._reserved):
                    return
                yield _fraction_analysed(progress)


def _fraction_analysed(progress: Progress) -> float:
    """Return how far the frames have been measured. The steps before that count as 0."""
    return (
        progress.done / progress.total if progress.task.startswith(TASK) and progress.total else 0
    )
