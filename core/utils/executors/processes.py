"""Run calls in worker processes on this machine.

The process pools of the standard library and of joblib drop all their work when one worker dies.
This one fails only the call that was running, and starts a new worker for the rest.
"""

import atexit
import multiprocessing
import os
import pickle
import signal
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from functools import partial
from itertools import accumulate, islice
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from types import ModuleType
from typing import Any

from ..error_log import enable_crash_log
from ..jobs import Job, Progress, Result
from .base import (
    HEARTBEAT_S,
    Call,
    CallOutcome,
    Crashed,
    Executor,
    Raised,
    Updates,
    execute_in_worker,
    portable_error,
)

GRACE_S = 3.0
"""How long a cancelled call has to save its work. Writes are atomic, so a kill damages nothing."""
SUBPROCESS_GRACE_S = 1.0
"""The same for `run_in_subprocess`. It is short, because closing the window waits for it."""
MAX_PIPES_PER_WAIT = 60
"""Windows cannot wait for many more in one call."""

_starting = threading.Lock()


class ProcessExecutor(Executor):
    """A pool of up to `count` processes, started on demand and reused from one `run` to the next.

    The workers end when the pool is closed or when this process ends, even if it is killed.
    A cancelled call that has not stopped after `grace_s` seconds is killed. Each worker imports
    the program's main script first, unless `import_main` is false.
    """

    def __init__(self, count: int, grace_s: float = GRACE_S, import_main: bool = True) -> None:
        self._count, self._grace_s, self._import_main = count, grace_s, import_main
        self._workers: list[_Worker] = []

    def run(self, calls: Sequence[Call], cores: Sequence[int] = ()) -> Updates:
        waiting, busy = deque(enumerate(calls)), dict[_Worker, int]()
        needs = [min(each, self._count) for each in cores] or [1] * len(calls)
        try:
            while waiting or busy:
                free = self._count - sum(needs[index] for index in busy.values())
                totals = accumulate(needs[index] for index, _ in islice(waiting, free))
                for worker in self._idle_workers(busy, sum(total <= free for total in totals)):
                    busy[worker], call = waiting.popleft()
                    worker.submit(call)
                ready = _wait_for_messages([worker.messages for worker in busy])
                updates = []
                for worker in [worker for worker in busy if worker.messages in ready]:
                    updates.append((busy[worker], message := worker.receive()))
                    if not isinstance(message, Progress):
                        del busy[worker]
                yield updates
        finally:
            if busy:
                self.close()

    def close(self) -> None:
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.disconnect()
        deadline = time.monotonic() + self._grace_s
        for worker in workers:
            worker.join(max(deadline - time.monotonic(), 0))

    def _idle_workers(self, busy: "dict[_Worker, int]", count: int) -> "list[_Worker]":
        """Return `count` idle workers, replacing those that have died."""
        if not count:
            return []
        for worker in [each for each in self._workers if each not in busy and not each.is_alive]:
            worker.disconnect()
            self._workers.remove(worker)
        while len(self._workers) < len(busy) + count:
            with _starting, nullcontext() if self._import_main else _hide_main_script():
                self._workers.append(_Worker(self._grace_s, one_thread=self._count > 1))
        return [worker for worker in self._workers if worker not in busy][:count]


def run_in_subprocess(task: str, call: Callable[[], Job[Result] | Result]) -> Job[Result]:
    """Run one call in a process of its own, passing on its progress, result and errors.

    Unlike a thread, it cannot slow the window by holding the interpreter lock, nor take the window
    down by running out of memory. `task` names the work in the error if the process dies.
    """
    progress = Progress("Starting", 0, 0)
    yield progress
    with ProcessExecutor(1, SUBPROCESS_GRACE_S) as pool, closing(pool.run([call])) as updates:
        while True:
            for _, message in next(updates):
                if not isinstance(message, Progress):
                    return message.result(task)
                progress = message
            yield progress


class _Worker:
    """The parent's handle on one worker process: a pipe for calls and a pipe for messages."""

    def __init__(self, grace_s: float, one_thread: bool) -> None:
        context = multiprocessing.get_context("spawn")
        child_calls, self._calls = context.Pipe(duplex=False)
        self.messages, child_messages = context.Pipe(duplex=False)
        arguments = child_calls, child_messages, grace_s, one_thread
        # Not a daemon, since a daemon may not start workers of its own.
        self._process = context.Process(target=_serve, args=arguments)
        with child_calls, child_messages, _ignore_ctrl_c():
            self._process.start()
        atexit.register(self.disconnect)  # Otherwise Python would wait for it for ever on exit.

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def submit(self, call: Call) -> None:
        with suppress(OSError):  # If the process has just died, `receive` reports that.
            self._calls.send(call)

    def receive(self) -> Progress | CallOutcome:
        with suppress(EOFError, OSError):
            return self.messages.recv()
        self.join(GRACE_S)
        code = self._process.exitcode or 0
        reason = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return Crashed(f"its process ended ({str(reason).lower()})")

    def disconnect(self) -> None:
        """Close the pipes, which tells the process to cancel its call and exit."""
        atexit.unregister(self.disconnect)
        self._calls.close()
        self.messages.close()

    def join(self, timeout_s: float) -> None:
        """Wait for the process to exit, and kill it if it does not."""
        self._process.join(timeout_s)
        self._process.kill()
        self._process.join()


def _wait_for_messages(pipes: list[Connection]) -> list[object]:
    """Return the pipes that become readable within one heartbeat."""
    starts = range(0, len(pipes), MAX_PIPES_PER_WAIT)
    groups = [pipes[start : start + MAX_PIPES_PER_WAIT] for start in starts]
    return [pipe for group in groups for pipe in wait(group, HEARTBEAT_S / len(groups))]


@contextmanager
def _hide_main_script() -> Iterator[None]:
    """Keep a process that is started in the block from importing the main script."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


@contextmanager
def _ignore_ctrl_c() -> Iterator[None]:
    """Ignore Ctrl+C, so that a process started in the block ignores it from its first import."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(calls: Connection, messages: Connection, grace_s: float, one_thread: bool) -> None:
    """Run calls in a worker process until the parent disconnects."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent handles Ctrl+C, by cancelling.
    enable_crash_log()
    queue, disconnected = SimpleQueue[bytes](), threading.Event()

    def listen() -> None:
        # The pipe closes however the parent ends, so no worker outlives it.
        with suppress(EOFError, OSError):
            while True:
                queue.put(calls.recv_bytes())
        disconnected.set()
        queue.put(b"")
        time.sleep(grace_s)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(ConnectionError):
        while pickled := queue.get():
            call = partial(_unpickle_and_call, pickled, one_thread)
            outcome = execute_in_worker(call, disconnected.is_set, messages.send)
            try:
                reply = pickle.dumps(outcome)
            except Exception as error:
                reply = pickle.dumps(Raised(portable_error(error)))
            messages.send_bytes(reply)


def _unpickle_and_call(pickled: bytes, one_thread: bool) -> Any:
    from threadpoolctl import threadpool_limits  # Only workers need it.

    call = pickle.loads(pickled)
    if one_thread:
        # Otherwise BLAS and OpenMP start a thread per core in every worker. This affects only the
        # libraries that are already loaded, so it comes after unpickling has imported them.
        threadpool_limits(1)
    return call()
