"""Keeps a study's rows in step with the disk, for as long as they are in sight."""

import time
from dataclasses import replace

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from ....core.study.batch.backlog import Backlog
from ....core.study.drive import Drive
from ....core.study.study import READING_TASK, Study
from ....core.utils.errors import LidwatchError
from ....core.utils.jobs import Job, Progress
from ...widgets.tasks import Task, Tasks

GATHER_MS = 200
LEAST_PAUSE_S = 2.0
LOOKING_SHARE = 0.1
"""A share tells nobody of changes, so it is looked over again for this share of the time."""


class StudyWatcher(QObject):
    changed = Signal()
    failed = Signal(LidwatchError)
    _listed = Signal(int, object, float)
    _read = Signal(int, int, Drive)

    def __init__(self, study: Study, backlog: Backlog, parent: QObject) -> None:
        super().__init__(parent)
        self.listed = False
        self._study, self._backlog = study, backlog
        self._drives: list[Drive] = []
        self._tasks = Tasks(self)
        self._task: Task | None = None
        self._watching = False
        self._look = 0
        """Counts the looks, so that late news from an earlier one is known as such."""
        self._pause_s = LEAST_PAUSE_S
        self._next = QTimer(self, singleShot=True)
        self._next.timeout.connect(self._start)
        self._gathering = QTimer(self, singleShot=True, interval=GATHER_MS)
        self._gathering.timeout.connect(self.changed)
        self._listed.connect(self._take_all)
        self._read.connect(self._take_one)
        if isinstance(app := QGuiApplication.instance(), QGuiApplication):
            app.applicationStateChanged.connect(self._wake)

    @property
    def drives(self) -> list[Drive]:
        return [self._with_failure(drive) for drive in self._drives]

    def watch(self, watching: bool) -> None:
        self._watching = watching
        self.refresh()

    def refresh(self) -> None:
        self._look += 1
        if self._task:
            self._pause_s = 0
            self._task.cancel()
        else:
            self._next.start(0)

    def outdate(self, *outdated: Drive) -> None:
        """Take down the figures of drives that may have changed, until they have been read."""
        paths = {drive.path for drive in outdated}
        self._drives = [
            replace(drive, kept=None, pending=True) if drive.path in paths else drive
            for drive in self._drives
        ]
        self.refresh()
        self.changed.emit()

    def close(self) -> None:
        self.watch(False)
        self._tasks.abandon_all()

    def _wake(self, state: Qt.ApplicationState) -> None:
        """Whoever comes back from another program may have changed a review in it."""
        if state == Qt.ApplicationState.ApplicationActive:
            self.refresh()

    def _start(self) -> None:
        if self._watching and not self._task:
            self._pause_s = LEAST_PAUSE_S
            self._task = self._tasks.start(READING_TASK, self._looking(self._look))
            self._task.ended.connect(self._ended)
            self._task.failed.connect(self._fail)

    def _looking(self, look: int) -> Job[None]:
        began = time.monotonic()
        drives = yield from self._study.list_drives()
        self._listed.emit(look, list(drives), time.monotonic() - began)
        for row, drive in enumerate(drives):
            # One that is being analysed would be out of date again as soon as it was read.
            if drive.pending and drive.recording != self._backlog.current:
                yield Progress(READING_TASK, row, len(drives))
                self._read.emit(look, row, (yield from self._study.read_drive(drive)))

    def _take_all(self, look: int, drives: list[Drive], took_s: float) -> None:
        if look == self._look:
            self._pause_s = max(LEAST_PAUSE_S, took_s / LOOKING_SHARE)
            same = self.listed and list(map(vars, drives)) == list(map(vars, self._drives))
            self._drives, self.listed = drives, True
            if not same:
                self.changed.emit()

    def _take_one(self, look: int, row: int, drive: Drive) -> None:
        if look == self._look:
            self._drives[row] = drive
            if drive.cached and drive.cached.replaced:
                self._pause_s = 0  # The footage that replaced it needs a row.
            if not self._gathering.isActive():
                self._gathering.start()

    def _fail(self, error: LidwatchError) -> None:
        self._drives, self.listed = [], True
        self.changed.emit()
        self.failed.emit(error)

    def _ended(self) -> None:
        self._task = None
        self._next.start(round(1000 * self._pause_s))

    def _with_failure(self, drive: Drive) -> Drive:
        failure = self._backlog.failures.get(drive.recording)
        return replace(drive, failure=failure) if failure and drive.needs_analysis else drive
