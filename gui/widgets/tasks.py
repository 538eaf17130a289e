"""The core's jobs, each run on a thread of its own and reported on the interface thread.

A running job in the status bar: how far it is, how long it still needs, and Cancel.
"""

import math
import threading
import time
from collections.abc import Callable
from contextlib import closing
from typing import Any

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QSizePolicy, QWidget

from ...core.utils.errors import LidwatchError
from ...core.utils.jobs import Job, Progress, Result
from .text import make_label

REPORT_EVERY_S = 0.1
ESTIMATE_AFTER_S = 1.0


def make_job(title: str, work: Callable[[], Result]) -> Job[Result]:
    """A plain call as a job, to take it off the interface thread."""
    yield Progress(title, 0, 0)
    return work()


class Task(QObject):
    """One running job. Of `succeeded`, `failed` and `cancelled`, one is sent after `ended`."""

    progressed = Signal()
    ended = Signal()
    succeeded = Signal(object)
    failed = Signal(LidwatchError)
    cancelled = Signal()
    _returned = Signal()

    def __init__(self, title: str, job: Job[Any], discard: Callable[[Any], object] | None) -> None:
        super().__init__()
        self.title = title
        self.progress = Progress(title, 0, 0)
        self.seconds_left: float | None = None
        self.lost_if_stopped = False
        """It cannot resume, so the analyst is asked before it is dropped."""
        self._job = job
        self._discard = discard
        self._results: list[Any] = []
        self._error: Exception | None = None
        self._abandoned = False
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name=title)
        self._returned.connect(self._report_outcome, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        self._thread.start()

    def cancel(self) -> None:
        self._stop.set()

    def abandon(self) -> None:
        """Cancel, wait for the thread, and report nothing more."""
        self._abandoned = True
        self.cancel()
        self._thread.join()
        if self._results and self._discard:
            self._discard(self._results.pop())

    def _work(self) -> None:
        try:
            with closing(self._job):
                self._run_job()
        except StopIteration as end:
            self._results.append(end.value)
        except Exception as error:
            self._error = error
        self._returned.emit()

    def _run_job(self) -> None:
        # The pace is taken from the first report, because a resumed job starts part-way.
        first, began, reported = None, 0.0, 0.0
        while not self._stop.is_set():
            progress, now = next(self._job), time.monotonic()
            if first is None or first.task != progress.task:
                first, began, self.seconds_left = progress, now, None
            if progress.done > first.done and now - began >= ESTIMATE_AFTER_S:
                pace = (now - began) / (progress.done - first.done)
                self.seconds_left = pace * (progress.total - progress.done)
            self.progress = progress
            if now - reported >= REPORT_EVERY_S:
                reported = now
                self.progressed.emit()

    def _report_outcome(self) -> None:
        if self._abandoned:
            return
        self._thread.join()
        self.ended.emit()
        if isinstance(self._error, LidwatchError):
            self.failed.emit(self._error)
        elif self._error:
            raise self._error
        elif self._results:
            self.succeeded.emit(self._results.pop())
        else:
            self.cancelled.emit()


class Tasks(QObject):
    """Everything that runs in the background of one window."""

    started = Signal(Task)
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Task] = []

    def start(
        self, title: str, job: Job[Any], discard: Callable[[Any], object] | None = None
    ) -> Task:
        """`discard` releases a result that nobody is left to take."""
        task = Task(title, job, discard)
        task.setParent(self)
        task.ended.connect(lambda: self._forget(task))
        self.running.append(task)
        self.started.emit(task)
        self.changed.emit()
        task.start()
        return task

    def call(self, title: str, work: Callable[[], object]) -> Task:
        return self.start(title, make_job(title, work))

    @property
    def unresumable(self) -> Task | None:
        return next((task for task in self.running if task.lost_if_stopped), None)

    def abandon_all(self) -> None:
        for task in self.running:
            task.cancel()
        for task in list(self.running):
            task.abandon()
            task.ended.emit()

    def _forget(self, task: Task) -> None:
        self.running.remove(task)
        task.deleteLater()
        self.changed.emit()


class TaskProgress(QWidget):
    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task = task
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.text = make_label(task.title)
        self.bar = QProgressBar(textVisible=False, maximum=0)
        self.bar.setFixedWidth(140)
        self.cancel = QPushButton("Cancel")
        self.cancel.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QHBoxLayout(self)
        layout.setSpacing(8)
        layout.setContentsMargins(10, 0, 4, 0)
        for widget in (self.text, self.bar, self.cancel):
            layout.addWidget(widget)

        self.cancel.clicked.connect(task.cancel)
        task.progressed.connect(self._refresh)
        task.ended.connect(self.hide)
        task.ended.connect(self.deleteLater)

    def _refresh(self) -> None:
        progress, left = self._task.progress, self._task.seconds_left
        self.bar.setMaximum(progress.total)
        self.bar.setValue(progress.done)
        parts = [self._task.title]
        # The share and the time left are of this stage alone.
        if progress.task.split()[0] != self._task.title.split()[0]:
            parts.append(_lower_first_word(progress.task))
        if progress.total:
            parts.append(f"{100 * progress.done // progress.total}%")
        if left is not None:
            parts.append(f"{left / 60:.0f} min left" if left > 90 else f"{math.ceil(left)} s left")
        self.text.setText(" · ".join(parts))


def _lower_first_word(stage: str) -> str:
    """Names such as TCN, PyTorch and those of files keep their capitals."""
    first, space, rest = stage.partition(" ")
    return f"{first.lower() if first[1:].islower() else first}{space}{rest}"
