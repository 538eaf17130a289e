"""Analysing many recordings as one job, which goes on past those that fail."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import cv2
from filelock import FileLock, Timeout

from ...review.analysis import MAX_WORKERS, TASK
from ...review.model_store import ModelStore
from ...review.storage.folder import LOCK_FILE, is_review, review_folder
from ...utils.errors import LidwatchError
from ...utils.executors.base import HEARTBEAT_S, Crash, Executor, InlineExecutor
from ...utils.executors.processes import ProcessExecutor
from ...utils.jobs import Job, Progress
from ...utils.text import format_count
from ..pipeline import analyse_file
from .discovery import find_recordings, is_study
from .remaining import estimate_remaining
from .request import BatchRequest, RecordingDone, RecordingFailed, RecordingOutcome

if TYPE_CHECKING:
    from ...utils.executors.cluster import Cluster

STALE_LOCK_S = 120
"""A file server keeps the lock of a machine that died until its lease runs out."""


@dataclass
class BatchSummary:
    """What became of each recording. As text, it is the command's last word."""

    outcomes: list[RecordingOutcome] = field(default_factory=list)

    @property
    def failed(self) -> list[RecordingFailed]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, RecordingFailed)]

    def __str__(self) -> str:
        finished = [outcome for outcome in self.outcomes if isinstance(outcome, RecordingDone)]
        skipped = sum(outcome.skipped for outcome in finished)
        microsleeps = sum(outcome.summary.microsleeps for outcome in finished)
        return "\n".join(
            [
                f"{format_count(len(self.outcomes), 'recording')}: {len(finished) - skipped:,} analysed,"
                f" {skipped:,} up to date, {len(self.failed):,} failed;"
                f" {format_count(microsleeps, 'microsleep')}",
                *(f"Failed: {failure.message}" for failure in self.failed),
            ]
        )


def expand_inputs(inputs: Iterable[Path]) -> Job[list[Path]]:
    """Each study gives way to the recordings under it, and no recording comes twice."""
    found: dict[str, Path] = {}
    for given in inputs:
        paths = (yield from find_recordings(given)) if is_study(given) else [given]
        if not paths:
            raise LidwatchError(f"{given}: there is no recording in this folder or under it")
        for path in paths:
            found.setdefault(os.path.realpath(path), path)
    return list(found.values())


def analyse_all(
    paths: Sequence[Path],
    request: BatchRequest,
    cores: int | None = None,
    cluster: "Cluster | None" = None,
    report: Callable[[RecordingOutcome], object] = lambda _: None,
) -> Job[BatchSummary]:
    """On every core, unless `cores` says less. `report` hears of each recording as it ends."""
    _check_models(request)
    totals = BatchSummary()

    def note(path: Path, result: RecordingOutcome | Crash) -> None:
        outcome = (
            RecordingFailed(path, f"{path}: {result.cause}")
            if isinstance(result, Crash)
            else result
        )
        totals.outcomes.append(outcome)
        report(outcome)

    with ExitStack() as closing_crew:
        if cluster:
            paths, request = [path.absolute() for path in paths], _absolute(request)
            yield Progress("Checking the workers", 0, 0)
            cluster.check_sight(paths, request)
            crew: Executor = cluster.crew(cores)
            # A worker has the one core that the scheduler counts on.
            cores, patience_s = 1, STALE_LOCK_S
        else:
            cores, patience_s = cores or cv2.getNumberOfCPUs(), 0
            alone = len(paths) == 1
            crew = InlineExecutor() if alone else closing_crew.enter_context(ProcessExecutor(cores))
        left = yield from _checking(crew, paths, request, note)
        longest_first = sorted(left, key=lambda path: -left[path])
        calls = [
            partial(_attempt, path, request, threads, patience_s)
            for path, threads in zip(longest_first, allocate_threads(cores, len(left)), strict=True)
        ]
        meter = _Meter([left[path] for path in longest_first])
        with closing(crew.run(calls)) as news:
            for heard in news:
                for number, message in heard:
                    meter.take(number, message)
                    if not isinstance(message, Progress):
                        note(longest_first[number], message)
                yield meter.progress
    return totals


def allocate_threads(cores: int, recordings: int) -> list[int]:
    """The threads of each recording, longest first."""
    each, spare = divmod(cores, max(recordings, 1))
    return [min(max(each + (number < spare), 1), MAX_WORKERS) for number in range(recordings)]


def _checking(
    crew: Executor,
    paths: Sequence[Path],
    request: BatchRequest,
    note: Callable[[Path, RecordingOutcome | Crash], None],
) -> Job[dict[Path, int]]:
    """The frames left of each recording that needs analysing. The others are noted."""
    left, checked = dict[int, int](), 0
    with closing(crew.run([partial(estimate_remaining, path, request) for path in paths])) as news:
        for heard in news:
            for number, message in heard:
                if isinstance(message, int):
                    left[number] = max(message, 1)
                elif not isinstance(message, Progress):
                    note(paths[number], message)
                checked += not isinstance(message, Progress)
            yield Progress("Checking the reviews", checked, len(paths))
    return {paths[number]: left[number] for number in sorted(left)}


class _Meter:
    """The frames of all recordings as one count, whose total never changes."""

    def __init__(self, lengths: list[int]) -> None:
        self._lengths, self._done = lengths, [0] * len(lengths)
        self._resumed_at: dict[int, int] = {}
        self._task = f"Analysing {format_count(len(lengths), 'recording')}"
        self.progress = Progress(self._task, 0, sum(lengths))

    def take(self, number: int, message: object) -> None:
        if not isinstance(message, Progress):
            share = 1.0
        elif len(self._lengths) == 1:
            self.progress = message
            return
        elif message.task == TASK:
            first = self._resumed_at.setdefault(number, message.done)
            share = (message.done - first) / max(message.total - first, 1)
        else:
            return
        self._done[number] = max(self._done[number], round(share * self._lengths[number]))
        self.progress = Progress(self._task, sum(self._done), sum(self._lengths))


def _attempt(
    path: Path, request: BatchRequest, threads: int, patience_s: float
) -> Job[RecordingOutcome]:
    try:
        if patience_s:
            yield from _wait_for_lock(review_folder(path, request.out), patience_s)
        summary = yield from analyse_file(
            path, request.out, request.classifier, request.driver, request.options, threads
        )
    except Exception as error:
        return RecordingFailed.from_error(path, error)
    return RecordingDone(path, summary)


def _wait_for_lock(folder: Path, patience_s: float) -> Job[None]:
    """A recording may come to this worker from one that was lost in the middle of it."""
    deadline = time.monotonic() + patience_s
    with suppress(OSError):  # Opening the review explains it.
        while is_review(folder) and time.monotonic() < deadline:
            with suppress(Timeout), FileLock(folder / LOCK_FILE, timeout=HEARTBEAT_S):
                return
            yield Progress("Waiting for the review's lock", 0, 0)


def _check_models(request: BatchRequest) -> None:
    """Once, and not as a failure of every recording."""
    if request.classifier:
        ModelStore().classifier(request.classifier)
    for key in request.options.predictors:
        ModelStore().predictor(key)


def _absolute(request: BatchRequest) -> BatchRequest:
    out, video = request.out, request.options.video
    stated = replace(request.options, video=video and video.absolute())
    return replace(request, out=out and out.absolute(), options=stated)
