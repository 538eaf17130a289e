"""Run calls on an existing Dask cluster, after checking that its workers have what they need."""

import logging
import pickle
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from queue import Empty, SimpleQueue
from typing import Any
from uuid import uuid4

import dask.config
from distributed import Client, Future, KilledWorker, get_client, get_worker

from ..errors import LidwatchError
from ..jobs import Progress
from .base import HEARTBEAT_S, Call, CallOutcome, Crashed, Executor, Updates, execute_in_worker

CONNECT_TIMEOUT_S = 10
FIRST_WORKER_TIMEOUT_S = 5
RESTART_TIMEOUT_S = 60
"""How long to wait for a new worker after all have died."""
REFRESH_EVERY_S = 2
PROGRESS_TOPIC = "lidwatch"
WORKER_POLL_S = 1.0
"""How often a running call reports its progress and checks whether it has been cancelled."""


class DaskExecutor(Executor):
    """A connection to a Dask scheduler, which runs up to `max_calls` calls at once.

    Every worker must have this version of Lidwatch, and the given `packages`.
    """

    def __init__(
        self, address: str, max_calls: int | None = None, packages: Sequence[str] = ()
    ) -> None:
        self.address = address
        self._max_calls, self._packages = max_calls, ("lidwatch", *packages)
        self._threads_by_worker: dict[str, int] = {}
        self._refreshed_at = self._had_workers_at = time.monotonic()
        self._client: Any = _connect(address)
        try:
            self._check_cluster()
        except BaseException:
            self.close()
            raise

    def close(self) -> None:
        """Disconnect. The scheduler then drops our remaining tasks, and the workers stop them."""
        with suppress(Exception):
            self._client.close(timeout=CONNECT_TIMEOUT_S)

    def run(self, calls: Sequence[Call], cores: Sequence[int] = ()) -> Updates:
        waiting, running = deque(enumerate(calls)), dict[str, tuple[int, Future]]()
        inbox = SimpleQueue[tuple[str, Progress | None]]()  # None: the task is done.

        def on_progress(event: tuple[float, Sequence[Any]]) -> None:
            key, *progress = event[1]
            inbox.put((key, Progress(*progress)))

        def on_done(future: Future) -> None:
            inbox.put((str(future.key), None))

        with self._detect_lost_scheduler():
            self._client.subscribe_topic(PROGRESS_TOPIC, on_progress)
        try:
            while waiting or running:
                # When a worker dies, Dask blames every task that was queued on it. So submit no
                # more than can run, which also keeps them in order.
                capacity = self._count_slots()
                while waiting and len(running) < capacity:
                    index, call = waiting.popleft()
                    key = f"{PROGRESS_TOPIC}-{uuid4().hex}"
                    # Sent as bytes, or the scheduler would unpickle it and import all it needs.
                    future = self._client.submit(_run_task, pickle.dumps(call), key=key)
                    future.add_done_callback(on_done)
                    running[key] = index, future
                try:
                    key, progress = inbox.get(timeout=HEARTBEAT_S)
                except Empty:
                    key, progress = "", None
                if key not in running:
                    yield []
                elif progress:
                    yield [(running[key][0], progress)]
                elif outcome := self._fetch_outcome(running[key][1]):
                    yield [(running.pop(key)[0], outcome)]
                else:
                    running[key][1].add_done_callback(on_done)
        finally:
            for _, future in running.values():
                future.release()

    def check_workers(self, find_problem: Callable[..., str], *arguments: Any) -> None:
        """Call `find_problem` on every worker, and raise the first problem that one returns."""
        answers = self._run_on(list(self._threads_by_worker), find_problem, *arguments)
        for worker, problem in answers.items():
            if problem:
                raise LidwatchError(f"{self.address}: worker {worker} {_one_line(problem)}")

    def _check_cluster(self) -> None:
        with self._detect_lost_scheduler():
            try:  # The scheduler needs Lidwatch to unpickle `_run_task`.
                found = self._client.run_on_scheduler(version, "lidwatch")
            except PackageNotFoundError as error:
                found = error
            self._check_version("the scheduler", "lidwatch", found)
            with suppress(TimeoutError):
                self._client.wait_for_workers(1, timeout=FIRST_WORKER_TIMEOUT_S)
        self._refresh_workers()
        if not self._threads_by_worker:
            raise LidwatchError(f"{self.address}: the scheduler has no workers; start at least one")

    def _count_slots(self) -> int:
        """Return how many calls may run now. Raises if the scheduler or all workers are gone."""
        stale = time.monotonic() - self._refreshed_at > REFRESH_EVERY_S
        if stale or self._client.status != "running":
            self._refresh_workers()
            if time.monotonic() - self._had_workers_at > RESTART_TIMEOUT_S:
                raise LidwatchError(
                    f"{self.address}: every worker has gone; run this again to resume"
                )
        threads = sum(self._threads_by_worker.values())
        return min(threads, self._max_calls or threads)

    def _refresh_workers(self) -> None:
        """Update the list of workers, and check the packages of those that have just joined."""
        with self._detect_lost_scheduler():
            threads = self._client.nthreads()
        if new := [worker for worker in threads if worker not in self._threads_by_worker]:
            for package in self._packages:
                for worker, found in self._run_on(new, version, package).items():
                    self._check_version(f"worker {worker}", package, found)
        self._threads_by_worker, self._refreshed_at = threads, time.monotonic()
        if threads:
            self._had_workers_at = self._refreshed_at

    def _check_version(self, host: str, package: str, found: object) -> None:
        if isinstance(found, Exception):
            raise LidwatchError(f"{self.address}: {host} does not have {package} installed")
        if package == "lidwatch" and found != (own := version(package)):
            raise LidwatchError(
                f"{self.address}: {host} has lidwatch {found}, but this machine has {own};"
                " install the same version on both"
            )

    def _run_on(self, workers: list[str], function: Callable[..., Any], *arguments: Any) -> Any:
        """Return each worker's result or exception, by address. Dead workers are left out."""
        with self._detect_lost_scheduler():
            answers = self._client.run(function, *arguments, workers=workers, on_error="return")
        return {who: answer for who, answer in answers.items() if not isinstance(answer, OSError)}

    def _fetch_outcome(self, future: Future) -> CallOutcome | None:
        """Return a finished task's outcome, or None if it died with its worker and is rerunning."""
        try:
            outcome = future.result(timeout=CONNECT_TIMEOUT_S)
        except TimeoutError:
            return None
        except KilledWorker:
            outcome = Crashed("every worker that tried it died")
        except Exception as error:
            self._refresh_workers()  # Raises if the real cause is a lost scheduler.
            cause = f"{type(error).__name__}: {_one_line(error)}"
            outcome = Crashed(f"the cluster could not run it ({cause})")
        future.release()
        return outcome

    @contextmanager
    def _detect_lost_scheduler(self) -> Iterator[None]:
        lost = LidwatchError(f"{self.address}: the scheduler is lost; run this again to resume")
        if self._client.status != "running":
            raise lost
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise lost from error


def _connect(address: str) -> Client:
    if not address.strip():
        raise LidwatchError("The scheduler's address is empty; give one like tcp://HOST:8786")
    # Errors are reported in one line, and should not be repeated in Dask's tracebacks.
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    # A training call is large on purpose: data that was scattered would be lost with its worker.
    dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
    try:
        return Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except ValueError as error:
        raise LidwatchError(f"{address}: is not an address like tcp://HOST:8786") from error
    except Exception as error:
        raise LidwatchError(f"{address}: no Dask scheduler answers there") from error


def _run_task(pickled_call: bytes) -> CallOutcome:
    """Run one call on a Dask worker."""
    worker = get_worker()
    key, checked_at = worker.get_current_task(), time.monotonic()

    def report(progress: Progress) -> None:
        event = [key, progress.task, int(progress.done), int(progress.total)]
        worker.log_event(PROGRESS_TOPIC, event)

    def is_cancelled() -> bool:
        # Dask cannot interrupt a running task. But the scheduler stops listing one that nobody
        # waits for, whether it was released or its client has died.
        nonlocal checked_at
        if time.monotonic() - checked_at < WORKER_POLL_S:
            return False
        client: Any = get_client()
        processing = client.processing([worker.address])
        checked_at = time.monotonic()
        return key not in processing[worker.address]

    return execute_in_worker(
        lambda: pickle.loads(pickled_call)(), is_cancelled, report, WORKER_POLL_S
    )


def _one_line(text: object) -> str:
    return " ".join(str(text).split())
