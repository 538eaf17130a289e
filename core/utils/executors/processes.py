"""Jobs in processes of this machine, where one that crashes takes no other with it.

The pools of the standard library and of joblib give up all their work when one worker dies.
"""

import multiprocessing
import os
import pickle
import signal
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from multiprocessing.connection import Connection, wait
from queue import SimpleQueue
from typing import Any, Self

from ..error_log import enable_crash_log
from ..jobs import Progress
from .base import HEARTBEAT_S, Call, Crash, News, follow

GRACE_S = 3.0
"""How long a cancelled job has to store what it has. What it stores is whole or not there."""
MAX_PIPES_PER_WAIT = 60
"""Windows cannot wait for many more in one call."""


class ProcessExecutor:
    """Workers start when they are needed, and end with this object or with its process."""

    def __init__(self, count: int) -> None:
        self._count = count
        self._workers: list[_Worker] = []

    def run(self, calls: Sequence[Call]) -> News:
        waiting, busy = deque(enumerate(calls)), dict[_Worker, int]()
        try:
            while waiting or busy:
                while waiting and len(busy) < self._count:
                    worker = self._idle_worker(busy)
                    busy[worker], call = waiting.popleft()
                    worker.give(call)
                ready = _ready([worker.news for worker in busy])
                heard = [(worker, worker.hear()) for worker in busy if worker.news in ready]
                news = [(busy[worker], message) for worker, message in heard]
                for worker, message in heard:
                    if not isinstance(message, Progress):
                        del busy[worker]
                yield news
        finally:
            if busy:
                self.close()

    def close(self) -> None:
        workers, self._workers = self._workers, []
        for worker in workers:
            worker.dismiss()
        deadline = time.monotonic() + GRACE_S
        for worker in workers:
            worker.process.join(max(deadline - time.monotonic(), 0))
            worker.process.kill()
            worker.process.join()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _idle_worker(self, busy: "dict[_Worker, int]") -> "_Worker":
        for worker in [worker for worker in self._workers if worker not in busy]:
            if worker.process.is_alive():
                return worker
            worker.dismiss()
            self._workers.remove(worker)
        self._workers.append(_Worker())
        return self._workers[-1]


class _Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        orders, self._orders = context.Pipe(duplex=False)
        self.news, news = context.Pipe(duplex=False)
        self.process = context.Process(target=_serve, args=(orders, news), daemon=True)
        with orders, news, _deaf_to_ctrl_c():
            self.process.start()

    def give(self, call: Call) -> None:
        with suppress(OSError):  # If it has just died, listening tells of that.
            self._orders.send(call)

    def hear(self) -> Any:
        with suppress(EOFError, OSError):
            return self.news.recv()
        self.process.join(GRACE_S)
        self.process.kill()
        self.process.join()
        code = self.process.exitcode or 0
        how = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        return Crash(
            f"its process ended ({str(how).lower()}): the file may be damaged, or memory ran out"
        )

    def dismiss(self) -> None:
        self._orders.close()
        self.news.close()


def _ready(pipes: list[Connection]) -> list[object]:
    """Those that have something to read within a heartbeat."""
    starts = range(0, len(pipes), MAX_PIPES_PER_WAIT)
    groups = [pipes[start : start + MAX_PIPES_PER_WAIT] for start in starts]
    return [pipe for group in groups for pipe in wait(group, HEARTBEAT_S / len(groups))]


@contextmanager
def _deaf_to_ctrl_c() -> Iterator[None]:
    """A process started meanwhile inherits this, and so is spared while it is still importing."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, handler)


def _serve(orders: Connection, news: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent, which cancels.
    enable_crash_log()
    calls, dismissed = SimpleQueue[bytes](), threading.Event()

    def listen() -> None:
        # The pipe closes however the parent ends, so no worker outlives it.
        with suppress(EOFError, OSError):
            while True:
                calls.put(orders.recv_bytes())
        dismissed.set()
        calls.put(b"")
        time.sleep(GRACE_S)
        os._exit(1)

    threading.Thread(target=listen, daemon=True).start()
    with suppress(ConnectionError):
        while call := calls.get():
            news.send(follow(pickle.loads(call)(), dismissed.is_set, news.send))
