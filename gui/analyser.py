"""Runs the analysis behind the window, and shows its results as they are stored."""

from contextlib import closing

from PySide6.QtCore import QObject, Signal

from ..core.analysis import analyse, load_results, rerun
from ..core.errors import LidwatchError
from ..core.eyes.states import ModelStates
from ..core.jobs import Job
from ..core.signals.signals import Signals
from .session import Session
from .tasks import Task, Tasks


class Analyser(QObject):
    changed = Signal()
    """It has started or stopped."""
    _loaded = Signal(Signals, ModelStates)

    def __init__(self, session: Session, tasks: Tasks) -> None:
        super().__init__(session)
        self._session = session
        self._review = session.review
        self._tasks = tasks
        self._task: Task | None = None
        self._loaded.connect(self._adopt)

    @property
    def running(self) -> bool:
        return self._task is not None

    @property
    def can_analyse(self) -> bool:
        # States that were lost or damaged have no origin.
        finished = self._review.signals.complete and self._review.model.origin
        return not (self.running or self._review.read_only or finished)

    @property
    def can_rerun(self) -> bool:
        return not (self.running or self._review.read_only) and self._review.signals.analysed > 0

    def analyse(self) -> None:
        job = analyse(self._session.recording, self._review.folder)
        self._start("Analysing", job, "Analysis finished")

    def rerun(self) -> None:
        done = "Classifiers re-run; every correction is kept"
        self._start("Re-running the classifiers", rerun(self._review.folder), done)

    def _start(self, title: str, job: Job[None], done: str) -> None:
        self._task = self._tasks.start(title, self._loading(job))
        self._task.ended.connect(self._ended)
        self._task.succeeded.connect(lambda _: self._session.told.emit(done))
        self._task.succeeded.connect(self._session.succeeded)
        self._task.cancelled.connect(lambda: self._session.told.emit("Stopped"))
        self._task.failed.connect(self._fail)
        self.changed.emit()

    def _loading(self, job: Job[None]) -> Job[None]:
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
        if results := load_results(self._review.folder):
            signals, model = results
            _ = signals.ear  # Worked out here, off the interface thread.
            self._loaded.emit(signals, model)

    def _adopt(self, signals: Signals, model: ModelStates) -> None:
        # Without a task this is late news from one that was abandoned as the review closed.
        if self.running:
            self._review.adopt(signals, model)
            self._session.player.reload_geometry()
            self._session.changed.emit()

    def _ended(self) -> None:
        self._task = None
        self.changed.emit()

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The analysis stopped. {error}")
