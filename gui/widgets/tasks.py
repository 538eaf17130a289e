"""Run the core's jobs on threads and the window's own in steps, and show their progress."""

import math
import threading
import time
from collections.abc import Callable, Generator
from contextlib import closing
from typing import Any

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QPushButton, QSizePolicy, QWidget

from ...core.utils import Job, LidwatchError, Progress, Result, explain_low_memory
from .text import make_label

REPORT_EVERY_S = 0.1
ESTIMATE_AFTER_S = 1.0
NEXT_TURN_MS = 1
"""A delay that lets waiting events through. With none, Qt may put off a timer that is due."""

Steps = Generator[None, None, Result]
"""Work for the interface thread, which yields at least every 20 ms to let events be handled."""


def make_job(title: str, work: Callable[[], Result]) -> Job[Result]:
    """Wrap a plain call as a job with one step."""
    yield Progress(title, 0, 0)
    return work()


class Task(QObject):
    """One job running on its own thread, with its signals delivered on the interface thread.

    After `ended`, exactly one of `succeeded`, `failed` and `cancelled` is emitted. A job must
    import nothing that uses Qt: PySide creates its types on first use, which is not thread-safe.
    """

    progressed = Signal()
    ended = Signal()
    succeeded = Signal(object)
    failed = Signal(LidwatchError)
    cancelled = Signal()
    _returned = Signal()

    def __init__(
        self, title: str, job: Generator[Any, None, Any], discard: Callable[[Any], object] | None
    ) -> None:
        super().__init__()
        self.title = title
        self.progress = Progress(title, 0, 0)
        self.seconds_left: float | None = None
        self.lost_if_stopped = False
        """Set this if the job cannot resume, so that the user is asked before it is stopped."""
        self._job = job
        self._discard = discard
        self._results: list[Any] = []
        self._error: Exception | None = None
        self._abandoned = False
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._work, name=title)
        self._returned.connect(self._report_outcome, Qt.ConnectionType.QueuedConnection)

    def start(self) -> None:
        self._begin()

    def cancel(self) -> None:
        """Ask the job to stop at its next progress report."""
        self._stop.set()

    def abandon(self) -> None:
        """Cancel the job, wait for its thread, and emit no more signals."""
        self._abandoned = True
        self.cancel()
        self._join()
        if self._results and self._discard:
            self._discard(self._results.pop())

    def _begin(self) -> None:
        self._thread.start()

    def _join(self) -> None:
        self._thread.join()

    def _work(self) -> None:
        try:
            with closing(self._job):
                self._run_job()
        except Exception as error:
            self._keep_outcome(error)
        self._returned.emit()

    def _keep_outcome(self, end: Exception) -> None:
        if isinstance(end, StopIteration):
            self._results.append(end.value)
        else:
            self._error = explain_low_memory(end, self.title)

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
        self._join()
        self.ended.emit()
        if isinstance(self._error, LidwatchError):
            self.failed.emit(self._error)
        elif self._error:
            raise self._error
        elif self._results:
            self.succeeded.emit(self._results.pop())
        else:
            self.cancelled.emit()


class SteppedTask(Task):
    """Work that needs Qt, such as building a page: one step in each turn of the event loop."""

    def __init__(self, title: str, steps: Steps[Any]) -> None:
        super().__init__(title, steps, None)
        self._timer = QTimer(self, singleShot=True, interval=NEXT_TURN_MS)
        self._timer.timeout.connect(self._step)

    def _begin(self) -> None:
        self._timer.start()

    def _join(self) -> None:
        self._timer.stop()
        self._job.close()

    def _step(self) -> None:
        try:
            if not self._stop.is_set():
                next(self._job)
                self._timer.start()
                return
        except Exception as error:
            self._keep_outcome(error)
        self._report_outcome()


class Tasks(QObject):
    """A group of background tasks that are listed and stopped together."""

    started = Signal(Task)
    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.running: list[Task] = []

    def start(
        self, title: str, job: Job[Any], discard: Callable[[Any], object] | None = None
    ) -> Task:
        """Start a job. `discard` is called with its result if the task has been abandoned."""
        return self._add(Task(title, job, discard))

    def start_steps(self, title: str, steps: Steps[Any]) -> Task:
        """Start work that must be done on the interface thread."""
        return self._add(SteppedTask(title, steps))

    def call(self, title: str, work: Callable[[], object]) -> Task:
        """Start a plain call as a task."""
        return self.start(title, make_job(title, work))

    @property
    def unresumable(self) -> Task | None:
        """The first running task whose work would be lost if it were stopped."""
        return next((task for task in self.running if task.lost_if_stopped), None)

    def abandon_all(self) -> None:
        """Stop every task and wait for the threads."""
        for task in self.running:
            task.cancel()
        for task in list(self.running):
            task.abandon()
            task.ended.emit()

    def _add(self, task: Task) -> Task:
        task.setParent(self)
        task.ended.connect(lambda: self._forget(task))
        self.running.append(task)
        self.started.emit(task)
        self.changed.emit()
        task.start()
        return task

    def _forget(self, task: Task) -> None:
        self.running.remove(task)
        task.deleteLater()
        self.changed.emit()


def set_progress(bar: QProgressBar, done: int, total: int) -> None:
    """Update a bar with the next paint. `setValue` alone would paint the whole window at once."""
    bar.setUpdatesEnabled(False)
    bar.setRange(0, total)
    bar.setValue(done)
    bar.setUpdatesEnabled(True)


class TaskProgress(QWidget):
    """A task's title, progress bar, time left and Cancel button. It is deleted with the task."""

    def __init__(self, task: Task) -> None:
        super().__init__()
        self._task = task
        self.setSizePolicy(QSizePolicy.Policy.Maximum, QSizePolicy.Policy.Preferred)
        self.text = make_label(task.title)
        self.text.setMinimumWidth(1)  # Or else its text would widen the window.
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
        set_progress(self.bar, progress.done, progress.total)
        parts = [self._task.title]
        # Name the stage, since the percentage and the time left refer to it alone.
        if progress.task.split()[0] != self._task.title.split()[0]:
            parts.append(_lower_first_word(progress.task))
        if progress.total:
            parts.append(f"{100 * progress.done // progress.total}%")
        if left is not None:
            parts.append(f"{left / 60:.0f} min left" if left > 90 else f"{math.ceil(left)} s left")
        self.text.setText(" · ".join(parts))


def _lower_first_word(stage: str) -> str:
    """Lower the first letter, unless the word is a name such as TCN or PyTorch."""
    first, space, rest = stage.partition(" ")
    return f"{first.lower() if first[1:].islower() else first}{space}{rest}"
