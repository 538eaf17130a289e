"""A study's folder: its report once it has ended, and until then the fits that it has finished."""

from collections.abc import Callable, Iterable
from pathlib import Path

REPORT_NAME, STEPS_FOLDER = "report.html", "steps"


def has_fits(folder: Path) -> bool:
    return any((folder / STEPS_FOLDER).glob("[!.]*.h5"))


def first_free(folders: Iterable[Path], is_own: Callable[[Path], bool] = lambda _: True) -> Path:
    """With no report, and no fits of another study. A stopped study so finds its own again."""
    unfinished = (folder for folder in folders if not (folder / REPORT_NAME).exists())
    return next(folder for folder in unfinished if is_own(folder) or not has_fits(folder))
