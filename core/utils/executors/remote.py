"""What runs on the workers of a cluster."""

import os
import pickle
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from distributed import get_worker

from ..errors import LidwatchError
from ..jobs import Progress
from .base import Call, follow

TOPIC = "lidwatch"
REPORT_EVERY_S = 1.0


class Sealed:
    """A call that only the worker unpickles.

    The scheduler would import all that it needs, and joblib would scatter its arrays, which are
    then lost with the worker that holds them.
    """

    def __init__(self, call: Callable[[], Any]) -> None:
        self._pickled = pickle.dumps(call)

    def __call__(self) -> Any:
        return pickle.loads(self._pickled)()


def perform(call: Call) -> Any:
    worker = get_worker()
    key = worker.get_current_task()

    def report(progress: Progress) -> None:
        worker.log_event(TOPIC, [key, progress.task, int(progress.done), int(progress.total)])

    return follow(call(), abandoned, report, REPORT_EVERY_S)


def abandoned() -> bool:
    """Whether nobody waits for this thread's task, as after Ctrl+C or the death of the client.

    Dask cannot stop a task that has begun, and only marks it.
    """
    worker = get_worker()
    task = worker.state.tasks.get(worker.get_current_task())
    return task is None or task.state == "cancelled"


def out_of_sight(paths: Mapping[str, str], models: Sequence[str]) -> str:
    """What this worker lacks, if anything. Each path comes with a file that proves it."""
    # Not at the top, as the scheduler imports this file.
    from ...review.model_store import ModelStore

    for path, proof in paths.items():
        if not os.path.exists(proof):  # noqa: PTH110 (never raises)
            return f"cannot see {path}; it must be on shared storage, under the same path"
    for key in models:
        try:
            fault = ModelStore().entry(key).error
        except LidwatchError as error:
            fault = str(error)
        if fault:
            return f"cannot use the model {fault}"
    return ""
