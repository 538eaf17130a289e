"""Turn signals into the model's output: eye states with their confidence, and detected events."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..signals import Interval, LidMeasure, Signals
from ..utils import LidwatchError
from .calibration import calibrate
from .classifiers.interface import EyeClassifier, ImageClassifier
from .classifiers.thresholds import FusionClassifier
from .gestures import find_nods, find_one_eyed, find_yawns
from .glance_filter import suppress_false_closures
from .kinds import EventKind
from .normalisation import NormalisedSignals
from .states import Detection, EyeState, ModelStates

DEFAULT_CLASSIFIER = FusionClassifier()
MAX_GLANCE_CONFIDENCE = 0.6
"""The most confidence that a frame in a possible glance can have."""
COVERED_WHEN_CLOSED = 0.8
"""Closed means this much covered. Only a true distance between the lids measures that."""
EDGE_IN_TABLES = 0.17
"""A higher `edge_from` for other tools, which fit the lids in every frame and so jitter more."""


def classify(
    signals: Signals,
    classifier: EyeClassifier = DEFAULT_CLASSIFIER,
    fully_open: Sequence[Interval] = (),
) -> ModelStates:
    """Calibrate to the driver, classify every frame, and detect the events that are not blinks.

    `fully_open` lists the intervals in which the analyst says that the eyes are fully open.
    """
    unscored = signals.table_measure and np.isnan(signals.closed_score).all()
    if unscored and isinstance(classifier, ImageClassifier):
        raise LidwatchError(
            f"{signals.provenance['table']}: this classifier reads images of the eyes, so it"
            " needs a video and landmarks; choose another"
        )
    if signals.table_measure and isinstance(classifier, FusionClassifier):
        classifier = replace(classifier, edge_from=EDGE_IN_TABLES)
        if signals.table_measure == LidMeasure.EYELID:
            classifier = replace(classifier, closed_from=COVERED_WHEN_CLOSED)
    normalised = NormalisedSignals(signals, calibrate(signals, fully_open))
    probabilities = np.nan_to_num(classifier.probabilities(normalised))
    # The states are ordered, so the median of the three is the best guess.
    guess = (probabilities.cumsum(axis=1)[:, :2] < 0.5).sum(axis=1)
    guessed = np.where(normalised.any_eye_visible, guess, EyeState.UNKNOWN).astype(np.int8)
    state, possible_glance = suppress_false_closures(guessed, normalised)
    confidence = probabilities[np.arange(len(guess)), guess]
    confidence = np.where(
        possible_glance, np.minimum(confidence, MAX_GLANCE_CONFIDENCE), confidence
    )
    known, closed = state != EyeState.UNKNOWN, state == EyeState.CLOSED
    return ModelStates(
        state=state,
        confidence=np.where(known, confidence, np.nan).astype(np.float32),
        openness=np.where(known, np.clip(1 - normalised.closure, 0, 1), np.nan).astype(np.float32),
        detections={
            EventKind.YAWN: [Detection(*yawn) for yawn in find_yawns(normalised)],
            EventKind.NOD: [Detection(*nod) for nod in find_nods(normalised, closed)],
        },
        one_eyed=find_one_eyed(normalised, closed).pairs,
        provenance={
            "classifier": classifier.provenance,
            "open_ear": [round(ear, 4) for ear in normalised.baseline.ear.tolist()],
            "fully_open": [list(interval) for interval in fully_open],
        },
    )
