"""An existing Dask cluster: whether it is fit for the work, and running jobs on it."""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from queue import Empty, SimpleQueue
from tempfile import NamedTemporaryFile
from typing import Any
from uuid import uuid4

import dask.config
from distributed import Client, Future, KilledWorker

from ...study.batch.request import BatchRequest
from ..errors import LidwatchError, wrap_os_error
from ..jobs import Progress
from .base import HEARTBEAT_S, Call, Crash, News
from .remote import TOPIC, Sealed, out_of_sight, perform

CONNECT_S = 10
FIRST_WORKER_S = 5
NEXT_WORKER_S = 60
"""Workers that have died are given this long to be started again."""
COUNT_EVERY_S = 2


class Cluster:
    def __init__(self, address: str, needs: Sequence[str] = ()) -> None:
        if not address.strip():
            raise LidwatchError("the scheduler's address is empty")
        self.address, self._packages = address, ("lidwatch", *needs)
        # What goes wrong is said in one line, and not again in Dask's tracebacks.
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        # A fit carries its examples with it, on purpose.
        dask.config.set({"distributed.admin.large-graph-warning-threshold": "1 TB"})
        try:
            self.client: Any = Client(address, timeout=CONNECT_S, set_as_default=False)
        except ValueError as error:
            raise LidwatchError(f"{address}: is not an address like tcp://HOST:8786") from error
        except Exception as error:
            raise LidwatchError(f"{address}: no Dask scheduler answers there") from error
        self._threads: dict[str, int] = {}
        self._counted = self._staffed = time.monotonic()

    def close(self) -> None:
        """The scheduler then drops what is left of our work, and the workers stop it."""
        with suppress(Exception):
            self.client.close(timeout=CONNECT_S)

    def check_workers(self) -> None:
        with self._talking():
            # It unpickles what it passes on.
            self._check_has("the scheduler", "lidwatch", self._scheduler_version())
            with suppress(TimeoutError):
                self.client.wait_for_workers(1, timeout=FIRST_WORKER_S)
        self._count()
        if not self._threads:
            raise LidwatchError(f"{self.address}: the scheduler has no workers")

    def check_sight(self, paths: Sequence[Path], request: BatchRequest) -> None:
        """That each worker has the stored models, and sees what this machine does."""
        wanted = [*paths, *filter(None, [request.options.video])]
        with ExitStack() as marking:
            seen = {path: path for path in wanted if path.exists()}
            if out := request.out:
                # A worker may have a folder of that name on its own disk.
                with wrap_os_error(out, "write"):
                    out.mkdir(parents=True, exist_ok=True)
                    mark = marking.enter_context(NamedTemporaryFile(dir=out, prefix="."))
                seen[out] = Path(mark.name)
            named = {str(path): str(proof) for path, proof in seen.items()}
            keys = [*filter(None, [request.classifier]), *request.options.predictors]
            for worker, fault in self._ask(list(self._threads), out_of_sight, named, keys).items():
                if fault:
                    raise LidwatchError(f"{self.address}: worker {worker} {_line(fault)}")

    def cores(self) -> int:
        """As of now. Raises if the scheduler is lost, or has long been without workers."""
        if time.monotonic() - self._counted > COUNT_EVERY_S or self.client.status != "running":
            self._count()
            if time.monotonic() - self._staffed > NEXT_WORKER_S:
                raise LidwatchError(
                    f"{self.address}: every worker has gone; run this again to resume"
                )
        return sum(self._threads.values())

    def crew(self, most: int | None) -> "ClusterCrew":
        return ClusterCrew(self, most)

    def crash(self, error: BaseException) -> Crash:
        """Why a task came back with no result."""
        self._count()
        if isinstance(error, KilledWorker):
            return Crash("each worker that tried it died: it may be damaged, or memory ran out")
        return Crash(f"the cluster could not run it: {type(error).__name__}: {_line(error)}")

    def _count(self) -> None:
        """Workers may join at any time, and each is checked when it is first seen."""
        with self._talking():
            threads = self.client.nthreads()
        if new := [worker for worker in threads if worker not in self._threads]:
            for package in self._packages:
                for worker, found in self._ask(new, version, package).items():
                    self._check_has(f"worker {worker}", package, found)
        self._threads, self._counted = threads, time.monotonic()
        if threads:
            self._staffed = self._counted

    def _scheduler_version(self) -> str | PackageNotFoundError:
        try:
            return self.client.run_on_scheduler(version, "lidwatch")
        except PackageNotFoundError as error:
            return error

    def _check_has(self, who: str, package: str, found: object) -> None:
        if isinstance(found, Exception):
            raise LidwatchError(f"{self.address}: {who} does not have {package} installed")
        if package == "lidwatch" and found != (own := version(package)):
            raise LidwatchError(f"{self.address}: {who} has lidwatch {found}, and this is {own}")

    def _ask(self, workers: list[str], question: Callable[..., Any], *about: Any) -> dict[str, Any]:
        """Each worker's answer or exception. One that has just died has neither."""
        with self._talking():
            answers = self.client.run(question, *about, workers=workers, on_error="return")
        return {who: answer for who, answer in answers.items() if not isinstance(answer, OSError)}

    @contextmanager
    def _talking(self) -> Iterator[None]:
        lost = LidwatchError(f"{self.address}: the scheduler is lost; run this again to resume")
        if self.client.status != "running":
            raise lost
        try:
            yield
        except (OSError, RuntimeError) as error:
            raise lost from error


class ClusterCrew:
    """Dask gives a dead worker's task to another, and blames every task that was queued there.

    So no more are submitted than can run, which also keeps their order.
    """

    def __init__(self, cluster: Cluster, most: int | None) -> None:
        self._cluster, self._most = cluster, most

    def run(self, calls: Sequence[Call]) -> News:
        client, inbox = self._cluster.client, SimpleQueue[tuple[str, Progress | None]]()
        waiting, running = deque(enumerate(calls)), dict[str, tuple[int, Future]]()

        def on_progress(event: tuple[float, Sequence[Any]]) -> None:
            key, *progress = event[1]
            inbox.put((key, Progress(*progress)))

        def on_done(future: Future) -> None:
            inbox.put((str(future.key), None))

        client.subscribe_topic(TOPIC, on_progress)
        try:
            while waiting or running:
                cores = self._cluster.cores()
                while waiting and len(running) < min(cores, self._most or cores):
                    (number, call), key = waiting.popleft(), f"{TOPIC}-{uuid4().hex}"
                    future = client.submit(perform, Sealed(call), key=key)
                    future.add_done_callback(on_done)
                    running[key] = number, future
                try:
                    key, progress = inbox.get(timeout=HEARTBEAT_S)
                except Empty:
                    key, progress = "", None
                if key not in running:
                    yield []
                elif progress:
                    yield [(running[key][0], progress)]
                elif (result := self._result(running[key][1])) is None:
                    running[key][1].add_done_callback(on_done)
                else:
                    yield [(running.pop(key)[0], result)]
        finally:
            for _, future in running.values():
                future.release()

    def _result(self, future: Future) -> Any:
        """None if its worker died before handing it over, so that another is at it again."""
        try:
            result = future.result(timeout=CONNECT_S)
        except TimeoutError:
            return None
        except Exception as error:
            result = self._cluster.crash(error)
        future.release()
        return result


def _line(text: object) -> str:
    return " ".join(str(text).split())
