"""From a recording to stored signals and eye states, under the review's settings."""

import time
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

from ..errors import MALFORMED, LidwatchError
from ..eyes.classifiers.interface import EyeClassifier
from ..eyes.classifiers.pictures import ReadsPictures
from ..eyes.classify import classify
from ..eyes.states import ModelStates
from ..eyes.store import load_states, save_states
from ..face.measure import measuring_models
from ..face.seats import Seats
from ..face.track import Track
from ..jobs import Job, Progress
from ..model_store.store import DEFAULT_KEY, ModelStore
from ..review.review import Review
from ..review.settings import Settings
from ..review.storage.earlier import keeping_states, set_aside
from ..review.storage.footage import FootageWatch
from ..review.storage.results import refuse_newer_results
from ..signal_tables.source import TableSource
from ..signals.extract import measure_frames
from ..signals.signals import Signals
from ..signals.store import SIGNALS_FILE, SignalTable, load_signals
from ..signals.survey import survey_seats
from ..system.arrays_file import DamagedFileError
from ..video.recording import Recording

TASK = "Analysing"
MOST_WORKERS = 4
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
    settings, table = Settings.load(folder), _resumable(recording, folder)
    if not (table and table.signals.complete and settings.tracked(table.signals)):
        yield from _measure_the_rest(recording, folder, settings, table, min(workers, MOST_WORKERS))
    elif not _has_states(folder, table.signals, settings):
        yield from rerun(folder, recording)


def rerun(folder: Path, recording: Recording | None = None) -> Job[None]:
    """Classify the stored signals again, keeping the states that this replaces."""
    yield Progress("Classifying", 0, 1)
    refuse_newer_results(folder)
    settings, signals = Settings.load(folder), load_signals(folder, embedding=True)
    if signals is None:
        raise LidwatchError(f"{folder}: has not been analysed yet")
    if not settings.tracked(signals):
        raise LidwatchError(f"{folder}: another driver has been chosen; analyse it again")
    classifier = ModelStore().classifier(settings.classifier)
    if isinstance(classifier, ReadsPictures):
        if recording is None:
            with Review.open(folder, read_only=True) as review:
                recording = yield from review.reading_recording()
        signals = yield from _rescored(signals, classifier, recording, folder)
    model = _classified(signals, classifier, settings)
    with keeping_states(folder) if signals.complete else nullcontext():
        save_states(folder, model)
    yield Progress("Classifying", 1, 1, stored=True)


def rerun_or_rebuild(recording: Recording, folder: Path, workers: int = 1) -> Job[None]:
    """A re-run reads more of the signals than opening does, so it may be first to meet damage."""
    try:
        yield from rerun(folder, recording)
    except DamagedFileError:
        yield from analyse(recording, folder, workers)


def load_results(folder: Path) -> tuple[Signals, ModelStates] | None:
    signals, model = load_signals(folder), load_states(folder)
    return (signals, model) if signals and model else None


def _has_states(folder: Path, signals: Signals, settings: Settings) -> bool:
    """Whether the stored states are sound, and are those of these signals and settings."""
    with suppress(DamagedFileError):
        if (model := load_states(folder)) and len(model.state) == len(signals.times):
            return settings.fulfilled_by(signals, model)
    return False


def _measure_the_rest(
    recording: Recording, folder: Path, settings: Settings, table: SignalTable | None, workers: int
) -> Job[None]:
    """From where the table stops, or from the start if it is missing or of another driver."""
    classifier = ModelStore().classifier(settings.classifier)
    # A pass over the pictures needs the eyes' positions, so the default stands in until the end.
    reads_pictures = isinstance(classifier, ReadsPictures)
    live = replace(settings, classifier=DEFAULT_KEY) if reads_pictures else settings
    live_classifier = ModelStore().classifier(DEFAULT_KEY) if reads_pictures else classifier

    footage = FootageWatch(recording)
    if table is None or not settings.tracked(table.signals):
        seats = yield from survey_seats(recording, settings.driver, workers)
        footage.check()
        origin = {
            "models": measuring_models(),
            "seats": Seats.to_json(seats),
            "driver": settings.to_json()["driver"],
        }
        former, table = table, SignalTable.empty(recording.times, origin)
        # A model that does not fit these signals says so now, before anything is replaced.
        _classified(table.signals, live_classifier, live)
        if former and former.signals.complete:
            set_aside(folder)

    def store() -> None:
        footage.check()
        # States first: after a crash between the two, finished signals never have stale states.
        save_states(folder, _classified(table.signals, live_classifier, live))
        table.save(folder)

    measuring = measure_frames(recording, table, settings.driver, workers)
    yield from _storing_as_it_goes(measuring, table, store)
    if isinstance(classifier, ReadsPictures):
        signals = yield from _rescored(table.signals, classifier, recording, folder)
        save_states(folder, _classified(signals, classifier, settings))
        yield Progress(TASK, 1, 1, stored=True)


def _resumable(recording: Recording, folder: Path) -> SignalTable | None:
    """The stored signals, unless they are damaged or were begun by other models."""
    if (folder / SIGNALS_FILE).exists():
        with suppress(DamagedFileError):
            table = SignalTable.load(folder)
            usable = table.signals.complete or _can_go_on(table)
            if usable and len(table.times) == len(recording.times):
                return table
    return None


def _can_go_on(table: SignalTable) -> bool:
    with suppress(*MALFORMED):
        seats = Seats.from_json(table.origin["seats"])
        track = Track.from_json(table.origin["track"]) if table.analysed else Track()
        places = [track.last, *(track.others or ())]
        for known in filter(None, (seats, track.seats)):
            places += [known.driver, *known.others]
        squares = [place for place in places if place is not None]
        sound = all(each.side > 0 and all(abs(n) < FARTHEST_PX for n in each) for each in squares)
        return sound and table.origin["models"] == measuring_models()
    return False


def _storing_as_it_goes(
    measuring: Generator[int, None, None], table: SignalTable, store: Callable[[], None]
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
    signals: Signals, classifier: ReadsPictures, recording: Recording, folder: Path
) -> Job[Signals]:
    scores = yield from classifier.score_eyes(recording, folder, signals)
    FootageWatch(recording).check()
    return replace(signals, closed_score=scores)


def _classified(signals: Signals, classifier: EyeClassifier, settings: Settings) -> ModelStates:
    model = classify(signals, classifier, settings.fully_open)
    return replace(model, origin={**model.origin, "settings": settings.to_json()})
