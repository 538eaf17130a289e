"""Runs one study at a time, and remembers how the last one ended and where its report is."""

from itertools import chain, count
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ....core.review.model_store import ModelStore
from ....core.training.apart import study_apart
from ....core.training.choices import EXPERIMENTS, TrainingChoices
from ....core.training.experiment.base import ExperimentResult, find_output_folder, has_checkpoints
from ....core.utils.errors import LidwatchError
from ...widgets.preferences import read_preference, write_preference
from ...widgets.tasks import Task, Tasks

OUTCOME, STARTED = "training/outcome", "training/started"


class ExperimentRunner(QObject):
    started = Signal(Task)
    changed = Signal()
    succeeded = Signal()
    failed = Signal(LidwatchError)
    cancelled = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        # Not the window's, which end with each review: a study goes on from one drive to the next.
        self._tasks = Tasks(self)
        self._tasks.started.connect(self.started)
        self._tasks.changed.connect(self.changed)
        self.folder = ModelStore().folder.absolute() / "studies"
        self.title, self.outcome = _load_outcome()
        """Of the last study."""

    @property
    def running(self) -> bool:
        return bool(self._tasks.running)

    def can_resume(self, choices: TrainingChoices, paths: list[Path]) -> bool:
        """Whether this very study was stopped, with some of its fits kept."""
        return has_checkpoints(self.find_folder(choices, paths))

    def start(self, choices: TrainingChoices, paths: list[Path]) -> None:
        study = EXPERIMENTS[choices.study]
        # An earlier outcome must not pass for this study's, should it fail.
        self.title, self.outcome = study.title, None
        out = self.find_folder(choices, paths)
        write_preference(f"{STARTED}/{out.name}", choices.digest(paths))
        job = study_apart(paths, choices.options, out)
        task = self._tasks.start(f"{study.title} study", job)
        task.succeeded.connect(self._save_outcome)
        task.failed.connect(self.failed)
        task.cancelled.connect(self.cancelled)

    def close(self) -> None:
        self._tasks.abandon_all()

    def find_folder(self, choices: TrainingChoices, paths: list[Path]) -> Path:
        """Where this study was stopped, or else a new folder."""
        digest = choices.digest(paths)

        def is_own(folder: Path) -> bool:
            return read_preference(f"{STARTED}/{folder.name}", "") == digest

        started = filter(is_own, self.folder.glob(f"{choices.study}-*"))
        numbered = (self.folder / f"{choices.study}-{number}" for number in count(1))
        return find_output_folder(chain(started, numbered), is_own)

    def _save_outcome(self, outcome: ExperimentResult) -> None:
        self.outcome = outcome
        kept = outcome.headline, outcome.beats_baseline, str(outcome.report), outcome.key
        write_preference(OUTCOME, (self.title, *kept))
        self.succeeded.emit()


def _load_outcome() -> tuple[str, ExperimentResult | None]:
    match read_preference(OUTCOME, []):
        case [str(title), str(headline), bool(beats), str(page), str(key)] if Path(page).exists():
            return title, ExperimentResult(headline, beats, Path(page), None, key)
    return "", None
