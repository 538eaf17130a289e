"""Reading the machine output that a review folder holds.

The results that the last re-run replaced, kept to compare with and to go back to.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...eyes.states import ModelStates
from ...eyes.store import STATES_FILE, load_states
from ...eyes.store import STATES_FORMAT as STATES_FORMAT
from ...signals.signals import Signals
from ...signals.store import SIGNALS_FILE, load_signals
from ...signals.store import SIGNALS_FORMAT as SIGNALS_FORMAT
from ...utils.errors import LidwatchError, NewerFormatError, wrap_os_error
from ...utils.files import atomic_write, is_irregular, move, remove
from ...video.times import FrameTimes


def refuse_newer_results(folder: Path) -> None:
    SIGNALS_FORMAT.refuse_newer(folder / SIGNALS_FILE)
    STATES_FORMAT.refuse_newer(folder / STATES_FILE)


def load_results(folder: Path, times: FrameTimes) -> tuple[Signals, ModelStates, tuple[str, ...]]:
    """Machine output can be made again, so its loss is told and never keeps the reviewer out."""
    signals = model = trouble = None
    try:
        signals = load_signals(folder)
    except NewerFormatError:
        raise
    except LidwatchError as error:
        trouble = str(error)
    try:
        model = load_states(folder)
    except NewerFormatError:
        raise
    except LidwatchError as error:
        trouble = trouble or str(error)
    if (signals and len(signals.times) != len(times)) or (model and len(model.state) != len(times)):
        signals, model, trouble = None, None, f"{folder}: the analysis is of other footage"
    elif signals and signals.analysed and not model:
        trouble = trouble or f"{folder / STATES_FILE}: the file is missing"
    advice = "Analysing again rebuilds it and keeps every correction."
    return (
        signals or Signals.unmeasured(times),
        model or ModelStates.unknown(len(times)),
        (f"{trouble}. {advice}",) if trouble else (),
    )


# Signals first: after a crash between the two, the states' origin shows that they are stale.
BACKUP_FILES = {SIGNALS_FILE: "signals.earlier.h5", STATES_FILE: "states.earlier.h5"}


def load_backup(folder: Path) -> ModelStates | None:
    """A damaged file only means that there is no way back."""
    with suppress(LidwatchError):
        return load_states(folder, BACKUP_FILES[STATES_FILE])
    return None


@contextmanager
def backing_up_states(folder: Path) -> Iterator[None]:
    """The stored states become the earlier ones, if the block succeeds in changing them."""
    path = folder / STATES_FILE
    if is_irregular(path) or not path.exists():
        yield
        return
    with wrap_os_error(path, "read"):
        former = path.read_bytes()
    yield
    with wrap_os_error(path, "read"):
        if path.read_bytes() == former and (folder / BACKUP_FILES[STATES_FILE]).exists():
            return  # A re-run that changed nothing must not cost the way back.
    _forget(folder)
    with atomic_write(folder / BACKUP_FILES[STATES_FILE], make_folder=False) as draft:
        draft.write_bytes(former)


def back_up_results(folder: Path) -> None:
    """Make room for measuring the recording again."""
    _forget(folder)
    _move(folder, BACKUP_FILES)


def restore_results(folder: Path) -> None:
    _move(folder, {earlier: current for current, earlier in BACKUP_FILES.items()})


def _forget(folder: Path) -> None:
    for name in reversed(BACKUP_FILES.values()):
        remove(folder / name)


def _move(folder: Path, names: dict[str, str]) -> None:
    for source, target in names.items():
        if os.path.lexists(folder / source):
            move(folder / source, folder / target)
