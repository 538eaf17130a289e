"""From a recording to stored signals and eye states, under the review's settings."""

import time
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from ..eyes.classification import classify
from ..eyes.classifiers.interface import EyeClassifier, ImageClassifier
from ..eyes.states import ModelStates
from ..eyes.store import load_states, save_states
from ..signals.extraction import measure_frames
from ..signals.face.measurement import list_measurement_models
from ..signals.face.seats import Seats
from ..signals.face.tracking import TrackerState, survey_seats
from ..signals.signals import Signals
from ..signals.store import SIGNALS_FILE, StoredSignals, load_signals
from ..utils.arrays_file import DamagedFileError
from ..utils.errors import MALFORMED, LidwatchError
from ..utils.jobs import Job, Progress
from ..video.recording import Recording
from .model_store import DEFAULT_CLASSIFIER, ModelStore
from .review import Review
from .settings import AnalysisSettings
from .storage.footage import FootageMonitor
from .storage.results import back_up_results, backing_up_states, refuse_newer_results
from .table_source import TableSource

TASK = "Analysing"
MAX_WORKERS = 4
"""The nets and the decoder run side by side, but the Python between them takes turns."""
FARTHEST_PX = 1 << 16
STORE_EVERY_S = 2.0
STORING_SHARE = 0.03
"""Storing takes longer as the signals grow, so it is spaced to take this share of the time."""


def analyse(recording: Recording, folder: Path, workers: int = 1) -> Job[None]:
    """Do whatever the stored results still lack, and store results along the way."""
    refuse_newer_results(folder)
    if source := TableSource.load(folder):
        yield from source.restore(recording, folder)
    settings, table = AnalysisSettings.load(folder), _resumable(recording, folder)
    if not (table and table.signals.is_complete and settings.matches_driver(table.signals)):
        yield from _measure_the_rest(recording, folder, settings, table, min(workers, MAX_WORKERS))
    elif not _has_states(folder, table.signals, settings):
        yield from rerun(folder, recording)


def rerun(folder: Path, recording: Recording | None = None) -> Job[None]:
    """Classify the stored signals again, keeping the states that this replaces."""
    yield Progress("Classifying", 0, 1)
    refuse_newer_results(folder)
    settings, signals = AnalysisSettings.load(folder), load_signals(folder, embedding=True)
    if signals is None:
        raise LidwatchError(f"{folder}: has not been analysed yet")
    if not settings.matches_driver(signals):
        raise LidwatchError(f"{folder}: another driver has been chosen; analyse it again")
    classifier = ModelStore().classifier(settings.classifier)
    if isinstance(classifier, ImageClassifier):
        if recording is None:
            with Review.open(folder, read_only=True) as review:
                recording = yield from review.load_recording()
        signals = yield from _rescored(signals, classifier, recording, folder)
    model = _classified(signals, classifier, settings)
    with backing_up_states(folder) if signals.is_complete else nullcontext():
        save_states(folder, model)
    yield Progress("Classifying", 1, 1, stored=True)


def rerun_or_rebuild(recording: Recording, folder: Path, workers: int = 1) -> Job[None]:
    """A re-run reads more of the signals than opening does, so it may be first to meet damage."""
    try:
        yield from rerun(folder, recording)
    except DamagedFileError:
        yield from analyse(recording, folder, workers)


def load_signals_and_states(folder: Path) -> tuple[Signals, ModelStates] | None:
    signals, model = load_signals(folder), load_states(folder)
    return (signals, model) if signals and model else None


def _has_states(folder: Path, signals: Signals, settings: AnalysisSettings) -> bool:
    """Whether the stored states are sound, and are those of these signals and settings."""
    with suppress(DamagedFileError):
        if (model := load_states(folder)) and len(model.state) == len(signals.times):
            return settings.produced(signals, model)
    return False


def _measure_the_rest(
    recording: Recording,
    folder: Path,
    settings: AnalysisSettings,
    table: StoredSignals | None,
    workers: int,
) -> Job[None]:
    """From where the table stops, or from the start if it is missing or of another driver."""
    classifier = ModelStore().classifier(settings.classifier)
    # A pass over the pictures needs the eyes' positions, so the default stands in until the end.
    reads_pictures = isinstance(classifier, ImageClassifier)
    live = replace(settings, classifier=DEFAULT_CLASSIFIER) if reads_pictures else settings
    live_classifier = ModelStore().classifier(DEFAULT_CLASSIFIER) if reads_pictures else classifier

    footage = FootageMonitor(recording)
    if table is None or not settings.matches_driver(table.signals):
        seats = yield from survey_seats(recording, settings.driver, workers)
        footage.check()
        origin = {
            "models": list_measurement_models(),
            "seats": Seats.to_json(seats),
            "driver": settings.to_json()["driver"],
        }
        former, table = table, StoredSignals.empty(recording.times, origin)
        # A model that does not fit these signals says so now, before anything is replaced.
        _classified(table.signals, live_classifier, live)
        if former and former.signals.is_complete:
            back_up_results(folder)

    def store() -> None:
        footage.check()
        # States first: after a crash between the two, finished signals never have stale states.
        save_states(folder, _classified(table.signals, live_classifier, live))
        table.save(folder)

    measuring = measure_frames(recording, table, settings.driver, workers)
    yield from _storing_as_it_goes(measuring, table, store)
    if isinstance(classifier, ImageClassifier):
        signals = yield from _rescored(table.signals, classifier, recording, folder)
        save_states(folder, _classified(signals, classifier, settings))
        yield Progress(TASK, 1, 1, stored=True)


def _resumable(recording: Recording, folder: Path) -> StoredSignals | None:
    """The stored signals, unless they are damaged or were begun by other models."""
    if (folder / SIGNALS_FILE).exists():
        with suppress(DamagedFileError):
            table = StoredSignals.load(folder)
            usable = table.signals.is_complete or _can_go_on(table)
            if usable and len(table.times) == len(recording.times):
                return table
    return None


def _can_go_on(table: StoredSignals) -> bool:
    with suppress(*MALFORMED):
        seats = Seats.from_json(table.provenance["seats"])
        track = (
            TrackerState.from_json(table.provenance["track"]) if table.analysed else TrackerState()
        )
        places = [track.last, *(track.others or ())]
        for known in filter(None, (seats, track.seats)):
            places += [known.driver, *known.others]
        squares = [place for place in places if place is not None]
        sound = all(each.side > 0 and all(abs(n) < FARTHEST_PX for n in each) for each in squares)
        return sound and table.provenance["models"] == list_measurement_models()
    return False


def _storing_as_it_goes(
    measuring: Generator[int, None, None], table: StoredSignals, store: Callable[[], None]
) -> Job[None]:
    total, kept, due = len(table.times), table.analysed, 0.0
    try:
        with closing(measuring):
            for done in measuring:
                now = time.monotonic()
                if stored := now >= due and table.analysed > kept:
                    store()
                    kept = table.analysed
                    due = now + max(STORE_EVERY_S, (time.monotonic() - now) / STORING_SHARE)
                yield Progress(TASK, done, total, stored)
    finally:
        store()
    yield Progress(TASK, total, total, stored=True)


def _rescored(
    signals: Signals, classifier: ImageClassifier, recording: Recording, folder: Path
) -> Job[Signals]:
    scores = yield from classifier.score_eyes(recording, folder, signals)
    FootageMonitor(recording).check()
    return replace(signals, closed_score=scores)


def _classified(
    signals: Signals, classifier: EyeClassifier, settings: AnalysisSettings
) -> ModelStates:
    model = classify(signals, classifier, settings.fully_open)
    return replace(model, origin={**model.provenance, "settings": settings.to_json()})
