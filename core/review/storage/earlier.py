"""The results that the last re-run replaced, kept to compare with and to go back to."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from ...errors import LidwatchError, explained
from ...eyes.states import ModelStates
from ...eyes.store import STATES_FILE, load_states
from ...signals.store import SIGNALS_FILE
from ...system.files import is_irregular, move, remove, replacing

# Signals first: after a crash between the two, the states' origin shows that they are stale.
EARLIER = {SIGNALS_FILE: "signals.earlier.h5", STATES_FILE: "states.earlier.h5"}


def load_earlier(folder: Path) -> ModelStates | None:
    """A damaged file only means that there is no way back."""
    with suppress(LidwatchError):
        return load_states(folder, EARLIER[STATES_FILE])
    return None


@contextmanager
def keeping_states(folder: Path) -> Iterator[None]:
    """The stored states become the earlier ones, if the block succeeds in changing them."""
    path = folder / STATES_FILE
    if is_irregular(path) or not path.exists():
        yield
        return
    with explained(path, "read"):
        former = path.read_bytes()
    yield
    with explained(path, "read"):
        if path.read_bytes() == former and (folder / EARLIER[STATES_FILE]).exists():
            return  # A re-run that changed nothing must not cost the way back.
    _forget(folder)
    with replacing(folder / EARLIER[STATES_FILE], make_folder=False) as draft:
        draft.write_bytes(former)


def set_aside(folder: Path) -> None:
    """Make room for measuring the recording again."""
    _forget(folder)
    _move(folder, EARLIER)


def bring_back(folder: Path) -> None:
    _move(folder, {earlier: current for current, earlier in EARLIER.items()})


def _forget(folder: Path) -> None:
    for name in reversed(EARLIER.values()):
        remove(folder / name)


def _move(folder: Path, names: dict[str, str]) -> None:
    for source, target in names.items():
        if os.path.lexists(folder / source):
            move(folder / source, folder / target)
