"""What runs many jobs: this thread, processes on this machine, or the workers of a cluster."""

import math
import time
from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import Any, Protocol

from ..jobs import Job, Progress

HEARTBEAT_S = 0.1

Call = Callable[[], Job[Any]]
"""It is pickled, to be made wherever the crew works."""
News = Generator[list[tuple[int, Any]], None, None]
"""A call's number with its `Progress`, and in the end with its result or a `Crash`.

Empty lists come between, so that closing it, which cancels the calls, never has long to wait.
"""


@dataclass(frozen=True)
class Crash:
    cause: str


class Executor(Protocol):
    def run(self, calls: Sequence[Call]) -> News:
        """Begins the calls in their order."""
        ...


class InlineExecutor:
    def run(self, calls: Sequence[Call]) -> News:
        for number, call in enumerate(calls):
            with closing(call()) as job:
                try:
                    while True:
                        yield [(number, next(job))]
                except StopIteration as end:
                    yield [(number, end.value)]


def follow(
    job: Job[Any],
    cancelled: Callable[[], bool],
    report: Callable[[Progress], object] = lambda _: None,
    every_s: float = HEARTBEAT_S,
) -> Any:
    """A worker's side of a job: its result, or None if it was cancelled."""
    task, reported = "", -math.inf
    with closing(job):
        while not cancelled():
            try:
                progress = next(job)
            except StopIteration as end:
                return end.value
            if progress.task != task or time.monotonic() - reported >= every_s:
                task, reported = progress.task, time.monotonic()
                report(progress)
    return None
