"""The executor interface, its messages, and the code that runs one call inside a worker."""

import math
import pickle
import time
import traceback
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from typing import Any, Self

from ..errors import LidwatchError
from ..jobs import Job, Progress

HEARTBEAT_S = 0.1
"""How often an executor yields while it waits, so that its caller can cancel."""

Call = Callable[[], Any]
"""A picklable function of no arguments that returns a value or a `Job`.

Long work should be a job, since a running call can be cancelled only where it yields.
"""


@dataclass(frozen=True)
class Returned:
    """The call finished with this value."""

    value: Any

    def result(self, task: str) -> Any:
        return self.value


@dataclass(frozen=True)
class Raised:
    """The call raised this exception."""

    error: Exception

    def result(self, task: str) -> Any:
        raise self.error


@dataclass(frozen=True)
class Crashed:
    """The call's worker died, or the call was lost in some other way."""

    cause: str
    """A phrase such as "its process ended (killed)"."""

    def result(self, task: str) -> Any:
        raise LidwatchError(f"{task} stopped: {self.cause}; if memory ran out, use fewer cores")


CallOutcome = Returned | Raised | Crashed
"""How a call ended. `result(task)` returns its value or raises its error, naming the task."""
Updates = Generator[list[tuple[int, Progress | CallOutcome]], None, None]
"""Batches of (index of the call, message). A batch is empty if nothing has happened."""


class Executor(ABC):
    """Runs calls and reports on them. Use it as a context manager, from one thread at a time."""

    @abstractmethod
    def run(self, calls: Sequence[Call], cores: Sequence[int] = ()) -> Updates:
        """Start the calls in order, and yield the progress of each and then its outcome.

        A call that fails does not affect the others. Closing the generator cancels them all.
        `cores` says how many of this machine's cores each call needs, if that is not one.
        """

    @abstractmethod
    def close(self) -> None:
        """Stop all calls and release the workers."""

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class InlineExecutor(Executor):
    """Runs calls one after another on the calling thread. They need not be picklable."""

    def run(self, calls: Sequence[Call], cores: Sequence[int] = ()) -> Updates:
        for index, call in enumerate(calls):
            try:
                with closing(_as_job(call)) as job:
                    while True:
                        yield [(index, next(job))]
            except StopIteration as end:
                outcome = Returned(end.value)
            except Exception as error:
                outcome = Raised(error)
            yield [(index, outcome)]

    def close(self) -> None:
        """Do nothing, as there are no workers."""


def execute_in_worker(
    call: Call,
    is_cancelled: Callable[[], bool],
    report: Callable[[Progress], object],
    report_every_s: float = HEARTBEAT_S,
) -> CallOutcome:
    """Run one call inside a worker, and return an outcome to send back to the caller."""
    task, reported_at = "", -math.inf
    try:
        with closing(_as_job(call)) as job:
            while not is_cancelled():
                progress = next(job)
                if progress.task != task or time.monotonic() - reported_at >= report_every_s:
                    task, reported_at = progress.task, time.monotonic()
                    report(progress)
    except StopIteration as end:
        return Returned(end.value)
    except Exception as error:
        return Raised(portable_error(error))
    return Crashed("it was cancelled")


def portable_error(error: Exception) -> Exception:
    """Return a copy of an exception that can be sent to another process.

    A library's exception becomes a `RuntimeError`, so that the receiver need not import the
    library. An unexpected error carries its traceback as a note.
    """
    expected = isinstance(error, LidwatchError)
    portable = LidwatchError(str(error)) if expected else RuntimeError(f"{error!r}")
    if not expected and type(error).__module__ == "builtins":
        with suppress(Exception):  # Its arguments may not be picklable.
            portable = pickle.loads(pickle.dumps(error))
    if not expected:
        portable.add_note("".join(traceback.format_exception(error)))
    return portable


def _as_job(call: Call) -> Job[Any]:
    result = call()
    return (yield from result) if isinstance(result, Generator) else result
