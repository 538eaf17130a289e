"""Long work as a generator of progress, shared by the window and the command line.

A job yields `Progress` and returns its result. Closing the generator cancels it.
"""

from collections.abc import Callable, Generator
from contextlib import closing
from dataclasses import dataclass
from typing import TypeVar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Progress:
    task: str
    done: int
    total: int
    stored: bool = False
    """Results so far have just reached the disk and can be shown."""


Job = Generator[Progress, None, Result]


def finish(job: Job[Result], report: Callable[[Progress], object] = lambda _: None) -> Result:
    """Run a job to its end and return its result."""
    with closing(job):
        while True:
            try:
                progress = next(job)
            except StopIteration as end:
                return end.value
            report(progress)
