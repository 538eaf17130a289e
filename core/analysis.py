"""From a recording to stored signals and eye states."""

import time
from contextlib import closing, suppress
from pathlib import Path

from .arrays_file import DamagedFileError
from .errors import LidwatchError
from .eyes.classify import classify
from .eyes.states import ModelStates
from .eyes.store import load_states, save_states
from .face.measure import measuring_models
from .face.seats import Seats
from .jobs import Job, Progress
from .signals.extract import measure_frames, survey_seats
from .signals.signals import Signals
from .signals.store import SIGNALS_FILE, SignalTable, load_signals
from .video.recording import Recording

TASK = "Analysing"
STORE_EVERY_S = 2.0
STORING_SHARE = 0.03
"""Storing takes longer as the signals grow, so it is spaced to take this share of the time."""


def analyse(recording: Recording, folder: Path) -> Job[None]:
    """Measure the frames that are not measured yet, and store results along the way."""
    total = len(recording.times)
    table = _resumable(recording, folder)
    if table is None:
        seats = yield from survey_seats(recording)
        origin = {"models": measuring_models(), "seats": Seats.to_json(seats)}
        table = SignalTable.empty(recording.times, origin)
    elif table.analysed == total:
        with suppress(DamagedFileError):
            if load_states(folder) is not None:
                return
    due = time.monotonic() + STORE_EVERY_S
    try:
        with closing(measure_frames(recording, table)) as frames:
            for _ in frames:
                now = time.monotonic()
                if stored := now >= due:
                    _store(table, folder)
                    due = now + max(STORE_EVERY_S, (time.monotonic() - now) / STORING_SHARE)
                yield Progress(TASK, table.analysed, total, stored)
    finally:
        _store(table, folder)
    yield Progress(TASK, total, total, stored=True)


def rerun(folder: Path) -> Job[None]:
    """Run the classifiers again on the stored signals."""
    yield Progress("Classifying", 0, 1)
    signals = load_signals(folder)
    if signals is None:
        raise LidwatchError(f"{folder}: has not been analysed yet")
    save_states(folder, classify(signals))
    yield Progress("Classifying", 1, 1, stored=True)


def load_results(folder: Path) -> tuple[Signals, ModelStates] | None:
    signals, model = load_signals(folder), load_states(folder)
    return (signals, model) if signals and model else None


def _resumable(recording: Recording, folder: Path) -> SignalTable | None:
    """The stored signals, unless they are damaged or were begun by other models."""
    if (folder / SIGNALS_FILE).exists():
        with suppress(DamagedFileError):
            table = SignalTable.load(folder)
            usable = table.signals.complete or table.origin["models"] == measuring_models()
            if usable and len(table.times) == len(recording.times):
                return table
    return None


def _store(table: SignalTable, folder: Path) -> None:
    # States first: after a crash between the two, finished signals never have stale states.
    save_states(folder, classify(table.signals))
    table.save(folder)
