"""Small calls for worker processes to import, and helpers for testing executors."""

import os
import subprocess
import sys
import time
from pathlib import Path

from lidwatch.core.utils.jobs import Progress

IMPORT_PATH = {"PYTHONPATH": str(Path(__file__).parents[1])}
"""The environment in which another Python can import `support`."""


class LibraryError(Exception):
    """Like many libraries' exceptions, it cannot be unpickled."""

    def __init__(self, first, second):
        super().__init__(f"{first} {second}")


def endless(mark: Path):
    """Write the process id to `mark`, run until cancelled, and then create MARK.ended."""
    write_process_id(mark)
    try:
        while True:
            time.sleep(0.01)
            yield Progress("Waiting", 0, 1)
    finally:
        mark.with_suffix(".ended").touch()


def stuck(mark: Path):
    """Write the process id to `mark`, and never yield."""
    write_process_id(mark)
    time.sleep(600)


def endless_in_a_pool(mark: Path):
    from lidwatch.core.utils.executors.factory import open_executor
    from lidwatch.core.utils.executors.parallel import run_parallel

    with open_executor(2) as executor:
        yield from run_parallel("Fitting", endless, [(mark,)], executor)


def two_steps():
    yield Progress("First", 0, 1)
    yield Progress("Second", 0, 1)
    return "done"


def raise_error(kind, *arguments):
    raise kind(*arguments)


def unpicklable_result():
    return lambda: None


def abort():
    os.abort()


def process_id(*_):
    return os.getpid()


def write_process_id(mark: Path):
    draft = mark.with_suffix(".draft")
    draft.write_text(str(os.getpid()))
    draft.replace(mark)


def start_python(code, *arguments):
    command = [sys.executable, "-c", code, *map(str, arguments)]
    return subprocess.Popen(command, env=os.environ | IMPORT_PATH)


def wait_until(condition, job=None, timeout_s=90):
    """Wait for a condition, advancing `job` meanwhile if one is given."""
    deadline = time.monotonic() + timeout_s
    while not condition():
        assert time.monotonic() < deadline
        next(job) if job else time.sleep(0.02)
