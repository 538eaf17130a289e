"""Runs one study at a time, and remembers how the last one ended and where its report is."""

from dataclasses import replace
from hashlib import sha256
from itertools import count
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from ...core.errors import LidwatchError
from ...core.model_store.store import ModelStore
from ...core.training.study.outcome import REPORT_NAME, Outcome
from ..preferences import recall, remember
from ..tasks import Task, Tasks
from .choices import STUDIES, Choices
from .process import study_apart

OUTCOME, STARTED = "training/outcome", "training/started"


class Runner(QObject):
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
        self.title, self.outcome = _recalled()
        """Of the last study."""

    @property
    def running(self) -> bool:
        return bool(self._tasks.running)

    def can_resume(self, choices: Choices, paths: list[Path]) -> bool:
        """Whether this very study was stopped, with some of its fits kept."""
        return _has_fits(self._out(choices, paths))

    def start(self, choices: Choices, paths: list[Path]) -> None:
        study = STUDIES[choices.study]
        # An earlier outcome must not pass for this study's, should it fail.
        self.title, self.outcome = study.title, None
        out = self._out(choices, paths)
        remember(f"{STARTED}/{out.name}", _digest(choices, paths))
        job = study_apart(study.package, paths, choices.options, out)
        task = self._tasks.start(f"{study.title} study", job)
        task.succeeded.connect(self._keep)
        task.failed.connect(self.failed)
        task.cancelled.connect(self.cancelled)

    def close(self) -> None:
        self._tasks.abandon_all()

    def _out(self, choices: Choices, paths: list[Path]) -> Path:
        """Where this study was stopped, or else a folder with no report and no other's fits."""
        digest = _digest(choices, paths)
        for folder in self.folder.glob(f"{choices.study}-*"):
            own = recall(f"{STARTED}/{folder.name}", "") == digest
            if own and not (folder / REPORT_NAME).exists():
                return folder
        folders = (self.folder / f"{choices.study}-{number}" for number in count(1))
        return next(f for f in folders if not ((f / REPORT_NAME).exists() or _has_fits(f)))

    def _keep(self, outcome: Outcome) -> None:
        self.outcome = outcome
        kept = outcome.headline, outcome.beats_baseline, str(outcome.report), outcome.key
        remember(OUTCOME, (self.title, *kept))
        self.succeeded.emit()


def _has_fits(folder: Path) -> bool:
    return any(folder.glob("*/[!.]*.h5"))


def _digest(choices: Choices, paths: list[Path]) -> str:
    options = replace(choices, name="", jobs=1).options
    return sha256(ascii((options, sorted(paths))).encode()).hexdigest()


def _recalled() -> tuple[str, Outcome | None]:
    match recall(OUTCOME, []):
        case [str(title), str(headline), bool(beats), str(page), str(key)] if Path(page).exists():
            return title, Outcome(headline, beats, Path(page), None, key)
    return "", None
