"""Run one training experiment at a time, and remember the last outcome."""

from dataclasses import replace
from functools import partial
from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ....core.review import ModelStore
from ....core.training import EXPERIMENTS, TrainingChoices, run_experiment
from ....core.training.experiment import ExperimentResult, find_output_folder, has_checkpoints
from ....core.utils import LidwatchError
from ....core.utils.executors import run_in_subprocess
from ...widgets import Task, Tasks, read_preference, write_preference

OUTCOME_KEY, STARTED_KEY = "training/outcome", "training/started"


class ExperimentRunner(QObject):
    """Runs an experiment in another process, in a folder from which it can resume."""

    started = Signal(Task)
    changed = Signal()
    succeeded = Signal()
    failed = Signal(LidwatchError)
    cancelled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # The window's tasks end with each review, but an experiment must outlast them.
        self._tasks = Tasks(self)
        self._tasks.started.connect(self.started)
        self._tasks.changed.connect(self.changed)
        self.folder = ModelStore().folder.absolute() / "studies"
        self.title, self.outcome = _load_outcome()
        """The title and result of the last experiment."""

    @property
    def trained_eyes(self) -> bool:
        """Whether the last experiment's model is an eye classifier."""
        return any(each.trains_eyes for each in EXPERIMENTS.values() if each.title == self.title)

    @property
    def running(self) -> bool:
        return bool(self._tasks.running)

    def can_resume(self, choices: TrainingChoices, paths: list[Path]) -> bool:
        """Return whether this same experiment was stopped with some fits saved."""
        return has_checkpoints(self.find_folder(choices, paths))

    def start(self, choices: TrainingChoices, paths: list[Path]) -> None:
        experiment = EXPERIMENTS[choices.study]
        # An earlier outcome must not pass for this experiment's, should it fail.
        self.title, self.outcome = experiment.title, None
        out = self.find_folder(choices, paths)
        write_preference(f"{STARTED_KEY}/{out.name}", choices.digest(paths))
        # In another process, so that its fits cannot slow the window or take it down with them.
        job = run_in_subprocess(
            "The experiment", partial(run_experiment, paths, choices.options, out)
        )
        task = self._tasks.start(f"{experiment.title} experiment", job)
        task.succeeded.connect(self._save_outcome)
        task.failed.connect(self.failed)
        task.cancelled.connect(self.cancelled)

    def close(self) -> None:
        self._tasks.abandon_all()

    def find_folder(self, choices: TrainingChoices, paths: list[Path]) -> Path:
        """Return the folder where this experiment was stopped, or a new one."""
        digest = choices.digest(paths)

        def is_own(folder: Path) -> bool:
            return read_preference(f"{STARTED_KEY}/{folder.name}", "") == digest

        started = filter(is_own, self.folder.glob(f"{choices.study}-*"))
        numbered = (self.folder / f"{choices.study}-{number}" for number in count(1))
        return find_output_folder(chain(started, numbered), is_own)

    def _save_outcome(self, outcome: ExperimentResult) -> None:
        self.outcome = replace(outcome, model=None)  # The model is in the store.
        fields = outcome.headline, outcome.beats_baseline, str(outcome.report), outcome.key
        write_preference(OUTCOME_KEY, (self.title, *fields, *outcome.warnings))
        self.succeeded.emit()


def _load_outcome() -> tuple[str, ExperimentResult | None]:
    match read_preference(OUTCOME_KEY, []):
        case [str(title), str(headline), bool(beats), str(page), str(key), *warnings]:
            if Path(page).exists():
                return title, ExperimentResult(headline, beats, Path(page), None, key, warnings)
    return "", None
