"""The figures of one frame in words. A missing figure is a dash with its reason, never a zero."""

from dataclasses import dataclass

import numpy as np

from ...core.agreement.blind import is_blind
from ...core.eyes.states import EyeState
from ...core.review.predicting.prediction import Prediction
from ...core.review.review import Review
from ...core.signals.signals import Measure
from ...core.sleepiness import ors
from ...core.sleepiness.perclos import MIN_USABLE_S, MIN_USABLE_SHARE
from ...core.sleepiness.predictor import IMPAIRMENT, ORS
from ..text import NO_FIGURE, sureness

NOT_ANALYSED = "not analysed yet"
WORKING = "being worked out"
ESTIMATE = "ORS estimate"
BLIND = "hidden while\nlabelling blind"


@dataclass(frozen=True)
class Reading:
    figure: str
    note: str
    state: EyeState | None = None
    """The eye state whose colour the figure takes."""


def eye_state(review: Review, frame: int) -> Reading:
    state = EyeState(review.states[frame])
    if is_blind(review):
        if not review.corrected[frame]:
            return Reading(NO_FIGURE, "not labelled yet")
        note = "by you"
    elif review.corrected[frame]:
        note = f"by the reviewer\nmodel: {EyeState(review.model.state[frame]).label}"
    elif state is EyeState.UNKNOWN:
        note = _why_unseen(review, frame)
    else:
        note = f"by the model\n{sureness(review.model.confidence[frame])} sure"
    return Reading(state.label, note, state)


def ear(review: Review, frame: int) -> Reading:
    value = review.signals.ear[frame]
    if review.signals.measure == Measure.AU45:
        return Reading(NO_FIGURE, "no landmarks")
    if np.isnan(value):
        return Reading(NO_FIGURE, _why_unseen(review, frame))
    if is_blind(review):
        return Reading(f"{value:.3f}", "as measured")
    both = review.signals.visible[frame].all()
    kind = "\nlid distance" if review.signals.measure == Measure.EYELID else ""
    return Reading(f"{value:.3f}", ("both eyes" if both else "one eye") + kind)


def perclos(review: Review, frame: int) -> Reading:
    if is_blind(review):
        return Reading(NO_FIGURE, BLIND)
    frames = np.array([frame])
    value, usable = review.perclos(frames)[0], review.perclos_usable(frames)[0]
    if np.isnan(value):
        needed = f"{MIN_USABLE_SHARE:.0%}" if usable < MIN_USABLE_SHARE else f"{MIN_USABLE_S:g} s"
        return _missing(review, frame, f"needs {needed} usable", usable)
    window_s = min(review.definitions.perclos_window_s, round(review.times.ends[frame]))
    return Reading(f"{value:.1f}%", f"last {window_s:g} s\n{usable:.0%} usable")


def ors_estimate(review: Review, frame: int) -> Reading:
    if is_blind(review):
        return Reading(NO_FIGURE, BLIND)
    frames = np.array([frame])
    value, usable = float(review.estimated_ors(frames)[0]), review.ors_usable(frames)[0]
    if np.isnan(value):
        return _missing(review, frame, f"needs {ors.MIN_USABLE_S:g} s usable", usable)
    level = ors.nearest_level(value)
    return Reading(f"{value:.1f}", f"{level}: {ors.LEVELS[level]}\n{usable:.0%} usable")


def predicted(review: Review, prediction: Prediction, frame: int) -> Reading:
    target, time_s = prediction.target, review.times.ends[frame]
    if prediction.fault:
        return Reading(NO_FIGURE, why_no_figures(prediction))
    if prediction.due(time_s):
        return Reading(NO_FIGURE, WORKING)
    value = prediction.ready(time_s).item()
    usable = review.predicted_usable(prediction, [frame]).item()
    if np.isnan(value):
        return _missing(review, frame, "too little to go on", usable)
    scale = f"from {target.low:g} to {target.high:g}"
    if target == ORS:
        level = ors.nearest_level(value)
        scale = f"{level}: {ors.LEVELS[level]}"
    elif target == IMPAIRMENT:
        scale = "over 0.5: impaired" if value > 0.5 else "up to 0.5: normal"
    return Reading(target.words(value), f"{scale}\n{usable:.0%} usable")


def why_no_figures(prediction: Prediction) -> str:
    if prediction.model.predictor:
        return "the model cannot\nread this drive"
    return "the model is not\non this machine"


def readings_of(review: Review, frame: int) -> dict[str, Reading]:
    """By title."""
    read = {"Eye state": eye_state, "EAR": ear, "PERCLOS": perclos}
    if not review.ors_prediction:
        read[ESTIMATE] = ors_estimate
    return {title: reading(review, frame) for title, reading in read.items()} | {
        each.chosen.title: predicted(review, each, frame) for each in review.predictions
    }


def frame_summary(review: Review, frame: int) -> str:
    lines = [f"Frame {frame}"]
    if not is_blind(review):
        state, confidence = EyeState(review.model.state[frame]), review.model.confidence[frame]
        sure = "" if np.isnan(confidence) else f", {sureness(confidence)} sure"
        said = NOT_ANALYSED if frame >= review.signals.analysed else state.label + sure
        lines.append(f"Model: {said}")
    label = EyeState(review.states[frame]).label if review.corrected[frame] else "not labelled"
    return "\n".join([*lines, f"Reviewer: {label}"])


def _missing(review: Review, frame: int, why: str, usable: float) -> Reading:
    waiting = frame >= review.signals.analysed
    return Reading(NO_FIGURE, NOT_ANALYSED if waiting else f"{why}\n{usable:.0%} usable")


def _why_unseen(review: Review, frame: int) -> str:
    if frame >= review.signals.analysed:
        return NOT_ANALYSED
    if is_blind(review):
        return "not measured"
    if review.signals.visible[frame].any():
        return "eyes unclear"
    if review.signals.measure:
        return "not in the table"
    return "eyes not visible" if review.signals.face_found[frame] else "no face found"
