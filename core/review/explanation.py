"""Explain the ORS estimate or a model's prediction at one frame: its causes and its range."""

from dataclasses import dataclass

import numpy as np

from ..events import EventStatus, LabelSource, Runs, find_blinks
from ..eyes import EyeState
from ..signals import IndexArray, Intervals, Mask
from ..sleepiness import TERMS, WINDOW_S, Attribution, OrsEstimator, OrsTerm
from .prediction import Prediction, truncate_blinks_at_window_ends
from .state import ReviewState

UNCERTAIN_BLINK_CONFIDENCE = 0.8
"""An unreviewed blink with a lower confidence than this widens the estimate's range."""


@dataclass(frozen=True)
class OrsExplanation:
    """The built-in ORS estimate of one window, with its terms and its range."""

    start_s: float
    end_s: float
    usable_s: float
    ors: float
    terms: list[tuple[OrsTerm, float, float]]
    """Each term with its measured value and its points, the most points first."""
    low_confidence_events: int
    """How many unreviewed blinks in the window the model is unsure of."""
    low: float
    """The estimate if the eyes were open in those blinks, and wherever their state is unknown."""
    high: float
    """The estimate if they were closed there. Both also span the estimate's `likely_range`."""


@dataclass(frozen=True)
class PredictionExplanation:
    """A trained model's value for one window, with what contributed to it."""

    start_s: float
    end_s: float
    usable_s: float
    value: float
    attribution: Attribution


def explain_ors(state: ReviewState, frame: int) -> OrsExplanation | None:
    """Explain the built-in estimate at a frame. Return None if there is no estimate there."""
    ors = state.estimated_ors([frame]).item()
    if np.isnan(ors):
        return None
    end_s = state.times.ends.item(frame)
    start_s = max(end_s - WINDOW_S, state.trim_range_s[0])
    window = np.array([start_s]), np.array([end_s])
    findings, runs, estimate = state.findings, state.findings.runs, state.ors_between(*window)
    terms = zip(
        TERMS, estimate.measures[:, 0].tolist(), estimate.points[:, 0].tolist(), strict=True
    )

    events = state.events.where((state.events.end_s > start_s) & (state.events.start_s < end_s))
    doubtful = events.where(
        events.is_blink
        & (events.status == EventStatus.UNREVIEWED)
        & (events.confidence < UNCERTAIN_BLINK_CONFIDENCE)
    )
    # Blinks that cross an edge of the window are taken whole, since depth into them counts.
    rows = np.flatnonzero(
        (runs.end_s > events.start_s.min(initial=start_s))
        & (runs.start_s < events.end_s.max(initial=end_s))
    )
    uncertain = Intervals(doubtful.start_frame, doubtful.end_frame).contains(runs.first[rows])
    uncertain |= runs.state[rows] == EyeState.UNKNOWN

    values = [ors, *estimate.likely_range[:, 0].tolist()]
    for assumed in EyeState.OPEN, EyeState.CLOSED:
        blinks = find_blinks(_assume_state(runs, rows, uncertain, assumed))
        estimator = OrsEstimator(findings.find_overrides(blinks), findings.model.one_eyed)
        values.append(estimator.between(*window).ors.item())
    return OrsExplanation(
        start_s=start_s,
        end_s=end_s,
        usable_s=runs.usable.between(*window).item(),
        ors=ors,
        terms=sorted(terms, key=lambda row: -row[2]),
        low_confidence_events=len(doubtful),
        low=min(values),
        high=max(values),
    )


def explain_prediction(
    state: ReviewState, prediction: Prediction, frame: int
) -> PredictionExplanation | None:
    """Explain a prediction at a frame, which can be slow. Return None if it has no value there."""
    time_s, predictor = state.times.ends[[frame]], prediction.model.predictor
    value = prediction.compute_at(state, time_s).item()
    if np.isnan(value) or not predictor:
        return None
    end_s = prediction.end_s[prediction.rows_at(time_s)]
    start_s = np.maximum(end_s - prediction.window_s, state.trim_range_s[0])
    view, _ = next(truncate_blinks_at_window_ends(state, end_s, prediction.window_s))
    attribution = predictor.attribute(view, end_s.item())
    usable_s = state.findings.runs.usable.between(start_s, end_s).item()
    return PredictionExplanation(start_s.item(), end_s.item(), usable_s, value, attribution)


def _assume_state(runs: Runs, rows: IndexArray, uncertain: Mask, state: EyeState) -> Runs:
    """Return these rows of the runs, with the uncertain ones given one eye state."""
    code = np.where(uncertain, LabelSource.MODEL + state, runs.code[rows]).astype(np.int8)
    return runs.select(rows, code)
