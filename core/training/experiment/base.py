"""What a study ends in. Light enough for the window to import.

A study's folder: its report once it has ended, and until then the fits that it has finished.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from ...utils.model_file import ModelFile


@dataclass(frozen=True)
class ExperimentResult:
    headline: str
    beats_baseline: bool
    report: Path
    model: ModelFile | None
    key: str
    """The model's, in the store. Empty if there is none."""


REPORT_NAME, CHECKPOINT_FOLDER = "report.html", "steps"


def has_checkpoints(folder: Path) -> bool:
    return any((folder / CHECKPOINT_FOLDER).glob("[!.]*.h5"))


def find_output_folder(
    folders: Iterable[Path], is_own: Callable[[Path], bool] = lambda _: True
) -> Path:
    """With no report, and no fits of another study. A stopped study so finds its own again."""
    unfinished = (folder for folder in folders if not (folder / REPORT_NAME).exists())
    return next(folder for folder in unfinished if is_own(folder) or not has_checkpoints(folder))
