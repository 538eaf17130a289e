"""Load a review's signals and eye states, and back up those that a re-run replaces."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple, TypeVar

from ...eyes import STATES_FILE, STATES_FORMAT, ModelStates, load_states
from ...signals import SIGNALS_FILE, SIGNALS_FORMAT, Signals, load_signals
from ...utils import (
    DamagedFileError,
    LidwatchError,
    atomic_write,
    is_irregular,
    move,
    remove,
    wrap_os_error,
)
from ...video import FrameTimes

T = TypeVar("T")

# Signals first: after a crash between the two, the states' provenance shows that they are stale.
BACKUP_FILES = {SIGNALS_FILE: "signals.earlier.h5", STATES_FILE: "states.earlier.h5"}


class AnalysisResults(NamedTuple):
    """The output of the analysis for a whole recording, untrimmed and uncorrected."""

    signals: Signals
    model: ModelStates
    earlier: ModelStates | None = None
    """The eye states from before the last re-run."""
    error: str = ""
    """Why the stored results could not be loaded, as a notice."""


def refuse_newer_results(folder: Path) -> None:
    """Raise `NewerFormatError` if a newer Lidwatch wrote the signals or the eye states."""
    SIGNALS_FORMAT.refuse_newer(folder / SIGNALS_FILE)
    STATES_FORMAT.refuse_newer(folder / STATES_FILE)


def load_results(folder: Path, times: FrameTimes) -> AnalysisResults:
    """Load the stored results, with unmeasured signals and unknown states for any that are missing.

    Results can be computed again, so damage is reported in `error` and does not stop the review.
    A file that cannot be opened may be whole, so that does stop it.
    """
    signals, signals_error = _try_loading(load_signals, folder)
    model, model_error = _try_loading(load_states, folder)
    error = signals_error or model_error
    if (signals and len(signals.times) != len(times)) or (model and len(model.state) != len(times)):
        signals, model, error = None, None, f"{folder}: the analysis is of other footage"
    elif signals and signals.analysed and not model:
        error = error or f"{folder / STATES_FILE}: the file is missing"
    return AnalysisResults(
        signals or Signals.unmeasured(times),
        model or ModelStates.unknown(len(times)),
        load_backup(folder),
        error and f"{error}. Analysing again rebuilds it and keeps every correction.",
    )


def load_backup(folder: Path) -> ModelStates | None:
    """Load the eye states from before the last re-run. Missing or damaged ones give None."""
    with suppress(LidwatchError):
        return load_states(folder, BACKUP_FILES[STATES_FILE])
    return None


@contextmanager
def backing_up_states(folder: Path) -> Iterator[None]:
    """Back up the stored eye states, if the block succeeds in changing them."""
    path, backup = folder / STATES_FILE, folder / BACKUP_FILES[STATES_FILE]
    if is_irregular(path) or not path.exists():
        yield
        return
    with wrap_os_error(path, "read"):
        old = path.read_bytes()
    yield
    with wrap_os_error(path, "read"):
        if path.read_bytes() == old and backup.exists():
            return  # A re-run that changed nothing must not overwrite the backup.
    _delete_backups(folder)
    with atomic_write(backup, make_folder=False) as draft:
        draft.write_bytes(old)


def back_up_results(folder: Path) -> None:
    """Move the signals and eye states to their backup files, before measuring again."""
    _delete_backups(folder)
    _rename(folder, BACKUP_FILES)


def restore_results(folder: Path) -> None:
    """Replace the results with their backups."""
    if (folder / BACKUP_FILES[SIGNALS_FILE]).exists():
        remove(folder / STATES_FILE)  # A crash must not leave them beside other signals.
    _rename(folder, {backup: current for current, backup in BACKUP_FILES.items()})


def _try_loading(load: Callable[[Path], T | None], folder: Path) -> tuple[T | None, str]:
    """Return the result and no error, or no result and the damage."""
    try:
        return load(folder), ""
    except DamagedFileError as error:
        return None, str(error)


def _delete_backups(folder: Path) -> None:
    for name in reversed(BACKUP_FILES.values()):
        remove(folder / name)


def _rename(folder: Path, names: dict[str, str]) -> None:
    for source, target in names.items():
        if os.path.lexists(folder / source):
            move(folder / source, folder / target)
