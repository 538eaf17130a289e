"""Why the ORS estimate or a trained model reads as it does at one frame, and how sure it is."""

from dataclasses import dataclass

import numpy as np

from ..events.blinks import find_blinks
from ..events.events import BLINK_KINDS, EventStatus
from ..events.runs import IndexArray, LabelSource, Mask, Runs
from ..eyes.states import EyeState
from ..sleepiness.ors import TERMS, WINDOW_S, OrsEstimator, OrsTerm
from ..sleepiness.predictor import Attribution
from .prediction import Prediction, causal_views
from .state import ReviewState

DOUBTFUL_BELOW = 0.8
"""The model's confidence in an unreviewed event."""


@dataclass(frozen=True)
class OrsExplanation:
    start_s: float
    end_s: float
    usable_s: float
    ors: float
    terms: list[tuple[OrsTerm, float, float]]
    """Each with its measure and its points, the most points first."""
    low_confidence_events: int
    """How many unreviewed eyelid events the model is unsure of."""
    low: float
    """If the eyes were open in those events, and wherever their state is unknown."""
    high: float
    """If they were closed there."""


@dataclass(frozen=True)
class PredictionExplanation:
    start_s: float
    end_s: float
    usable_s: float
    value: float
    attribution: Attribution


def explain_ors(review: ReviewState, frame: int) -> OrsExplanation | None:
    """Of the shipped estimate. None where there is none."""
    ors = review.estimated_ors([frame]).item()
    if np.isnan(ors):
        return None
    end_s = review.times.ends.item(frame)
    start_s = max(end_s - WINDOW_S, review.trim_range_s[0])
    window = np.array([start_s]), np.array([end_s])
    found, estimate = review.findings, review.ors_between(*window)
    terms = zip(
        TERMS, estimate.measures[:, 0].tolist(), estimate.points[:, 0].tolist(), strict=True
    )

    events = review.events.where((review.events.end_s > start_s) & (review.events.start_s < end_s))
    doubtful = events.where(
        np.isin(events.kind, BLINK_KINDS)
        & (events.status == EventStatus.UNREVIEWED)
        & (events.confidence < DOUBTFUL_BELOW)
    )
    # Blinks that cross an edge of the window are taken whole, since depth into them counts.
    rows = np.flatnonzero(
        (found.runs.end_s > events.start_s.min(initial=start_s))
        & (found.runs.start_s < events.end_s.max(initial=end_s))
    )
    first = found.runs.first[rows]
    begun = np.searchsorted(doubtful.start_frame, first, side="right")
    unsure = begun > np.searchsorted(doubtful.end_frame, first)
    unsure |= found.runs.state[rows] == EyeState.UNKNOWN

    figures = [ors]
    for state in EyeState.OPEN, EyeState.CLOSED:
        blinks = find_blinks(_supposing(found.runs, rows, unsure, state))
        in_yawn = found.yawn_time.covers(blinks.start_s, blinks.end_s)
        estimator = OrsEstimator(blinks, in_yawn, found.model.one_eyed)
        figures.append(estimator.between(*window).ors.item())
    return OrsExplanation(
        start_s,
        end_s,
        found.runs.usable.between(*window).item(),
        ors,
        sorted(terms, key=lambda row: -row[2]),
        len(doubtful),
        min(figures),
        max(figures),
    )


def explain_prediction(
    review: ReviewState, prediction: Prediction, frame: int
) -> PredictionExplanation | None:
    """None where the model has no figure. It may take a while."""
    time_s, predictor = review.times.ends[[frame]], prediction.model.predictor
    figure = prediction.at(review, time_s).item()
    if np.isnan(figure) or not predictor:
        return None
    end_s = prediction.end_s[prediction.rows_at(time_s)]
    start_s = np.maximum(end_s - prediction.window_s, review.trim_range_s[0])
    seen, _ = next(causal_views(review, end_s, prediction.window_s))
    account = predictor.attribute(seen, end_s.item())
    usable_s = review.findings.runs.usable.between(start_s, end_s).item()
    return PredictionExplanation(start_s.item(), end_s.item(), usable_s, figure, account)


def _supposing(runs: Runs, rows: IndexArray, unsure: Mask, state: EyeState) -> Runs:
    code = np.where(unsure, LabelSource.MODEL + state, runs.code[rows]).astype(np.int8)
    return Runs(code, runs.first[rows], runs.last[rows], runs.start_s[rows], runs.end_s[rows])
