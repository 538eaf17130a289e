"""Use one feature in the real window, and watch its event loop and its progress bars meanwhile."""

import faulthandler
import gc
import os
import sys
import time
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialog, QLineEdit

from lidwatch.cli.main import GC_THRESHOLD
from lidwatch.core import attachments, review
from lidwatch.gui.app.application import create_application
from lidwatch.gui.widgets.tasks import Task, TaskProgress

from .window_limits import STALL_MS, WINDOW_SIZE
from .window_probe import Probe, now

SETTLE_S = 0.15
CANCEL_AFTER_S = 1.0


class Watched(NamedTuple):
    seconds: float
    stall_ms: float
    """The longest that a timer of 2 ms was kept waiting."""
    busy_ms: float
    """The same, counting only processor time, which other programs sway less."""
    silent_s: float
    """The longest time without a step of a progress bar. Cancel is answered at each step."""


class Cancelled(Exception):
    """The feature was cancelled, and had stopped after `args[0]` seconds."""


class User(Probe):
    """The steps from which the features' uses of the window are made."""

    def __init__(self, preferences: Path, trace: bool) -> None:
        QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(preferences))
        gc.set_threshold(GC_THRESHOLD)  # As the command does.
        create_application()
        sys.excepthook = _exit_with
        super().__init__(WINDOW_SIZE)
        self.folder = Path()
        """Holds the inputs."""
        self._trace, self._cancel_at = trace, float("inf")
        self._running: set[Task] = set()
        self._bars: dict[Task, TaskProgress] = {}
        self._follow_tasks()
        self.run(SETTLE_S)

    def _follow_tasks(self) -> None:
        start, show = Task.start, TaskProgress.__init__

        def started(task: Task) -> None:
            self._running.add(task)
            task.ended.connect(lambda: (self._running.discard(task), self._bars.pop(task, None)))
            task.failed.connect(_exit_with)
            start(task)

        def shown(bar: TaskProgress, task: Task) -> None:
            show(bar, task)
            self._bars[task] = bar

        Task.start, TaskProgress.__init__ = started, shown

    def watch(self, use: Callable[["User"], object]) -> Watched:
        """Time a use of the window until no background work is left."""
        beats, steps, latest = [(now(), time.process_time())], [now()], {}

        def beat() -> None:
            beats.append((now(), time.process_time()))
            if self._trace:
                faulthandler.dump_traceback_later(STALL_MS / 1000)
            for task, bar in self._bars.items():
                if bar.cancel.isVisible() and latest.get(task) is not task.progress:
                    latest[task] = task.progress
                    steps.append(now())

        heart = QTimer(interval=2, timerType=Qt.TimerType.PreciseTimer)
        heart.timeout.connect(beat)
        heart.start()
        beat()
        use(self)
        self.wait_until_idle()
        steps.append(now())
        self.run(SETTLE_S)
        heart.stop()
        faulthandler.cancel_dump_traceback_later()
        gaps = [(b[0] - a[0], b[1] - a[1]) for a, b in pairwise(beats)]
        return Watched(
            steps[-1] - steps[0],
            1000 * max(wall for wall, _ in gaps),
            1000 * max(map(min, gaps)),
            max(b - a for a, b in pairwise(steps)),
        )

    def cancel(self, use: Callable[["User"], object]) -> float:
        """Click Cancel a second into a use. Return the seconds until it stopped, or infinity."""
        self._cancel_at = now() + CANCEL_AFTER_S
        try:
            use(self)
            self.wait_until_idle()
        except Cancelled as cancelled:
            return cancelled.args[0]
        return float("inf")

    def wait(self, until: Callable[[], object]) -> None:
        super().wait(lambda: until() or (self._bars and now() > self._cancel_at))
        if self._bars and now() > self._cancel_at:
            self._cancel_at, began, tasks = float("inf"), now(), set(self._bars)
            for bar in self._bars.values():
                bar.cancel.click()
            super().wait(lambda: not tasks & self._running)
            raise Cancelled(now() - began)

    def wait_until_idle(self) -> None:
        self.wait(lambda: not self._running)

    def show(self, name: str) -> None:
        """Open a recording or a study, until its first image or all its figures are there."""
        navigator = self.window.navigator
        self.window.open(self.folder / name)
        self.wait(lambda: navigator.has_review or navigator.on_study)
        if navigator.has_review:
            player = navigator.workspace.session.player
            self.wait(lambda: not (player.decoded.image.isNull() and self.state.has_video))
        else:
            page = navigator.study_session.page
            self.wait(lambda: page.listed and not any(drive.pending for drive in page.listed))

    @property
    def state(self) -> "review.ReviewState":
        return self.window.navigator.review.state

    def ask(self, command: str) -> QDialog:
        """Choose a command, and return the dialog that it opens."""
        assert self.window.commands[command].isEnabled(), f"{command} is disabled"
        self.press(command)
        return self.wait_for_dialog()

    def wait_for_dialog(self) -> QDialog:
        self.wait(QApplication.activeModalWidget)
        self.run(0.01)
        return QApplication.activeModalWidget()

    def choose_file(self, command: str, name: str) -> None:
        chooser = self.ask(command)
        chooser.findChild(QLineEdit, "fileNameEdit").setText(str(self.folder / name))
        self.run(0.01)
        chooser.accept()

    def export(self, command: str, *ticked: str, **options: bool) -> None:
        """Tick only these files in an export's dialog, set its other boxes, and export."""
        dialog = self.ask(command)
        dialog.folder_field.setText(str(self.folder / "out"))
        for name, box in getattr(dialog, "boxes", {}).items():
            box.setChecked(name in ticked)
        for name, checked in options.items():
            getattr(dialog, name).setChecked(checked)
        self.run(0.01)
        dialog.export_button.click()
        self.wait_until_idle()
        assert any((self.folder / "out").iterdir()), "nothing was exported"

    def import_file(self, command: str, name: str) -> None:
        self.choose_file(command, name)
        dialog = self.wait_for_dialog()
        self.wait(dialog.preview.toPlainText)
        self.wait_until_idle()
        assert dialog.import_button.isEnabled(), dialog.preview.toPlainText()
        self.run(0.01)
        dialog.import_button.click()

    def attach(self, name: str, **reading: float) -> None:
        before = len(self.state.attachments.items)
        if reading:  # As the dialog does that asks for them after a refusal.
            options = review.AttachOptions(read=attachments.ReadOptions(**reading))
            self.window.navigator.workspace.attachments.attach(self.folder / name, options)
        else:
            self.choose_file("attach", name)
        self.wait(lambda: len(self.state.attachments.items) > before)

    def show_results(self, command: str, tab: str) -> None:
        shown = []
        getattr(self.window.navigator.study_session.page, tab).shown.connect(
            lambda: shown.append(True)
        )
        self.press(command)
        self.wait(lambda: shown)

    def train(self, experiment: str, name: str) -> None:
        self.press("train")
        self.wait_until_idle()
        self.run(0.01)
        (dialog,) = [each for each in self.window.findChildren(QDialog) if hasattr(each, "runner")]
        for box, value in (dialog.form.experiment, experiment), (dialog.form.target, "KSS"):
            box.setCurrentIndex(box.findData(value))
        dialog.drives.remove(range(dialog.drives.rowCount()))
        dialog.add([self.folder / name])
        self.wait(lambda: dialog.drives.listed and dialog.start_button.isEnabled())
        dialog.start_button.click()
        self.wait(lambda: dialog.runner.outcome)
        dialog.hide()


def _exit_with(*error: object) -> None:
    """End the process at once: an exception would not get out of Qt's event loop."""
    print("The window failed:", *error[:2], file=sys.stderr, flush=True)
    os._exit(1)
