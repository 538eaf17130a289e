"""Analyse many recordings as one job, carrying on past those that fail."""

import os
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from filelock import FileLock, Timeout

from ...events import MicrosleepCounts
from ...review import TASK, ModelStore
from ...review.storage import LOCK_FILE, is_review, review_folder
from ...utils import Job, LidwatchError, Progress, format_count
from ...utils.executors import (
    HEARTBEAT_S,
    CallOutcome,
    Crashed,
    Executor,
    InlineExecutor,
    ProcessExecutor,
    Raised,
    Returned,
    connect_to_cluster,
    count_cores,
)
from ..pipeline import analyse_file
from .discovery import drop_attached, find_recordings, is_study
from .remaining import estimate_remaining
from .request import BatchRequest, RecordingDone, RecordingFailed, RecordingOutcome
from .shared_storage import check_shared_storage

STALE_LOCK_S = 120
"""How long a file server may keep the lock of a machine that has died."""


@dataclass
class BatchSummary:
    """The outcome for each recording. As text, it is the summary that the command prints."""

    outcomes: list[RecordingOutcome] = field(default_factory=list)

    @property
    def failed(self) -> list[RecordingFailed]:
        return [outcome for outcome in self.outcomes if isinstance(outcome, RecordingFailed)]

    @property
    def left_as_they_were(self) -> int:
        """How many reviews were skipped, though an earlier Lidwatch made their results."""
        done = (outcome for outcome in self.outcomes if isinstance(outcome, RecordingDone))
        return sum(bool(outcome.skipped and outcome.summary.upgrade) for outcome in done)

    def __str__(self) -> str:
        done = [outcome for outcome in self.outcomes if isinstance(outcome, RecordingDone)]
        skipped = sum(outcome.skipped for outcome in done)
        counts = MicrosleepCounts.total(outcome.summary.counts for outcome in done)
        earlier = self.left_as_they_were
        left = f" {earlier:,} not measured again," if earlier else ""
        totals = (
            f"{format_count(len(self.outcomes), 'recording')}: {len(done) - skipped:,} analysed,"
            f" {skipped - earlier:,} up to date,{left} {len(self.failed):,} failed;"
            f" {counts}"
        )
        if length_s := sum(outcome.summary.length_s for outcome in done):
            usable_s = sum(each.summary.usable_share * each.summary.length_s for each in done)
            totals += f"; {max(1 - usable_s / length_s, 0):.0%} of the time unseen"
        return "\n".join([totals, *(f"Failed: {failure.message}" for failure in self.failed)])


def expand_inputs(
    inputs: Iterable[Path], reviews: Sequence[Path] = (), out: Path | None = None
) -> Job[list[Path]]:
    """Replace each study folder by the recordings under it, add `reviews`, and drop duplicates."""
    found: dict[str, Path] = {}
    for given in inputs:
        paths = [given]
        if is_study(given):
            paths = drop_attached((yield from find_recordings(given)), out)
        if not (paths or reviews):
            raise LidwatchError(f"{given}: there is no recording in this folder or under it")
        for path in paths:
            found.setdefault(os.path.realpath(path), path)
    return [*found.values(), *(each for each in reviews if str(each) not in found)]


def analyse_all(
    paths: Sequence[Path],
    request: BatchRequest,
    cores: int | None = None,
    scheduler: str | None = None,
    report: Callable[[RecordingOutcome], object] = lambda _: None,
    follow: Callable[[Path, Progress], object] = lambda *_: None,
) -> Job[BatchSummary]:
    """Analyse the recordings that are not up to date, longest first.

    It uses up to `cores` cores (by default all) of this machine, or of the Dask cluster at the
    address `scheduler`. `report` is called with each recording's outcome as soon as it is known,
    and `follow` with its progress until then.
    """
    _check_models(request)
    summary = BatchSummary()

    def record(path: Path, call_outcome: CallOutcome) -> None:
        summary.outcomes.append(outcome := _recording_outcome(path, call_outcome))
        report(outcome)

    with ExitStack() as stack:
        executor: Executor
        if scheduler is not None:
            yield Progress("Checking the workers", 0, 0)
            executor = cluster = stack.enter_context(connect_to_cluster(scheduler, cores))
            paths, request = [path.absolute() for path in paths], request.with_absolute_paths()
            check_shared_storage(cluster, paths, request)
            # The scheduler allows each task one core.
            cores, lock_timeout_s = 1, STALE_LOCK_S
        else:
            cores, lock_timeout_s = cores or count_cores(), 0
            # Even on one core, a process keeps a crash from ending the rest of the batch.
            executor = ProcessExecutor(cores) if len(paths) > 1 else InlineExecutor()
            stack.enter_context(executor)

        frames_left = yield from _count_frames_left(executor, paths, request, record)
        queue = sorted(frames_left, key=lambda path: -frames_left[path])
        lengths = [frames_left[path] for path in queue]
        shares, combined = share_cores(cores, lengths), _CombinedProgress(lengths)
        calls = [
            partial(_analyse_one, path, request, workers, lock_timeout_s)
            for path, workers in zip(queue, shares, strict=True)
        ]
        with closing(executor.run(calls, shares)) as updates:
            for batch in updates:
                for index, message in batch:
                    combined.update(index, message)
                    if isinstance(message, Progress):
                        follow(queue[index], message)
                    else:
                        record(queue[index], message)
                yield combined.progress
    return summary


def share_cores(cores: int, lengths: Sequence[int]) -> list[int]:
    """Return the cores for each recording, in proportion to its length, so that all end together.

    Those whose share rounds to nothing get one core each, and take turns.
    """
    total = sum(lengths)
    shares = [cores * length // total for length in lengths]
    by_remainder = sorted(range(len(lengths)), key=lambda at: -(cores * lengths[at] % total))
    for at in by_remainder[: cores - sum(shares)]:
        shares[at] += 1
    return [max(share, 1) for share in shares]


def _check_models(request: BatchRequest) -> None:
    """Load the requested models, so that a bad one is one error instead of one per recording."""
    if request.classifier:
        ModelStore().classifier(request.classifier)
    for key in request.options.predictors:
        ModelStore().predictor(key)


def _count_frames_left(
    executor: Executor,
    paths: Sequence[Path],
    request: BatchRequest,
    record: Callable[[Path, CallOutcome], None],
) -> Job[dict[Path, int]]:
    """Return the frames left in each recording that needs analysis, and `record` the others."""
    frames_left, checked = dict[int, int](), 0
    calls = [partial(estimate_remaining, path, request) for path in paths]
    with closing(executor.run(calls)) as updates:
        for batch in updates:
            for index, message in batch:
                if isinstance(message, Progress):
                    continue
                checked += 1
                if isinstance(message, Returned) and isinstance(message.value, int):
                    frames_left[index] = max(message.value, 1)
                else:
                    record(paths[index], message)
            yield Progress("Checking the reviews", checked, len(paths))
    return {paths[index]: frames_left[index] for index in sorted(frames_left)}


def _recording_outcome(path: Path, outcome: CallOutcome) -> RecordingOutcome:
    match outcome:
        case Returned(value):
            return value
        case Raised(error):
            return RecordingFailed.from_error(path, error)
        case Crashed(cause):
            hint = "the file may be damaged, or memory ran out"
            return RecordingFailed(path, f"{path}: {cause}: {hint}")


class _CombinedProgress:
    """Adds up the progress of all recordings, in frames, against a total that never changes."""

    def __init__(self, lengths: list[int]) -> None:
        self._lengths, self._done = lengths, [0] * len(lengths)
        self._resumed_at: dict[int, int] = {}
        self._task = f"Analysing {format_count(len(lengths), 'recording')}"
        self.progress = Progress(self._task, 0, sum(lengths))

    def update(self, index: int, message: Progress | CallOutcome) -> None:
        if not isinstance(message, Progress):
            fraction = 1.0
        elif len(self._lengths) == 1:
            self.progress = message
            return
        elif message.task == TASK:
            first = self._resumed_at.setdefault(index, message.done)
            fraction = (message.done - first) / max(message.total - first, 1)
        else:
            return
        self._done[index] = max(self._done[index], round(fraction * self._lengths[index]))
        self.progress = Progress(self._task, sum(self._done), sum(self._lengths))


def _analyse_one(
    path: Path, request: BatchRequest, workers: int, lock_timeout_s: float
) -> Job[RecordingOutcome]:
    """Analyse one recording in a worker. Errors are logged there, where the traceback is."""
    try:
        if lock_timeout_s:
            yield from _wait_for_lock(review_folder(path, request.out), lock_timeout_s)
        summary = yield from analyse_file(
            path,
            request.out,
            request.classifier,
            request.driver,
            request.options,
            workers,
            request.measure_again,
        )
    except Exception as error:
        return RecordingFailed.from_error(path, error)
    return RecordingDone(path, summary)


def _wait_for_lock(folder: Path, timeout_s: float) -> Job[None]:
    """Wait until a review is unlocked, since a worker that died on it may still hold its lock."""
    deadline = time.monotonic() + timeout_s
    with suppress(OSError):  # Opening the review reports it.
        while is_review(folder) and time.monotonic() < deadline:
            with suppress(Timeout), FileLock(folder / LOCK_FILE, timeout=HEARTBEAT_S):
                return
            yield Progress("Waiting for the review's lock", 0, 0)
