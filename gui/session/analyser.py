"""Run the analysis in the background, and show its results as soon as they are stored."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from ...core.events import get_model_confidence
from ...core.eyes import ModelStates
from ...core.review import (
    AnalysisSettings,
    RerunSummary,
    Upgrade,
    analyse,
    load_signals_and_states,
    measure_again,
    rerun_or_rebuild,
    summarise_rerun,
)
from ...core.review.queue import find_ear_dips
from ...core.review.storage import load_backup
from ...core.signals import Signals
from ...core.signals.face import DriverChoice
from ...core.utils import DamagedFileError, Job, LidwatchError, Result
from ...core.utils.executors import count_cores
from ..widgets import Commands, Steps, Task, Tasks, format_frames
from .session import Session

WORKERS = count_cores(spare=1)
"""One core is left for the window."""


class Analyser(QObject):
    """Starts, restarts and reverts the analysis as the review's settings change."""

    changed = Signal()
    """The analysis has started or stopped."""
    compared = Signal()
    """A re-run has finished, and it changed some events or figures."""
    remarked = Signal(str)
    """A sentence about a finished job that must stay on screen until it is dismissed."""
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
        """Whether the running job applies new settings, in which case going back may cancel it."""
        self._measuring_again = False
        self._loaded.connect(self._show_results)

    @property
    def running(self) -> bool:
        return self._task is not None

    @property
    def configurable(self) -> bool:
        """Whether the analysis may be run or changed. A blind review never gets a model."""
        return not (self._review.read_only or self._review.state.blind)

    @property
    def can_analyse(self) -> bool:
        """Whether there is work to start unasked. An earlier Lidwatch's results are kept."""
        state = self._review.state
        kept = state.upgrade and not state.results_error
        kept = kept and state.settings.matches_driver(state.signals)
        return self.configurable and not (self.running or state.up_to_date or kept)

    @property
    def can_measure_again(self) -> bool:
        return self.configurable and not self.running and self._review.state.upgrade is not None

    @property
    def can_rerun(self) -> bool:
        return self.configurable and not self.running and self._review.state.signals.analysed > 0

    @property
    def can_go_back(self) -> bool:
        busy = self.running and not self._applying_settings
        return self.configurable and not busy and bool(self._review.previous_settings)

    @property
    def classifier_key(self) -> str | None:
        """The key of the classifier that made the states on screen, if that is known."""
        settings = AnalysisSettings.from_provenance(self._review.state.model)
        return settings.classifier if settings else None

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("analyse", self.analyse, enabled=lambda: self.can_analyse)
        commands.bind("rerun", self.rerun, enabled=lambda: self.can_rerun)
        commands.bind("measure_again", self.measure_again, enabled=lambda: self.can_measure_again)
        commands.bind(
            "automatic_driver",
            partial(self.choose_driver, None),
            enabled=lambda: self.configurable and self._review.state.settings.driver is not None,
        )
        commands.bind("fully_open", self.mark_fully_open, enabled=lambda: self.configurable)
        commands.bind(
            "clear_fully_open",
            self.clear_fully_open,
            enabled=lambda: self.configurable and bool(self._review.state.settings.fully_open),
        )

    def analyse(self) -> None:
        """Start or resume the analysis."""
        self._update_results("Analysing", "Analysis finished")

    def rerun(self) -> None:
        """Classify the stored signals again."""
        job = rerun_or_rebuild(self._session.recording, self._review.folder, WORKERS)
        self._start("Re-running the classifiers", job, "Classifiers re-run")

    def measure_again(self) -> None:
        """Renew an earlier Lidwatch's results, which stay on screen until the new are whole."""
        if self._review.state.upgrade is Upgrade.RERUN:
            job = rerun_or_rebuild(self._session.recording, self._review.folder, WORKERS)
            self._start("Re-running the classifiers", job, "Found the events again")
            return
        self._measuring_again = True
        job = measure_again(self._session.recording, self._review.folder, WORKERS)
        stopped = "Stopped. The earlier results are unchanged, and measuring again will resume"
        self._run("Measuring again", job, self._adopt, stopped)

    def use_classifier(self, key: str) -> None:
        """Switch to the eye classifier with this key in the model store."""
        settings = replace(self._review.state.settings, classifier=key)
        self._configure(settings, f"Classifying with {key}", f"Classified with {key}")

    def choose_driver(self, driver: DriverChoice | None) -> None:
        """Measure again for another face or region. None chooses automatically."""
        settings = self._review.state.settings.with_driver(driver)
        self._configure(settings, "Measuring again, keeping every correction", "Measured again")

    def mark_fully_open(self) -> None:
        """Calibrate on the range, or else on the frame at the playhead."""
        interval = self._session.target_interval
        if self._try_change(lambda: self._review.mark_fully_open(*interval)):
            self._session.clear_range()
            self._update_results("Calibrating", f"Marked {format_frames(interval)} as fully open")

    def clear_fully_open(self) -> None:
        settings = replace(self._review.state.settings, fully_open=())
        self._configure(settings, "Calibrating", "Calibrated automatically")

    def go_back(self) -> None:
        """Restore the states and settings from before the last re-run."""
        if self._task:
            # Which results are on disk is known only once the job has stopped.
            self._next = self.go_back
            self._task.cancel()
        elif self._try_change(self._review.revert_rerun):
            job = analyse(self._session.recording, self._review.folder, WORKERS)
            self._start(
                "Going back", job, "Restored the previous states and settings", compare=False
            )

    def _configure(self, settings: AnalysisSettings, title: str, done: str) -> None:
        if settings == self._review.state.settings and (
            self.running or self._review.state.up_to_date
        ):
            self._session.message.emit("That setting is already in use")
        elif self._try_change(lambda: self._review.configure(settings)):
            self._update_results(title, done)

    def _try_change(self, change: Callable[[], None]) -> bool:
        if not self._session.try_change(change, "The setting was not changed."):
            return False
        self._session.succeeded.emit()
        return True

    def _update_results(self, title: str, done: str) -> None:
        """Analyse with the current settings, first stopping a job that has older ones."""
        if self._task:
            update = partial(self._update_results, title, done)
            self._next = self.measure_again if self._measuring_again else update
            self._task.cancel()
        else:
            self._applying_settings = True
            recording, player = self._session.recording, self._session.player
            job = analyse(recording, self._review.folder, WORKERS, lambda: player.target)
            self._start(title, job, done)

    def _adopt(self, settings: AnalysisSettings) -> None:
        """Swap in what was measured again, unless other settings have been chosen meanwhile."""
        remark = self._review.state.settings.describe_replaced_classifier(settings)
        adopt = partial(self._review.adopt_measurements, settings)
        if not self._next and self._session.try_change(adopt, "The new results are not in use."):
            # The results are current, so this only loads them off the interface thread.
            job = analyse(self._session.recording, self._review.folder, WORKERS)
            self._start("Loading the new results", job, "Measured again", remark=remark)

    def _start(
        self, title: str, job: Job[None], done: str, compare: bool = True, remark: str = ""
    ) -> None:
        """Run a job that stores results in the review, and show them as they come."""
        report = partial(self._report, done, compare, remark)
        self._run(title, self._load_as_stored(job), lambda _: report(), "Stopped")

    def _run(
        self, title: str, job: Job[Result], succeeded: Callable[[Result], None], stopped: str
    ) -> None:
        self._task = task = self._tasks.start(title, job)
        task.ended.connect(self._ended)
        task.succeeded.connect(self._session.succeeded)
        task.succeeded.connect(lambda result: succeeded(result))
        task.cancelled.connect(lambda: self._session.message.emit("" if self._next else stopped))
        task.failed.connect(self._fail)
        # Not on `ended`, which is also sent as the review closes.
        for outcome in (task.succeeded, task.cancelled, task.failed):
            outcome.connect(self._start_next)
        self.changed.emit()

    def _load_as_stored(self, job: Job[None]) -> Job[None]:
        """Run `job`, and load its results on its thread when it stores or ends."""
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
            return  # Raising would hide why the job stopped before it had rebuilt the file.
        if results:
            signals, model = results
            # Computed and cached here, off the interface thread.
            _ = signals.ear, signals.footage.notices, signals.footage.main_reason((0, 0))
            get_model_confidence(model)
            if signals.is_complete:
                find_ear_dips(signals)
            self._loaded.emit(signals, model, load_backup(self._review.folder))

    def _show_results(
        self, signals: Signals, model: ModelStates, backup: ModelStates | None
    ) -> None:
        # With no task, these are late results from one that was abandoned as the review closed.
        if self.running:
            self._review.show_results(signals, model, backup)
            self._session.player.reload_geometry()
            self._session.changed.emit()

    def _report(self, done: str, compare: bool, remark: str) -> None:
        announce = partial(self._announce, done, remark)
        if compare and self._review.previous_settings:
            self._tasks.start_steps("Comparing", self._compare(announce))
        else:
            announce(None)

    def _compare(self, announce: Callable[[RerunSummary | None], None]) -> Steps[None]:
        """Summarise the re-run in the background, once its results have been drawn."""
        while self._session.settle_timer.isActive():
            yield
        if before := self._review.state_before_rerun:
            summarise = partial(summarise_rerun, before, self._review.state)
            self._tasks.call("Comparing", summarise).succeeded.connect(announce)
        else:
            announce(None)

    def _announce(self, done: str, remark: str, summary: RerunSummary | None) -> None:
        if summary:
            done += f", keeping every correction. {summary.headline}"
        self._session.message.emit(done)
        if remark:
            self.remarked.emit(remark)
        if summary and summary.changed:
            self.compared.emit()

    def _ended(self) -> None:
        self._task = None
        self._applying_settings = self._measuring_again = False
        self.changed.emit()

    def _start_next(self) -> None:
        start, self._next = self._next, None
        if start:
            start()

    def _fail(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"The analysis stopped. {error}")
