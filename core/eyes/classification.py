"""Turn signals into the model's output: eye states with their confidence, and detected events."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..signals import EPSILON_S, Interval, Intervals, Signals
from ..utils import LidwatchError
from .calibration import calibrate
from .classifiers.interface import EyeClassifier, ImageClassifier
from .classifiers.temporal import TemporalClassifier
from .gestures import find_head_turns, find_nods, find_one_eyed, find_yawns
from .kinds import EVENT_RULES, EventKind
from .lowerings import Lowerings, settle_lowerings
from .normalisation import NormalisedSignals
from .states import Detection, EyeState, ModelStates
from .temporal_model import TemporalWeights

DEFAULT_CLASSIFIER = TemporalClassifier()


def classify(
    signals: Signals,
    classifier: EyeClassifier = DEFAULT_CLASSIFIER,
    fully_open: Sequence[Interval] = (),
    weights: TemporalWeights = DEFAULT_CLASSIFIER.weights,
) -> ModelStates:
    """Calibrate to the driver, classify every frame, and detect the events that are not blinks.

    `fully_open` lists the intervals in which the analyst says that the eyes are fully open.
    `weights` judge the long lowerings, whichever classifier is used.
    """
    unscored = signals.table_measure and np.isnan(signals.closed_score).all()
    if unscored and isinstance(classifier, ImageClassifier):
        raise LidwatchError(
            f"{signals.provenance['table']}: this classifier reads images of the eyes, so it"
            " needs a video and landmarks; choose another"
        )
    rows = signals.pictures.rows
    marked = [(int(rows[first]), int(rows[last])) for first, last in fully_open]
    normalised = NormalisedSignals(signals.at_true_rate, calibrate(signals.at_true_rate, marked))
    yawns, lowerings = _find_states(normalised, classifier, weights)
    state, confidence = lowerings.state, lowerings.confidence
    known, closed = state != EyeState.UNKNOWN, state == EyeState.CLOSED
    model = ModelStates(
        state=state,
        confidence=np.where(known, confidence, np.nan).astype(np.float32),
        openness=np.where(known, np.clip(1 - normalised.closure, 0, 1), np.nan).astype(np.float32),
        detections={
            EventKind.POSSIBLE_MICROSLEEP: lowerings.possible_microsleeps,
            EventKind.LOOK_DOWN: lowerings.look_downs,
            EventKind.YAWN: [Detection(*yawn) for yawn in yawns],
            EventKind.NOD: [Detection(*nod) for nod in find_nods(normalised, closed)],
        },
        one_eyed=find_one_eyed(normalised, closed).pairs,
        provenance={
            "classifier": classifier.provenance,
            "event_rules": EVENT_RULES,
            "temporal_model": weights.digest,
            "open_ear": [round(ear, 4) for ear in normalised.baseline.ear[0].tolist()],
            "fully_open": [list(interval) for interval in fully_open],
        },
    )
    return model if signals.at_true_rate is signals else _spread_over_frames(model, signals)


def _find_states(
    normalised: NormalisedSignals, classifier: EyeClassifier, weights: TemporalWeights
) -> tuple[Intervals, Lowerings]:
    """Return the yawns, and the eye states once the long lowerings are settled."""
    probabilities = np.nan_to_num(classifier.probabilities(normalised), copy=False)
    is_open, partial = probabilities.T[:2]
    # The states are ordered, so the median of the three is the best guess.
    guessed = (is_open < 0.5).astype(np.int8) + (is_open + partial < 0.5)
    guessed[~normalised.any_eye_visible] = EyeState.UNKNOWN
    guessed[find_head_turns(normalised, guessed).mask] = EyeState.OPEN
    yawns = find_yawns(normalised, guessed == EyeState.CLOSED)
    return yawns, settle_lowerings(guessed, probabilities, normalised, yawns.mask, weights.closure)


def _spread_over_frames(model: ModelStates, signals: Signals) -> ModelStates:
    """Give padding and unlit frames the state of their picture, for as long as that lasts."""
    times, frames, rows = signals.times, signals.pictures.frames, signals.pictures.rows
    ends_s = signals.at_true_rate.times.ends
    shown = (times.starts < ends_s[rows] - EPSILON_S) & signals.is_measured
    lasts = np.searchsorted(times.starts, ends_s - EPSILON_S) - 1

    def in_frames(first: int, last: int) -> Interval:
        return int(frames[first]), int(lasts[last])

    return replace(
        model,
        state=np.where(shown, model.state[rows], EyeState.UNKNOWN).astype(np.int8),
        confidence=np.where(shown, model.confidence[rows], np.nan).astype(np.float32),
        openness=np.where(shown, model.openness[rows], np.nan).astype(np.float32),
        detections={
            kind: [Detection(*in_frames(*each[:2]), each.confidence) for each in found]
            for kind, found in model.detections.items()
        },
        one_eyed=[in_frames(*interval) for interval in model.one_eyed],
    )
