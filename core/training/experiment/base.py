"""The options, the result and the output folder of an experiment.

The window and the command line import this module, so it must stay quick to import.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...utils import ModelFile, Progress

REPORT_NAME = "report.html"
CHECKPOINT_FOLDER = "steps"
"""The subfolder that caches finished fits, from which an interrupted experiment resumes."""
MIN_DRIVERS = 3
WRITING_REPORT = Progress("Writing the report", 0, 1)


@dataclass(frozen=True, kw_only=True)
class ExperimentOptions(ABC):
    """The options that every experiment has. Each experiment adds its own in a subclass."""

    name: str = ""
    """The name of the trained model. If it is empty, the experiment chooses one."""
    full: bool = False
    """Whether to search the settings inside each split, and not make one quick fit."""
    seed: int = 0
    jobs: int = -1
    """How many fits run at once; -1 is one for each core."""

    @property
    @abstractmethod
    def experiment(self) -> str:
        """The key of the experiment in `registry.EXPERIMENTS`."""

    @property
    def worker_modules(self) -> tuple[str, ...]:
        """The optional modules that the fits import, which a cluster's workers must have too."""
        return ()

    @property
    def required_modules(self) -> tuple[str, ...]:
        """The optional modules that must be installed where the experiment is started."""
        return self.worker_modules


@dataclass(frozen=True)
class ExperimentResult:
    """The summary of a finished experiment, and where its report and its model are."""

    headline: str
    beats_baseline: bool
    report: Path
    model: ModelFile | None
    key: str
    """The model's key in the model store; empty if there is no model."""
    warnings: Sequence[str] = ()

    @property
    def summary(self) -> str:
        """The headline and the report's warnings, a line each."""
        return "\n".join([self.headline, *self.warnings])


def has_checkpoints(folder: Path) -> bool:
    """Return whether an experiment has cached any fit in this output folder."""
    return any((folder / CHECKPOINT_FOLDER).glob("[!.]*.h5"))


def find_output_folder(
    folders: Iterable[Path], is_own: Callable[[Path], bool] = lambda _: True
) -> Path:
    """Return the first of `folders` that holds no report and no other experiment's checkpoints.

    `is_own` tells whether a folder's checkpoints are this experiment's, so that it can resume.
    """
    unfinished = (folder for folder in folders if not (folder / REPORT_NAME).exists())
    return next(folder for folder in unfinished if is_own(folder) or not has_checkpoints(folder))
