"""Poll a study's folder in the background, to keep its list of drives up to date."""

import time
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Qt, QTimer, Signal
from PySide6.QtGui import QGuiApplication

from ....core.study import (
    ATTRIBUTES_FILE,
    READING_TASK,
    AttributeTable,
    Drive,
    Study,
    stat_signature,
)
from ....core.study.batch import Backlog
from ....core.utils import Job, LidwatchError, Progress
from ...widgets import Task, Tasks

BATCH_MS = 200
"""Drives that are read within this time are announced together."""
SHOW_PROGRESS_AFTER_MS = 500
MIN_PAUSE_S = 2.0
MAX_DUTY_CYCLE = 0.1
"""The fraction of the time spent listing the folder, at most."""


class StudyWatcher(QObject):
    """Scans the folder repeatedly while active, since a network share reports no changes.

    A scan first lists the drives, then reads each one whose cached summary is out of date.
    """

    changed = Signal()
    first_listed = Signal()
    """Sent once. A single-shot connection to a signal from the scan's thread could deadlock."""
    failed = Signal(LidwatchError)
    reading = Signal(Task)
    """Reading the drives takes a while. If this task is cancelled, it waits for a `refresh`."""
    _listed = Signal(int, object, float)
    _attributes_read = Signal(int, object)
    _drive_read = Signal(int, int, Drive)

    def __init__(self, study: Study, backlog: Backlog, parent: QObject) -> None:
        super().__init__(parent)
        self.has_listed = False
        """Whether any listing has finished, so that an empty list means an empty folder."""
        self.attribute_table = AttributeTable()
        self._attributes_signature: object = None
        self._study, self._backlog = study, backlog
        self._drives: list[Drive] = []
        self._tasks = Tasks(self)
        self._task: Task | None = None
        self._active = False
        self._generation = 0
        """Raised by each refresh, so that late results of an earlier scan can be dropped."""
        self._pause_s = MIN_PAUSE_S
        self._scan_timer = QTimer(self, singleShot=True)
        self._scan_timer.timeout.connect(self._start_scan)
        self._batch_timer = QTimer(self, singleShot=True, interval=BATCH_MS)
        self._batch_timer.timeout.connect(self.changed)
        self._progress_timer = QTimer(self, singleShot=True, interval=SHOW_PROGRESS_AFTER_MS)
        self._progress_timer.timeout.connect(lambda: self.reading.emit(self._task))
        self._listed.connect(self._receive_listing)
        self._attributes_read.connect(self._receive_attributes)
        self._drive_read.connect(self._receive_drive)
        if isinstance(app := QGuiApplication.instance(), QGuiApplication):
            app.applicationStateChanged.connect(self._refresh_on_activation)

    @property
    def drives(self) -> list[Drive]:
        """The drives as last read, with the errors of any failed background analyses."""
        return [self._add_failure(drive) for drive in self._drives]

    def set_active(self, active: bool) -> None:
        """Start or stop polling."""
        self._active = active
        self.refresh()

    def refresh(self) -> None:
        """Abandon any scan in progress and, if active, start another at once."""
        self._generation += 1
        if self._task:
            self._pause_s = 0
            self._task.cancel()
        else:
            self._scan_timer.start(0)

    def invalidate(self, *drives: Drive) -> None:
        """Hide the metrics of drives that may have changed, until they have been read again."""
        paths = {drive.path for drive in drives}
        self._drives = [
            replace(drive, cached=None, pending=True) if drive.path in paths else drive
            for drive in self._drives
        ]
        self.refresh()
        self.changed.emit()

    def change_attributes(self, change: Callable[[AttributeTable], AttributeTable]) -> None:
        """Apply a change to the table as it is on disk, where a colleague may have edited it."""
        table = change(AttributeTable.load(self._study.home))
        table.save(self._study.home)
        self.attribute_table = table
        self.refresh()
        self.changed.emit()

    def close(self) -> None:
        self.set_active(False)
        self._tasks.abandon_all()

    def _refresh_on_activation(self, state: Qt.ApplicationState) -> None:
        # The user may have changed a review in the program that they are coming back from.
        if state == Qt.ApplicationState.ApplicationActive:
            self.refresh()

    def _start_scan(self) -> None:
        if self._active and not self._task:
            self._pause_s = MIN_PAUSE_S
            self._task = self._tasks.start(READING_TASK, self._scan(self._generation))
            self._task.ended.connect(self._schedule_scan)
            self._task.failed.connect(self._fail)
            self._task.cancelled.connect(partial(self._stay_stopped, self._generation))

    def _stay_stopped(self, generation: int) -> None:
        if generation == self._generation:  # Or else a refresh cancelled it, and not the user.
            self._scan_timer.stop()

    def _scan(self, generation: int) -> Job[None]:
        """Runs on the task's thread, and sends its results through queued signals."""
        started = time.monotonic()
        self._read_attributes(generation)
        drives = yield from self._study.list_drives(quick=not self.has_listed)
        self._listed.emit(generation, list(drives), time.monotonic() - started)
        for row, drive in enumerate(drives):
            # One that is being analysed would be out of date again as soon as it was read.
            if drive.pending and drive.recording not in self._backlog.running:
                yield Progress(READING_TASK, row, len(drives))
                self._drive_read.emit(generation, row, (yield from self._study.read_drive(drive)))

    def _read_attributes(self, generation: int) -> None:
        signature = stat_signature(self._study.home / ATTRIBUTES_FILE)
        if signature != self._attributes_signature:
            try:
                self._attributes_read.emit(
                    generation, (signature, AttributeTable.load(self._study.home))
                )
            except LidwatchError as error:
                self._attributes_signature = signature
                self.failed.emit(error)

    def _receive_attributes(self, generation: int, read: tuple[object, AttributeTable]) -> None:
        if generation == self._generation:
            same = read[1] == self.attribute_table
            self._attributes_signature, self.attribute_table = read
            if self.has_listed and not same:
                self.changed.emit()

    def _receive_listing(self, generation: int, drives: list[Drive], took_s: float) -> None:
        if generation == self._generation:
            self._pause_s = max(MIN_PAUSE_S, took_s / MAX_DUTY_CYCLE)
            same = self.has_listed and list(map(vars, drives)) == list(map(vars, self._drives))
            if not self.has_listed:
                self.first_listed.emit()
            self._drives, self.has_listed = drives, True
            if self._task and any(drive.pending for drive in drives):
                self._progress_timer.start()
            if not same:
                self.changed.emit()

    def _receive_drive(self, generation: int, row: int, drive: Drive) -> None:
        if generation == self._generation:
            self._drives[row] = drive
            if drive.cached and drive.cached.replaced:
                self._pause_s = 0  # The footage that replaced it needs a row of its own.
            if not self._batch_timer.isActive():
                self._batch_timer.start()

    def _fail(self, error: LidwatchError) -> None:
        self._drives, self.has_listed = [], True
        self.changed.emit()
        self.failed.emit(error)

    def _schedule_scan(self) -> None:
        self._task = None
        self._progress_timer.stop()
        self._scan_timer.start(round(1000 * self._pause_s))

    def _add_failure(self, drive: Drive) -> Drive:
        failure = self._backlog.failures.get(drive.recording)
        applies = drive.needs_analysis or drive.can_upgrade
        return replace(drive, failure=failure) if failure and applies else drive
