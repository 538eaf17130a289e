"""Many fits at once through joblib, as a job that can be cancelled and resumed."""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, wait
from contextlib import closing, suppress
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import joblib
import numpy as np

from ...arrays_file import ArraysFormat, DamagedFileError
from ...errors import LidwatchError
from ...jobs import Job, Progress

FORMAT = ArraysFormat("Lidwatch study step", version=1)
HEARTBEAT_S = 0.1


def in_parallel(
    task: str,
    function: Callable[..., Any],
    arguments: Sequence[tuple[Any, ...]],
    jobs: int,
    keep_in: Path | None = None,
) -> Job[list[Any]]:
    """`function(*each)` for each of `arguments`, in order. With `jobs` -1, every core is used.

    A function that takes over a second or so should be a job: it is cancelled where it yields.
    With `keep_in`, results are dicts of numeric arrays, and none is worked out twice.
    """
    total = len(arguments)
    files = [_file(keep_in, function, each) for each in arguments] if keep_in else []
    results = {n: kept for n, file in enumerate(files) if (kept := _load(file)) is not None}
    yield Progress(task, len(results), total)
    wanted = [number for number in range(total) if number not in results]
    # Made on this thread, since a backend that the caller has chosen holds for its thread alone.
    parallel = joblib.Parallel(n_jobs=jobs, return_as="generator_unordered")

    def collect(cancelled: Path) -> None:
        calls = (
            joblib.delayed(_call)(number, function, arguments[number], cancelled)
            for number in wanted
            if not cancelled.exists()
        )
        for finished in parallel(calls):
            if finished:
                number, result = finished
                if files:
                    _save(files[number], result)
                results[number] = result

    if wanted:
        with TemporaryDirectory() as scratch, ThreadPoolExecutor(1) as thread:
            cancelled = Path(scratch, "cancelled")  # Other processes can see a file.
            collecting = thread.submit(collect, cancelled)
            try:
                while wait([collecting], HEARTBEAT_S).not_done:
                    yield Progress(task, len(results), total)
            finally:
                cancelled.touch()
            if isinstance(error := collecting.exception(), BrokenExecutor):
                cause = "a process was killed, perhaps for want of memory; try fewer cores"
                raise LidwatchError(f"{task}: {cause}") from error
            collecting.result()
    return [results[number] for number in range(total)]


def _call(
    number: int, function: Callable[..., Any], arguments: tuple[Any, ...], cancelled: Path
) -> tuple[int, Any] | None:
    if multiprocessing.parent_process() and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which cancels.
    if cancelled.exists():
        return None
    result = function(*arguments)
    if not isinstance(result, Generator):
        return number, result
    with closing(result):
        while not cancelled.exists():
            try:
                next(result)
            except StopIteration as end:
                return number, end.value
    return None


def _file(folder: Path, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Path:
    called = version("lidwatch"), function.__module__, function.__qualname__
    return folder / f"{joblib.hash((called, [joblib.hash(each) for each in arguments]))}.h5"


def _save(file: Path, result: dict[str, Any]) -> None:
    shapes = {name: np.shape(array) for name, array in result.items()}
    arrays = {str(number): np.ravel(array) for number, array in enumerate(result.values())}
    FORMAT.write(file, arrays, shapes)


def _load(file: Path) -> dict[str, Any] | None:
    if file.exists():
        with suppress(DamagedFileError), FORMAT.reading(file) as stored:
            return {
                name: stored.read(str(number)).reshape(shape)
                for number, (name, shape) in enumerate(stored.about.items())
            }
    return None
