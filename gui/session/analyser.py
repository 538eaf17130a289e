"""Runs the analysis behind the window, and shows its results as they are stored."""

import os
from collections.abc import Callable
from contextlib import closing
from dataclasses import replace

from PySide6.QtCore import QObject, Signal

from ...core.eyes.states import ModelStates
from ...core.review.analysis import analyse, load_signals_and_states, rerun_or_rebuild
from ...core.review.blind import is_blind
from ...core.review.changes import summarise_changes
from ...core.review.settings import AnalysisSettings
from ...core.review.storage.results import load_backup
from ...core.signals.face.driver_choice import DriverChoice
from ...core.signals.signals import Signals
from ...core.utils.arrays_file import DamagedFileError
from ...core.utils.errors import LidwatchError
from ...core.utils.jobs import Job
from ..widgets.tasks import Task, Tasks
from ..widgets.text import format_frames
from .session import Session

WORKERS = max((os.cpu_count() or 1) - 1, 1)
"""One core is left for the window."""


class Analyser(QObject):
    changed = Signal()
    """It has started or stopped."""
    compared = Signal()
    """A re-run has finished, and it changed some events."""
    _loaded = Signal(Signals, ModelStates, object)

    def __init__(self, session: Session, tasks: Tasks) -> None:
        super().__init__(session)
        self._session = session
        self._review = session.review
        self._tasks = tasks
        self._task: Task | None = None
        self._next: Callable[[], None] | None = None
        """What to start once the running job has stopped."""
        self._applying_settings = False
        """The running job applies settings, so going back may cut it short."""
        self._loaded.connect(self._adopt)

    @property
    def running(self) -> bool:
        return self._task is not None

    @property
    def configurable(self) -> bool:
        """Blind labels have no model under them, and must not get one."""
        return not (self._review.read_only or is_blind(self._review))

    @property
    def can_analyse(self) -> bool:
        return self.configurable and not (self.running or self._review.up_to_date)

    @property
    def can_rerun(self) -> bool:
        return self.configurable and not self.running and self._review.signals.analysed > 0

    @property
    def can_go_back(self) -> bool:
        busy = self.running and not self._applying_settings
        return self.configurable and not busy and bool(self._review.previous_settings)

    def analyse(self) -> None:
        self._update_results("Analysing", "Analysis finished")

    def rerun(self) -> None:
        job = rerun_or_rebuild(self._session.recording, self._review.folder, WORKERS)
        self._start("Re-running the classifiers", job, "Classifiers re-run")

    def use_classifier(self, key: str) -> None:
        settings = replace(self._review.settings, classifier=key)
        self._configure(settings, f"Classifying with {key}", f"Classified with {key}")

    def choose_driver(self, driver: DriverChoice | None) -> None:
        settings = self._review.settings.with_driver(driver)
        self._configure(settings, "Measuring again, keeping every correction", "Measured again")

    def mark_fully_open(self) -> None:
        span = self._session.target_interval
        if self._try_change(lambda: self._review.mark_fully_open(*span)):
            self._session.clear_range()
            self._update_results("Calibrating", f"Took {format_frames(span)} as fully open")

    def clear_fully_open(self) -> None:
        settings = replace(self._review.settings, fully_open=())
        self._configure(settings, "Calibrating", "Calibrated automatically")

    def go_back(self) -> None:
        if self._task:
            # Only once it has stopped is it known which results are on disk.
            self._next = self.go_back
            self._task.cancel()
        elif self._try_change(self._review.revert_rerun):
            job = analyse(self._session.recording, self._review.folder, WORKERS)
            self._start("Going back", job, "Back at the earlier states and settings", compare=False)

    def _configure(self, settings: AnalysisSettings, title: str, done: str) -> None:
        if settings == self._review.settings and (self.running or self._review.up_to_date):
            self._session.message.emit("That is the setting already")
        elif self._try_change(lambda: self._review.configure(settings)):
            self._update_results(title, done)

    def _try_change(self, change: Callable[[], None]) -> bool:
        if not self._session.try_change(change, "The setting was not changed."):
            return False
        self._session.succeeded.emit()
        return True

    def _update_results(self, title: str, done: str) -> None:
        """Bring the results into line with the settings, which a running job no longer has."""
        if self._task:
            self._next = lambda: self._update_results(title, done)
            self._task.cancel()
        else:
            self._applying_settings = True
            self._start(title, analyse(self._session.recording, self._review.folder, WORKERS), done)

    def _start(self, title: str, job: Job[None], done: str, compare: bool = True) -> None:
        self._task = task = self._tasks.start(title, self._load_as_stored(job))
        task.ended.connect(self._ended)
        task.succeeded.connect(lambda _: self._report(done, compare))
        task.succeeded.connect(self._session.succeeded)
        task.cancelled.connect(lambda: self._session.message.emit("" if self._next else "Stopped"))
        task.failed.connect(self._fail)
        # Not on `ended`, which is also sent as the review closes.
        for outcome in (task.succeeded, task.cancelled, task.failed):
            outcome.connect(self._start_next)
        self.changed.emit()

    def _load_as_stored(self, job: Job[None]) -> Job[None]:
        """Reads results back on the job's thread: when it stores, and however it ends."""
        try:
            with closing(job):
                for progress in job:
                    if progress.stored:
                        self._load()
                    yield progress
        finally:
            self._load()

    def _load(self) -> None:
        try:
            results = load_signals_and_states(self._review.folder)
        except DamagedFileError:
            return  # It would hide why the job stopped before it had rebuilt them.
        if results:
            signals, model = results
            _ = signals.ear  # Worked out here, off the interface thread.
            self._loaded.emit(signals, model, load_backup(self._review.folder))

    def _adopt(self, signals: Signals, model: ModelStates, earlier: ModelStates | None) -> None:
        # Without a task this is late news from one that was abandoned as the review closed.
        if self.running:
            self._review.show_results(signals, model, earlier)
            self._session.player.reload_geometry()
            self._session.changed.emit()

    def _report(self, done: str, compare: bool) -> None:
        changes = self._review.rerun_changes() if compare else None
        kept = (
            "" if changes is None else f": {summarise_changes(changes)}; every correction is kept"
        )
        self._session.message.emit(done + kept)
        if changes:
            self.compared.emit()

    def _ended(self) -> None:
        self._task, self._applying_settings = None, False
        self.changed.emit()

    def _start_next(self) -> None:
        start, self._next = self._next, None
        if start:
            start()

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The analysis stopped. {error}")
