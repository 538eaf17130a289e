"""From signals to the model's layer: eye states with their confidence, yawns and nods."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..errors import LidwatchError
from ..signals.signals import Measure, Signals
from .calibration import calibrate
from .classifiers.interface import EyeClassifier
from .classifiers.joined import Joined
from .classifiers.pictures import ReadsPictures
from .doubts import resolve_doubts
from .evidence import Evidence
from .gestures import find_nods, find_one_eyed, find_yawns
from .states import EyeState, ModelStates, Span

DEFAULT = Joined()
IN_DOUBT = 0.6
"""The most confidence that a frame in a possible glance can have."""
COVERED_WHEN_CLOSED = 0.8
"""The definition of closed. Only a true distance between the lids can be held to it directly."""
EDGE_IN_TABLES = 0.17
"""Other tools fit the lids in every frame, so theirs jitter more than ours."""


def classify(
    signals: Signals, classifier: EyeClassifier = DEFAULT, fully_open: Sequence[Span] = ()
) -> ModelStates:
    unscored = signals.measure and np.isnan(signals.closed_score).all()
    if unscored and isinstance(classifier, ReadsPictures):
        raise LidwatchError(
            f"{signals.origin['table']}: this classifier reads pictures of the eyes, which takes"
            " a video and landmarks; choose another"
        )
    if signals.measure and isinstance(classifier, Joined):
        classifier = replace(classifier, edge_from=EDGE_IN_TABLES)
        if signals.measure == Measure.EYELID:
            classifier = replace(classifier, closed_from=COVERED_WHEN_CLOSED)
    evidence = Evidence(signals, calibrate(signals, fully_open))
    chances = np.nan_to_num(classifier.probabilities(evidence))
    # The states are ordered, so the median of the three is the best guess.
    guess = (chances.cumsum(axis=1)[:, :2] < 0.5).sum(axis=1)
    guessed = np.where(evidence.seen, guess, EyeState.UNKNOWN).astype(np.int8)
    state, doubted = resolve_doubts(guessed, evidence)
    confidence = chances[np.arange(len(guess)), guess]
    confidence = np.where(doubted, np.minimum(confidence, IN_DOUBT), confidence)
    known = state != EyeState.UNKNOWN
    return ModelStates(
        state=state,
        confidence=np.where(known, confidence, np.nan).astype(np.float32),
        openness=np.where(known, np.clip(1 - evidence.closure, 0, 1), np.nan).astype(np.float32),
        yawns=find_yawns(evidence).spans,
        nods=find_nods(evidence, state == EyeState.CLOSED).spans,
        one_eyed=find_one_eyed(evidence, state == EyeState.CLOSED).spans,
        origin={
            "classifier": classifier.origin,
            "open_ear": [round(ear, 4) for ear in evidence.open_eyes.ear.tolist()],
            "fully_open": [list(span) for span in fully_open],
        },
    )
