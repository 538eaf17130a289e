"""Analyse a recording: measure its signals, classify its eye states, and store both as it goes."""

import time
from collections.abc import Callable, Generator
from contextlib import closing, nullcontext, suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..eyes import ModelStates, classify, load_states, save_states
from ..eyes.classifiers import EyeClassifier, ImageClassifier, RetrainedClassifier
from ..signals import (
    SIGNALS_FILE,
    Interval,
    Playhead,
    Signals,
    StoredSignals,
    load_signals,
    measure_frames,
)
from ..signals.face import (
    Seating,
    Square,
    TrackerState,
    find_rotation,
    list_measurement_models,
    matches_position,
    survey_seats,
)
from ..utils import MALFORMED, DamagedFileError, Job, LidwatchError, Progress
from ..video import Recording
from .log_replay import LogReplay
from .model_store import DEFAULT_CLASSIFIER, ModelStore
from .review import Review
from .settings import AnalysisSettings
from .storage.footage import FootageMonitor
from .storage.log import ReviewLog
from .storage.results import back_up_results, backing_up_states, refuse_newer_results
from .storage.staging import discard_staged, finish_interrupted_swap, prepare_staging
from .table_source import TableSource
from .upgrade import is_from_earlier_net

TASK = "Analysing"
MAX_COORDINATE_PX = 1 << 16
STORE_EVERY_S = 2.0
STORING_SHARE = 0.03
"""Storing takes longer as the signals grow, so it is spaced to take this share of the time."""


def analyse(
    recording: Recording, folder: Path, workers: int = 1, playhead: Playhead | None = None
) -> Job[None]:
    """Bring a review folder's results up to date with its settings.

    Finished work is reused, and an unfinished analysis resumes. `workers` counts cores, and the
    stretch round the `playhead` is measured first.
    An earlier eye net's signals are kept, finished or not: `measure_again` replaces those.
    """
    refuse_newer_results(folder)
    finish_interrupted_swap(folder)
    if source := TableSource.load(folder):
        yield from source.restore(recording, folder)
    settings, stored = AnalysisSettings.load(folder), _load_usable(recording, folder)
    recording = recording.rotated(settings.rotation or 0)
    resume = bool(stored and settings.matches_driver(stored.signals))
    if stored and resume and stored.signals.is_complete and settings.driver is None:
        resume = not (yield from _trim_shows_another_driver(recording, folder, stored, workers))
    if not (stored and resume and _is_final(stored.signals)):
        discard_staged(folder)
        back_up = bool(stored and not resume and _is_final(stored.signals))
        stored = stored if resume else None
        yield from _measure(recording, folder, settings, stored, back_up, workers, playhead)
    elif not _has_current_states(folder, stored.signals, settings):
        del stored  # The re-run loads what it needs.
        yield from rerun(folder, recording)


def measure_again(recording: Recording, folder: Path, workers: int = 1) -> Job[AnalysisSettings]:
    """Measure a recording with the installed nets, leaving the review's results as they are.

    It resumes if it was stopped. Give the settings that it returns to `Review.adopt_measurements`.
    They name the default classifier in place of one that was retrained on another eye net.
    """
    refuse_newer_results(folder)
    finish_interrupted_swap(folder)
    settings = AnalysisSettings.load(folder)
    classifier = ModelStore().classifier(settings.classifier)
    if isinstance(classifier, RetrainedClassifier) and not classifier.fits_installed_net:
        settings = replace(settings, classifier=DEFAULT_CLASSIFIER)
        classifier = ModelStore().classifier(DEFAULT_CLASSIFIER)

    if settings.rotation is None and (rotation := (yield from find_rotation(recording, workers))):
        settings = settings.with_rotation(rotation)
    recording = recording.rotated(settings.rotation or 0)
    footage, staging = FootageMonitor(recording), prepare_staging(folder)
    staged = _load_usable(recording, staging)
    if (
        staged
        and settings.matches_driver(staged.signals)
        and not is_from_earlier_net(staged.signals)
    ):
        stored = staged
    else:
        stored = yield from _start_signals(recording, folder, settings, workers)

    def save() -> None:
        footage.check()
        stored.save(staging)

    if not stored.signals.is_complete:
        measuring = measure_frames(recording, stored, settings.driver, workers)
        yield from _run_with_checkpoints(measuring, stored, save)
    signals = _read_signals_for(classifier, stored)
    if isinstance(classifier, ImageClassifier):
        signals = yield from _score_images(signals, classifier, recording, staging)
    save_states(staging, _classify(signals, classifier, settings))
    return settings


def rerun(folder: Path, recording: Recording | None = None) -> Job[None]:
    """Classify the stored signals again, and back up the eye states that this replaces.

    Only a classifier of images needs the recording, which is opened if it is not given.
    """
    yield Progress("Classifying", 0, 1)
    refuse_newer_results(folder)
    settings, signals = AnalysisSettings.load(folder), load_signals(folder, embedding=True)
    if signals is None:
        raise LidwatchError(f"{folder}: has not been analysed yet; analyse it first")
    if not settings.matches_driver(signals):
        raise LidwatchError(f"{folder}: another driver has been chosen; analyse it again")
    classifier = ModelStore().classifier(settings.classifier)
    if isinstance(classifier, ImageClassifier):
        if recording is None:
            with Review.open(folder, read_only=True) as review:
                recording = yield from review.state.load_recording()
        upright = recording.rotated(settings.rotation or 0)
        signals = yield from _score_images(signals, classifier, upright, folder)
    model = _classify(signals, classifier, settings)
    with backing_up_states(folder) if signals.is_complete else nullcontext():
        save_states(folder, model)
    yield Progress("Classifying", 1, 1, stored=True)


def rerun_or_rebuild(recording: Recording, folder: Path, workers: int = 1) -> Job[None]:
    """Re-run or, if the signals prove to be damaged, analyse again.

    A re-run reads more of the signals than opening does, so it may be the first to find damage.
    """
    try:
        yield from rerun(folder, recording)
    except DamagedFileError:
        yield from analyse(recording, folder, workers)


def load_signals_and_states(folder: Path) -> tuple[Signals, ModelStates] | None:
    """Load what an analysis has stored so far. Return None if either file is missing."""
    signals, model = load_signals(folder), load_states(folder)
    return (signals, model) if signals and model else None


def _is_final(signals: Signals) -> bool:
    """Return whether no frame can be added: all are measured, or another net began them."""
    return signals.is_complete or is_from_earlier_net(signals)


def _has_current_states(folder: Path, signals: Signals, settings: AnalysisSettings) -> bool:
    """Return whether the stored eye states are intact, and match these signals and settings."""
    with suppress(DamagedFileError):
        if (model := load_states(folder)) and len(model.state) == len(signals.times):
            return settings == AnalysisSettings.from_provenance(model)
    return False


def _measure(
    recording: Recording,
    folder: Path,
    settings: AnalysisSettings,
    stored: StoredSignals | None,
    back_up: bool,
    workers: int,
    playhead: Playhead | None,
) -> Job[None]:
    """Measure from where `stored` ends, or else from the start. `back_up` keeps the old results."""
    classifier = ModelStore().classifier(settings.classifier)
    interim_settings, interim_classifier = settings, classifier
    if isinstance(classifier, ImageClassifier):
        # It needs the eyes' positions in every frame, so the default stands in until the end.
        interim_settings = replace(settings, classifier=DEFAULT_CLASSIFIER)
        interim_classifier = ModelStore().classifier(DEFAULT_CLASSIFIER)

    footage = FootageMonitor(recording)
    if stored is None:
        stored = yield from _start_signals(recording, folder, settings, workers)
        footage.check()
        # A classifier that cannot use these signals fails now, before anything is replaced.
        first_second = stored.signals.section(0, stored.times.frame_at(1))
        _classify(first_second, interim_classifier, interim_settings)
        if back_up:
            back_up_results(folder)

    def save() -> None:
        footage.check()
        signals = _read_signals_for(interim_classifier, stored)
        # States first: after a crash between the two, finished signals never have stale states.
        save_states(folder, _classify(signals, interim_classifier, interim_settings))
        stored.save(folder)

    measuring = measure_frames(recording, stored, settings.driver, workers, playhead)
    yield from _run_with_checkpoints(measuring, stored, save)
    if isinstance(classifier, ImageClassifier):
        signals = yield from _score_images(stored.signals, classifier, recording, folder)
        save_states(folder, _classify(signals, classifier, settings))
        yield Progress(TASK, 1, 1, stored=True)


def _start_signals(
    recording: Recording, folder: Path, settings: AnalysisSettings, workers: int
) -> Job[StoredSignals]:
    """Find who sits where in the trimmed drive, and return signals with no frame measured."""
    trim_range = _read_trim_range(folder, recording)
    seating = yield from survey_seats(recording, settings.driver, workers, trim_range)
    provenance = {
        **seating.to_json(),
        "models": list_measurement_models(),
        "driver": settings.to_json()["driver"],
        "surveyed": list(trim_range),
    }
    if recording.rotation:
        provenance["rotation"] = recording.rotation
    return StoredSignals.empty(recording.times, provenance, spill_to=folder)


def _trim_shows_another_driver(
    recording: Recording, folder: Path, stored: StoredSignals, workers: int
) -> Job[bool]:
    """Return whether the drive, as it has been trimmed since, has its driver in another seat."""
    first, last = trim_range = _read_trim_range(folder, recording)
    if stored.provenance.get("surveyed") in (None, [first, last]):
        return False
    seats = (yield from survey_seats(recording, None, workers, trim_range)).seats
    followed = stored.columns["face"][first : last + 1]
    followed = [Square(*face) for face in followed[:: len(followed) // 200 + 1].tolist()]
    return bool(seats and not any(matches_position(face, seats.driver, 0.5) for face in followed))


def _read_trim_range(folder: Path, recording: Recording) -> Interval:
    log, frames = ReviewLog(folder), len(recording.times)
    return LogReplay(log, frames).trim_range if log.recording_info() else (0, frames - 1)


def _load_usable(recording: Recording, folder: Path) -> StoredSignals | None:
    """Load the stored signals, if they are intact and either final or fit to resume."""
    if (folder / SIGNALS_FILE).exists():
        with suppress(DamagedFileError):
            stored = StoredSignals.load(folder, spill=True)
            usable = _is_final(stored.signals) or _can_resume(stored)
            if usable and len(stored.times) == len(recording.times):
                return stored
    return None


def _can_resume(stored: StoredSignals) -> bool:
    """Return whether unfinished signals have a valid tracker state, and these same models."""
    provenance = stored.provenance
    with suppress(*MALFORMED):
        tracker = TrackerState.from_json(provenance["track"]) if stored.analysed else TrackerState()
        faces = [tracker.last, *(tracker.others or ())]
        for seats in filter(None, (Seating.from_json(provenance).seats, tracker.seats)):
            faces += [seats.driver, *seats.others]
        valid = all(
            face.side > 0 and all(abs(number) < MAX_COORDINATE_PX for number in face)
            for face in faces
            if face is not None
        )
        return valid and "seats" in provenance and provenance["models"] == list_measurement_models()
    return False


def _run_with_checkpoints(
    measuring: Generator[int, None, None], stored: StoredSignals, save: Callable[[], None]
) -> Job[None]:
    """Run the measurement, saving every few seconds and at its end, however it ends.

    What is measured out of turn is saved at once, since the analyst is waiting for it.
    """
    total, saved_frames, next_save = len(stored.times), stored.analysed, 0.0
    ahead = stored.ahead
    try:
        with closing(measuring):
            for done in measuring:
                now = time.monotonic()
                awaited = stored.ahead is not ahead and not np.isin(stored.ahead, ahead).all()
                ahead = stored.ahead
                if saving := awaited or (now >= next_save and stored.analysed > saved_frames):
                    save()
                    saved_frames = stored.analysed
                    next_save = now + max(STORE_EVERY_S, (time.monotonic() - now) / STORING_SHARE)
                yield Progress(TASK, done, total, saving)
    finally:
        save()
    yield Progress(TASK, total, total, stored=True)


def _score_images(
    signals: Signals, classifier: ImageClassifier, recording: Recording, folder: Path
) -> Job[Signals]:
    """Return the signals with this classifier's scores in place of the eye net's."""
    scores = yield from classifier.score_eyes(recording, folder, signals)
    FootageMonitor(recording).check()
    return signals.with_columns(closed_score=scores)


def _read_signals_for(classifier: EyeClassifier, stored: StoredSignals) -> Signals:
    """Return the signals, with the embedding if the classifier needs it."""
    if isinstance(classifier, RetrainedClassifier):
        return stored.signals.with_columns(embedding=stored.column("embedding")[:])
    return stored.signals


def _classify(
    signals: Signals, classifier: EyeClassifier, settings: AnalysisSettings
) -> ModelStates:
    model = classify(signals, classifier, settings.fully_open)
    return replace(model, provenance={**model.provenance, "settings": settings.to_json()})
