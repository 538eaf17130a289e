"""Choose an executor from the user's options. Dask is imported only if a scheduler is given."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..errors import LidwatchError
from ..extras import describe_missing
from .base import Executor, InlineExecutor
from .processes import SUBPROCESS_GRACE_S, ProcessExecutor

if TYPE_CHECKING:
    from .cluster import DaskExecutor


def count_cores(spare: int = 0) -> int:
    """Return how many cores work may use, if `spare` of them are left free. It is at least 1."""
    from cv2 import getNumberOfCPUs  # Unlike `os.cpu_count`, it respects a container's limits.

    return max(getNumberOfCPUs() - spare, 1)


def open_executor(
    jobs: int, scheduler: str | None = None, packages: Sequence[str] = ()
) -> Executor:
    """Return an executor that runs `jobs` calls at once, or with -1, one on each core.

    With a `scheduler` address, calls run on that cluster, whose workers must have `packages`.
    Local calls are killed soon after a cancel, so they should leave saving to the caller.
    """
    if scheduler is not None:
        return connect_to_cluster(scheduler, jobs if jobs > 0 else None, packages)
    if jobs < 0:
        jobs = count_cores(spare=-1 - jobs)
    # The pool may itself be inside `run_in_subprocess`, and must close before that is killed.
    return ProcessExecutor(jobs, SUBPROCESS_GRACE_S / 2) if jobs > 1 else InlineExecutor()


def connect_to_cluster(
    address: str, max_calls: int | None = None, packages: Sequence[str] = ()
) -> "DaskExecutor":
    """Connect to a Dask scheduler, or raise `LidwatchError` if Dask is not installed."""
    try:
        from .cluster import DaskExecutor
    except ImportError as error:
        raise LidwatchError(describe_missing("a scheduler", "distributed")) from error
    return DaskExecutor(address, max_calls, packages)
