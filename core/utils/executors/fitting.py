"""A study's fits on a cluster, through joblib's Dask backend."""

import time
from collections.abc import Callable
from concurrent.futures import BrokenExecutor, CancelledError, Future
from typing import Any

import joblib
from distributed import KilledWorker
from joblib._dask import DaskDistributedBackend

from .cluster import Cluster
from .remote import Sealed, abandoned

OVERDUE_S = 10


class ClusterFits:
    """Serves one call of `in_parallel`."""

    def __init__(self, cluster: Cluster, jobs: int) -> None:
        self._cluster, self._backend = cluster, _Backend(cluster)
        self.cancelled: Callable[[], bool] = abandoned
        # The backend takes no notice of n_jobs. What limits it is how many fits are under way.
        pace: dict[str, Any] = {"pre_dispatch": jobs if jobs > 0 else "2 * n_jobs", "batch_size": 1}
        self.parallel = joblib.Parallel(-1, self._backend, return_as="generator_unordered", **pace)

    def packed(self, fit: Callable[[], Any]) -> Callable[[], Any]:
        return Sealed(fit)

    def check(self) -> None:
        self._cluster.cores()
        self._backend.collect_overdue()

    def cancel(self) -> None:
        self._backend.give_up()


class _Backend(DaskDistributedBackend):
    """As it comes, the backend waits for ever on a task that Dask has given up."""

    def __init__(self, cluster: Cluster) -> None:
        super().__init__(client=cluster.client)
        self._cores = cluster.cores()
        self._unanswered: dict[Future[Any], Any] = {}
        self._seen_done: dict[str, float] = {}

    def effective_n_jobs(self, n_jobs: int) -> int:
        """With 1, joblib would do the fits on this machine."""
        return max(self._cores, 2)

    def submit(self, func: Any, callback: Any = None) -> Future[Any]:
        future = super().submit(func, callback)
        self._unanswered[future] = callback
        future.add_done_callback(self._answered)
        return future

    def retrieve_result_callback(self, out: Any) -> Any:
        if isinstance(out, KilledWorker):
            raise BrokenExecutor from out
        if isinstance(out, BaseException):
            raise out
        return super().retrieve_result_callback(out)

    def collect_overdue(self) -> None:
        """The backend waits for ever on a result that it failed to fetch or unpack."""
        now = time.monotonic()
        for task in [task for task in list(self._results) if task.done()]:
            overdue = now - self._seen_done.setdefault(task.key, now) > OVERDUE_S
            if overdue and (answer := self._results.pop(task, None)):
                try:
                    result = task.result(timeout=OVERDUE_S)
                except TimeoutError:  # Its worker has died, and another is at it again.
                    self._results[task] = answer
                except Exception as error:
                    answer.set_exception(error)
                else:
                    answer.set_result(result)
                    self._callbacks.pop(task)(result)

    def give_up(self) -> None:
        for callback in list(self._unanswered.values()):
            callback(CancelledError())

    def abort_everything(self, ensure_ready: bool = True) -> None:
        super().abort_everything(ensure_ready)
        for future in list(self._results):
            future.release()

    def _answered(self, future: Future[Any]) -> None:
        callback = self._unanswered.pop(future)
        if error := future.exception():
            callback(error)
