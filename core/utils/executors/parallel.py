"""Many fits at once through joblib, as a job that can be cancelled and resumed."""

import multiprocessing
import signal
import threading
from collections.abc import Callable, Generator, Iterator, Sequence
from concurrent.futures import BrokenExecutor, ThreadPoolExecutor, wait
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any

import joblib
import numpy as np

from ..arrays_file import ArraysFormat, DamagedFileError
from ..errors import LidwatchError, wrap_os_error
from ..jobs import Job, Progress
from .base import HEARTBEAT_S, follow

if TYPE_CHECKING:
    from .cluster import Cluster
    from .fitting import ClusterFits

FORMAT = ArraysFormat("Lidwatch study step", version=1)
_cluster: ContextVar["Cluster | None"] = ContextVar("cluster", default=None)


@contextmanager
def fitting_on(cluster: "Cluster | None") -> Iterator[None]:
    """Within the block, the studies of this thread send their fits to the cluster."""
    token = _cluster.set(cluster)
    try:
        yield
    finally:
        _cluster.reset(token)


def run_parallel(
    task: str,
    function: Callable[..., Any],
    arguments: Sequence[tuple[Any, ...]],
    jobs: int,
    cache_folder: Path | None = None,
) -> Job[list[Any]]:
    """`function(*each)` for each of `arguments`, in order. With `jobs` -1, every core is used.

    A function that takes over a second or so should be a job: it is cancelled where it yields.
    With `keep_in`, results are dicts of numeric arrays, and none is worked out twice.
    """
    total = len(arguments)
    if cache_folder:
        with wrap_os_error(cache_folder, "write"):
            cache_folder.mkdir(parents=True, exist_ok=True)
    files = [_file(cache_folder, function, each) for each in arguments] if cache_folder else []
    results = {n: kept for n, file in enumerate(files) if (kept := _load(file)) is not None}
    yield Progress(task, len(results), total)
    wanted = [number for number in range(total) if number not in results]
    stopping = threading.Event()

    def collect(fits: "_LocalFits | ClusterFits") -> None:
        calls = (
            joblib.delayed(_call)(
                number, fits.packed(partial(function, *arguments[number])), fits.cancelled
            )
            for number in wanted
            if not stopping.is_set()
        )
        for finished in fits.parallel(calls):
            if finished:
                number, result = finished
                if files:
                    _save(files[number], result)
                results[number] = result

    if wanted:
        with _fits(jobs) as fits, ThreadPoolExecutor(1) as thread:
            collecting = thread.submit(collect, fits)
            try:
                while wait([collecting], HEARTBEAT_S).not_done:
                    fits.check()
                    yield Progress(task, len(results), total)
            finally:
                stopping.set()
                while not collecting.done():
                    fits.cancel()
                    wait([collecting], HEARTBEAT_S)
            if collecting.exception():
                fits.check()
            if isinstance(error := collecting.exception(), BrokenExecutor):
                cause = "a process was killed, perhaps for want of memory; try fewer cores"
                raise LidwatchError(f"{task}: {cause}") from error
            collecting.result()
    return [results[number] for number in range(total)]


class _LocalFits:
    def __init__(self, jobs: int, scratch: Path) -> None:
        # Made on this thread, since a backend that the caller has chosen holds for it alone.
        self.parallel = joblib.Parallel(n_jobs=jobs, return_as="generator_unordered")
        flag = scratch / "cancelled"  # Other processes can see a file.
        self.cancel, self.cancelled = flag.touch, flag.exists

    def packed(self, fit: Callable[[], Any]) -> Callable[[], Any]:
        return fit

    def check(self) -> None:
        """joblib itself notices a process that has died."""


@contextmanager
def _fits(jobs: int) -> Iterator["_LocalFits | ClusterFits"]:
    if cluster := _cluster.get():
        from .fitting import ClusterFits

        yield ClusterFits(cluster, jobs)
    else:
        with TemporaryDirectory() as scratch:
            yield _LocalFits(jobs, Path(scratch))


def _call(
    number: int, fit: Callable[[], Any], cancelled: Callable[[], bool]
) -> tuple[int, Any] | None:
    if multiprocessing.parent_process() and threading.current_thread() is threading.main_thread():
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which cancels.
    if cancelled():
        return None
    # On a cluster, scikit-learn would send each tree of a forest back out as a task.
    with joblib.parallel_config(backend="sequential"):
        result = fit()
        if isinstance(result, Generator):
            result = follow(result, cancelled)
    return None if result is None and cancelled() else (number, result)


def _file(folder: Path, function: Callable[..., Any], arguments: tuple[Any, ...]) -> Path:
    called = version("lidwatch"), function.__module__, function.__qualname__
    return folder / f"{joblib.hash((called, [joblib.hash(each) for each in arguments]))}.h5"


def _save(file: Path, result: dict[str, Any]) -> None:
    shapes = {name: np.shape(array) for name, array in result.items()}
    arrays = {str(number): np.ravel(array) for number, array in enumerate(result.values())}
    FORMAT.write(file, arrays, shapes)


def _load(file: Path) -> dict[str, Any] | None:
    if file.exists():
        with suppress(DamagedFileError), FORMAT.open(file) as stored:
            return {
                name: stored.read(str(number)).reshape(shape)
                for number, (name, shape) in enumerate(stored.metadata.items())
            }
    return None
