"""Analyses that wait their turn, and that may be added to or taken back while one runs."""

import os
import threading
from collections.abc import Iterable
from contextlib import closing, suppress
from pathlib import Path

from ...review.analysis import TASK
from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ...video.sources.joined import read_drive
from ...video.sources.kinds import is_drive, is_folder
from ..drive import Drive
from ..pipeline import analyse_file
from .request import RecordingFailed

UNIT_BYTES = 50_000
"""Work is weighed by the size of the footage, since a length is known only once it is read."""
MIN_WEIGHT = 100
WAIT_S = 0.05


class Backlog:
    """Any thread may call it, and one at a time runs `work`. Drives go by their recordings."""

    def __init__(self, out: Path | None, workers: int = 1) -> None:
        self.current: Path | None = None
        self.fraction_done = 0.0
        """How far the current one is."""
        self.failures: dict[Path, str] = {}
        self.finished = 0
        self._out, self._workers = out, workers
        self._waiting: dict[Path, Path | None] = {}
        """With the folder that each one's review is in, or goes to."""
        self._weights: dict[Path, int] = {}
        self._held: set[Path] = set()
        self._changed = threading.Condition()

    def __contains__(self, recording: Path) -> bool:
        return recording in self._waiting

    def __len__(self) -> int:
        return len(self._waiting)

    @property
    def has_work(self) -> bool:
        with self._changed:
            return not self._held.issuperset(self._waiting)

    def add(self, drives: Iterable[Drive]) -> None:
        with self._changed:
            for drive in drives:
                self._waiting[drive.recording] = drive.review.parent if drive.review else self._out
                self.failures.pop(drive.recording, None)

    def remove(self, recordings: Iterable[Path] | None = None) -> None:
        """With none given, all. What has been analysed of them is kept."""
        with self._changed:
            for recording in list(self._waiting) if recordings is None else recordings:
                self._waiting.pop(recording, None)

    def reserve(self, *recordings: Path) -> None:
        """Leave these recordings alone, and no others: someone has them open."""
        with self._changed:
            self._held = set(recordings)

    def reserve_and_wait(self, recording: Path) -> Job[None]:
        """Hold one more recording, and wait until its review is free."""
        self.reserve(*self._held, recording)
        while self.current == recording:
            yield Progress("Opening", 0, 0)
            with self._changed:
                self._changed.wait(WAIT_S)

    def run(self) -> Job[None]:
        done = 0
        while turn := self._take():
            recording, out = turn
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

    def _take(self) -> tuple[Path, Path | None] | None:
        with self._changed:
            free = (recording for recording in self._waiting if recording not in self._held)
            self.current, self.fraction_done = next(free, None), 0.0
            return (self.current, self._waiting[self.current]) if self.current else None

    def _analyse(self, recording: Path, out: Path | None, done: int) -> Job[bool]:
        """False if it was taken back or held before the end."""
        count, total = 0, 0
        with closing(analyse_file(recording, out, workers=self._workers)) as job:
            for progress in job:
                if recording in self._held or recording not in self._waiting:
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
            self._weights[recording] = max(_bytes(recording) // UNIT_BYTES, MIN_WEIGHT)
        return self._weights[recording]


def _bytes(recording: Path) -> int:
    with suppress(OSError, LidwatchError):
        if is_drive(recording):
            return sum(map(_bytes, read_drive(recording)))
        if is_folder(recording):
            return len(os.listdir(recording)) * UNIT_BYTES // 2  # noqa: PTH208 (names suffice)
        return recording.stat().st_size
    return 0
