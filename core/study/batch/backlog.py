"""A queue of recordings to analyse in the background, which can be changed while it runs."""

import os
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from ...review import TASK
from ...utils import Job, LidwatchError, Progress
from ...utils.executors import count_cores
from ...video.sources import is_drive, is_folder, read_drive
from ..drive import Drive
from ..pipeline import RecordingOptions, analyse_file
from .request import RecordingFailed

UNIT_BYTES = 50_000
"""Progress is weighted by file size, since a recording's length is unknown until it is read."""
MIN_WEIGHT = 100
WAIT_S = 0.05


class Backlog:
    """Drives waiting for analysis, keyed by the paths of their recordings.

    Its methods are thread-safe, but only one thread at a time may call `run`.
    """

    def __init__(self, out: Path | None) -> None:
        self.current: Path | None = None
        self.fraction_done = 0.0
        """The progress of the current recording, from 0 to 1."""
        self.failures: dict[Path, str] = {}
        self.finished = 0
        self.fps: float | None = None
        """The rate of recordings whose frames have no times."""
        self._out = out
        self._waiting: dict[Path, Path | None] = {}
        """Each waiting recording, with the parent folder of its review."""
        self._to_renew: dict[Path, Path] = {}
        """The review of each waiting recording that is to be measured again."""
        self._weights: dict[Path, int] = {}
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
                self._waiting[drive.recording] = drive.review.parent if drive.review else self._out
                if measure_again and drive.review:
                    self._to_renew[drive.recording] = drive.review
                self.failures.pop(drive.recording, None)

    def remove(self, recordings: Iterable[Path] | None = None) -> None:
        """Take recordings out of the queue, or all if None. Partial results are kept."""
        with self._changed:
            for recording in list(self._waiting) if recordings is None else recordings:
                self._waiting.pop(recording, None)
                self._to_renew.pop(recording, None)

    def reserve(self, *recordings: Path) -> None:
        """Set the recordings to skip because they are open, replacing the previous set."""
        with self._changed:
            self._reserved = set(recordings)

    def reserve_and_wait(self, recording: Path) -> Job[None]:
        """Reserve one more recording, and wait until its analysis has stopped."""
        self.reserve(*self._reserved, recording)
        while self.current == recording:
            yield Progress("Opening", 0, 0)
            with self._changed:
                self._changed.wait(WAIT_S)

    def run(self) -> Job[None]:
        """Analyse the waiting recordings in turn. Failures are collected in `failures`."""
        done = 0
        while entry := self._start_next():
            recording, out = entry
            try:
                if (yield from self._analyse(recording, out, done)):
                    self.finished += 1
                    done += self._weight(recording)
                    self.remove([recording])
            except Exception as error:
                self.failures[recording] = RecordingFailed.from_error(recording, error).message
                self.remove([recording])
            finally:
                with self._changed:
                    self.current = None
                    self._changed.notify_all()

    def _start_next(self) -> tuple[Path, Path | None] | None:
        with self._changed:
            free = (recording for recording in self._waiting if recording not in self._reserved)
            self.current, self.fraction_done = next(free, None), 0.0
            return (self.current, self._waiting[self.current]) if self.current else None

    def _analyse(self, recording: Path, out: Path | None, done: int) -> Job[bool]:
        """Analyse one recording. Returns False if it was removed or reserved meanwhile."""
        count, total = 0, 0
        review = self._to_renew.get(recording)
        job = analyse_file(
            review or recording,
            out,
            options=RecordingOptions(self.fps),
            # A core is left for playing the drive that is open.
            workers=count_cores(spare=bool(self._reserved)),
            measure_again=review is not None,
        )
        with closing(job):
            for progress in job:
                if recording in self._reserved or recording not in self._waiting:
                    return False
                if count != len(self._waiting):
                    with self._changed:
                        waiting = list(self._waiting)
                    count, total = len(waiting), done + sum(map(self._weight, waiting))
                if progress.task == TASK and progress.total:
                    self.fraction_done = progress.done / progress.total
                yield Progress(
                    TASK, done + round(self.fraction_done * self._weight(recording)), total
                )
        return True

    def _weight(self, recording: Path) -> int:
        if recording not in self._weights:
            self._weights[recording] = max(_estimate_bytes(recording) // UNIT_BYTES, MIN_WEIGHT)
        return self._weights[recording]


def _estimate_bytes(recording: Path) -> int:
    with suppress(OSError, LidwatchError):
        if is_drive(recording):
            return sum(map(_estimate_bytes, read_drive(recording)))
        if is_folder(recording):
            return len(os.listdir(recording)) * UNIT_BYTES // 2  # noqa: PTH208 (names suffice)
        return recording.stat().st_size
    return 0
