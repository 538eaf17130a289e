"""Collect new results in a subfolder while a drive is measured again, and then swap them in.

The review shows its old results until the new ones are whole. Their eye states are written last,
and so mark them as ready. At no moment do old and new files lie side by side in the review.
"""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from ...eyes import STATES_FILE
from ...signals import SIGNALS_FILE, SIGNALS_FORMAT
from ...utils import (
    DamagedFileError,
    LidwatchError,
    move,
    remove,
    remove_stale_drafts,
    wrap_os_error,
)
from .results import BACKUP_FILES, back_up_results

STAGING_FOLDER = "measuring-again"


def prepare_staging(folder: Path) -> Path:
    """Return the subfolder, with any signals measured so far, and not marked as ready."""
    staging = folder / STAGING_FOLDER
    if _leads_elsewhere(staging):
        raise LidwatchError(f"{staging}: is a link out of the review; delete it")
    with wrap_os_error(staging, "create this folder"):
        staging.mkdir(exist_ok=True)
    remove_stale_drafts(staging, older_than_s=0)  # Whoever wrote them held the review's lock.
    remove(staging / STATES_FILE)
    return staging


def swap_in_staged(folder: Path) -> None:
    """Back up the review's results, and put the staged ones in their place."""
    staging = folder / STAGING_FOLDER
    if not _is_ready(staging):
        raise LidwatchError(f"{folder}: has not been measured again to its end; resume that first")
    if (staging / SIGNALS_FILE).exists():
        if (folder / SIGNALS_FILE).exists():
            back_up_results(folder)
        elif (folder / STATES_FILE).exists():
            move(folder / STATES_FILE, folder / BACKUP_FILES[STATES_FILE])
        move(staging / SIGNALS_FILE, folder / SIGNALS_FILE)
    move(staging / STATES_FILE, folder / STATES_FILE)
    discard_staged(folder)


def finish_interrupted_swap(folder: Path) -> None:
    """Complete a swap that was killed between two of its steps, if there is one."""
    whole = all((folder / name).exists() for name in BACKUP_FILES)
    if not whole and _is_ready(folder / STAGING_FOLDER):
        swap_in_staged(folder)


def set_aside_new_signals(folder: Path) -> None:
    """Stage the signals before going back to another net's, so that they are not lost."""
    with suppress(DamagedFileError):
        if _read_models(folder / BACKUP_FILES[SIGNALS_FILE]) != _read_models(folder / SIGNALS_FILE):
            move(folder / SIGNALS_FILE, prepare_staging(folder) / SIGNALS_FILE)


def discard_staged(folder: Path) -> None:
    """Delete the subfolder. Leftovers do no harm, so errors are ignored."""
    shutil.rmtree(folder / STAGING_FOLDER, ignore_errors=True)


def _is_ready(staging: Path) -> bool:
    return (staging / STATES_FILE).exists() and not _leads_elsewhere(staging)


def _leads_elsewhere(staging: Path) -> bool:
    return Path(os.path.realpath(staging)) != staging.parent.resolve() / staging.name


def _read_models(path: Path) -> object:
    with SIGNALS_FORMAT.open(path) as stored:
        return stored.metadata.get("models")
