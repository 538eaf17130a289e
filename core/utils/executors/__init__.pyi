from .base import HEARTBEAT_S, CallOutcome, Crashed, Executor, InlineExecutor, Raised, Returned
from .cluster import DaskExecutor
from .factory import connect_to_cluster, count_cores, open_executor
from .parallel import run_parallel
from .processes import ProcessExecutor, run_in_subprocess

__all__ = [
    "HEARTBEAT_S",
    "CallOutcome",
    "Crashed",
    "DaskExecutor",
    "Executor",
    "InlineExecutor",
    "ProcessExecutor",
    "Raised",
    "Returned",
    "connect_to_cluster",
    "count_cores",
    "open_executor",
    "run_in_subprocess",
    "run_parallel",
]
