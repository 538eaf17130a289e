"""Long-running work as a generator that yields progress.

A job yields `Progress` and returns its result. Closing the generator cancels it. The window, the
command line and the API all run the same jobs.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    """How far a job is: `done` out of `total` steps of `task`. `total` is 0 if unknown."""

    task: str
    done: int
    total: int
    stored: bool = False
    """Whether partial results have just been saved, and can be shown."""


Job = Generator[Progress, None, Result]


def finish(job: Job[Result], report: Callable[[Progress], object] = lambda _: None) -> Result:
    """Run a job to its end, passing each `Progress` to `report`, and return its result."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                return end.value
            report(progress)
