"""An open study. It stays open, and goes on analysing, while its drives are reviewed."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from ....core.review.blind import is_blind
from ....core.review.review import Review
from ....core.study.batch.backlog import Backlog
from ....core.study.drive import Drive
from ....core.study.drive_list import get_metric
from ....core.study.queue import StudyQueue
from ....core.study.study import Study, set_driver_ids
from ....core.utils.jobs import Job, Result
from ....core.utils.text import format_count
from ...dialogs.recording import ask_for_ids
from ...session.analyser import WORKERS
from ...widgets.messages import ask_to_confirm
from ...widgets.preferences import read_reviewer_name
from ...widgets.tasks import Task, Tasks
from ..recent import remember_study
from .page import StudyPage
from .queue import StudyQueueController
from .tables import NOTHING_WAITING
from .watcher import StudyWatcher

if TYPE_CHECKING:
    from ...app.window import MainWindow
    from .exporter import StudyExporter

FAILURES_SHOWN = 3


class StudySession(QObject):
    def __init__(self, study: Study, window: "MainWindow") -> None:
        super().__init__(window)
        self.study, self._window = study, window
        self.tasks = Tasks(self)
        self.backlog = Backlog(study.out, WORKERS)
        self.watcher = StudyWatcher(study, self.backlog, self)
        self.page = StudyPage(study, self.watcher, self.backlog, self.toggle_blind)
        self.queue: StudyQueueController | None = None
        self._analysing: Task | None = None
        self._current: Path | None = None
        self.page.drive_chosen.connect(self.open_drive)
        self.page.row_chosen.connect(lambda row: self._begin(self.page.waiting.model.rounds, row))
        self.watcher.failed.connect(lambda error: self.page.failure.set_message(str(error)))

    @cached_property
    def exporter(self) -> "StudyExporter":
        from .exporter import StudyExporter  # Kept out of the study's start.

        return StudyExporter(self, self._window)

    @property
    def blind(self) -> bool:
        return self.page.view.blind

    def toggle_blind(self) -> None:
        if self.blind:
            question = "Show the figures of every drive, and the first reviewer's progress?"
            show = self.page.set_blind
            ask_to_confirm(
                self._window, "Stop labelling blind?", question, "Show them", lambda: show(False)
            )
        else:
            self.page.set_blind(True)

    def open_drive(self, drive: Drive) -> None:
        if not self.blind:
            self._window.open(drive.path, self.study.out)
        elif drive.review and get_metric(drive, "usable") is not None:
            self._window.opener.open_blind(drive.review)
        else:
            self._window.tell("Only a drive that has been analysed can be labelled blind")

    def review_all(self) -> None:
        if len(rounds := StudyQueue(self.page.listed)):
            self._begin(rounds, 0)
        else:
            self._window.tell(NOTHING_WAITING)

    def analyse(self, drives: Sequence[Drive]) -> None:
        due = [drive for drive in drives if drive.needs_analysis]
        self.backlog.add(due)
        self._window.tell(
            f"Queued {format_count(len(due), 'recording')}" if due else "Nothing to analyse"
        )
        self._go_on()
        self.page.reload()

    def unqueue_selected(self) -> None:
        self.backlog.remove(drive.recording for drive in self.page.selected)
        self.page.reload()

    def ask_for_driver_id(self) -> None:
        drives = self.page.selected

        def set_id(typed: str) -> None:
            setting = set_driver_ids(self.study, drives, typed, read_reviewer_name())
            task = self.tasks.start("Setting the driver id", self._freeing(drives, setting))
            task.ended.connect(lambda: self._set_free(drives))
            task.succeeded.connect(lambda failures: self.say_failures("No driver id", failures))

        ids = {get_metric(drive, "driver_id") or "" for drive in drives}
        title = f"Driver id of {drives[0].name if len(drives) == 1 else f'{len(drives):,} drives'}"
        ask_for_ids(self._window, title, ids.pop() if len(ids) == 1 else "", set_id)

    def say_failures(self, outcome: str, failures: Sequence[str]) -> None:
        lines = [
            f"{outcome} for {format_count(len(failures), 'drive')}:",
            *failures[:FAILURES_SHOWN],
        ]
        if more := failures[FAILURES_SHOWN:]:
            lines.append(f"and {len(more):,} more")
        self.page.failure.set_message("\n".join(lines) if failures else "")

    def opening(self, path: Path, job: Job[Result]) -> Job[Result]:
        """The window takes a drive over from the analysis behind it, and goes on from there."""
        drive = self._drive_at(path)
        return self._freeing([drive] if drive else [], job)

    def entered(self, review: Review) -> None:
        if is_blind(review):
            self.page.set_blind(True)
        if self.queue and not self.queue.arriving:
            self._end_queue()
        drive = self._drive_at(review.signals_folder) or self._drive_at(review.recording_path)
        self.backlog.reserve(*([drive.recording] if drive else []))
        if drive:
            self.page.drives.select({drive.path}, drive.path)
            self.watcher.outdate(drive)
        self._go_on()

    def come_back(self) -> None:
        """No drive is open, or being opened."""
        self._end_queue()
        self.backlog.reserve()
        self._go_on()
        self.page.focus_list()

    def close(self) -> None:
        self._end_queue()
        self.backlog.remove()
        self.tasks.abandon_all()
        self.watcher.close()
        # The list knows neither of --out nor of blindness, and would open it without.
        if (drives := self.watcher.drives) and not (self.study.out or self.blind):
            remember_study(self.study.folder, len(drives))
        self.page.deleteLater()
        self.deleteLater()

    def _begin(self, rounds: StudyQueue, row: int) -> None:
        self._end_queue()
        self.queue = StudyQueueController(rounds, self, self._window)
        self.queue.go_on(row)

    def _end_queue(self) -> None:
        if queue := self.queue:
            self.queue = None
            queue.close()

    def _freeing(self, drives: Sequence[Drive], job: Job[Result]) -> Job[Result]:
        for drive in drives:
            yield from self.backlog.reserve_and_wait(drive.recording)
        return (yield from job)

    def _set_free(self, drives: Sequence[Drive]) -> None:
        self.watcher.outdate(*drives)
        if self._window.on_study and not self._window.tasks.running:
            self.come_back()

    def _drive_at(self, path: Path) -> Drive | None:
        paths = Path(os.path.abspath(path)), Path(os.path.realpath(path))  # noqa: PTH100
        drives = self.watcher.drives
        by_review = (drive for drive in drives if drive.review in paths)
        return next(by_review, None) or next((d for d in drives if d.recording in paths), None)

    def _go_on(self) -> None:
        if self._analysing or not self.backlog.has_work:
            return
        self._analysing = task = self.tasks.start("Analysing the study", self.backlog.run())
        task.progressed.connect(self._show_progress)
        task.ended.connect(self._ended)
        task.succeeded.connect(self._finish)
        task.cancelled.connect(self._stop)

    def _show_progress(self) -> None:
        self.page.drives.table.viewport().update()
        if self._current != self.backlog.current:
            self._current = self.backlog.current
            self.watcher.refresh()
            self.page.reload()

    def _ended(self) -> None:
        self._analysing = None
        self.watcher.refresh()

    def _finish(self) -> None:
        self._go_on()
        self.page.reload()
        if not len(self.backlog):
            done, failed = self.backlog.finished, len(self.backlog.failures)
            self.backlog.finished = 0
            ending = f"; {failed:,} failed" if failed else ""
            self._window.tell(f"Analysed {format_count(done, 'recording')} of the study{ending}")

    def _stop(self) -> None:
        self.backlog.remove()
        self.page.reload()
        self._window.tell("Stopped. What was analysed is kept")
