"""Why the ORS estimate or a trained model reads as it does at one frame, and how sure it is."""

from dataclasses import dataclass

import numpy as np

from ..events.blinks import find_blinks
from ..events.events import BLINK_KINDS, Status
from ..events.runs import Mark, Mask, Rows, Runs
from ..eyes.states import EyeState
from ..review.predicting.prediction import Prediction
from ..review.predicting.reach import as_seen_at
from ..review.snapshot import Snapshot
from .ors import TERMS, WINDOW_S, OrsEstimator, Term
from .predictor import Account

DOUBTFUL_BELOW = 0.8
"""The model's confidence in an unreviewed event."""


@dataclass(frozen=True)
class Explanation:
    start_s: float
    end_s: float
    usable_s: float
    ors: float
    terms: list[tuple[Term, float, float]]
    """Each with its measure and its points, the most points first."""
    doubtful: int
    """How many unreviewed eyelid events the model is unsure of."""
    low: float
    """If the eyes were open in those events, and wherever their state is unknown."""
    high: float
    """If they were closed there."""


@dataclass(frozen=True)
class Accounted:
    start_s: float
    end_s: float
    usable_s: float
    figure: float
    account: Account


def explain(review: Snapshot, frame: int) -> Explanation | None:
    """Of the shipped estimate. None where there is none."""
    ors = review.estimated_ors([frame]).item()
    if np.isnan(ors):
        return None
    end_s = review.times.ends.item(frame)
    start_s = max(end_s - WINDOW_S, review.kept_s[0])
    window = np.array([start_s]), np.array([end_s])
    found, estimate = review.findings, review.ors_between(*window)
    terms = zip(
        TERMS, estimate.measures[:, 0].tolist(), estimate.points[:, 0].tolist(), strict=True
    )

    events = review.events.where((review.events.end_s > start_s) & (review.events.start_s < end_s))
    doubtful = events.where(
        np.isin(events.kind, BLINK_KINDS)
        & (events.status == Status.UNREVIEWED)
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
        in_yawn = found.yawning.covers(blinks.start_s, blinks.end_s)
        estimator = OrsEstimator(blinks, in_yawn, found.model.one_eyed)
        figures.append(estimator.between(*window).ors.item())
    return Explanation(
        start_s,
        end_s,
        found.runs.usable.between(*window).item(),
        ors,
        sorted(terms, key=lambda row: -row[2]),
        len(doubtful),
        min(figures),
        max(figures),
    )


def account_for(review: Snapshot, prediction: Prediction, frame: int) -> Accounted | None:
    """None where the model has no figure. It may take a while."""
    time_s, predictor = review.times.ends[[frame]], prediction.model.predictor
    figure = prediction.at(review, time_s).item()
    if np.isnan(figure) or not predictor:
        return None
    end_s = prediction.end_s[prediction.rows_at(time_s)]
    start_s = np.maximum(end_s - prediction.window_s, review.kept_s[0])
    seen, _ = next(as_seen_at(review, end_s, prediction.window_s))
    account = predictor.account(seen, end_s.item())
    usable_s = review.findings.runs.usable.between(start_s, end_s).item()
    return Accounted(start_s.item(), end_s.item(), usable_s, figure, account)


def _supposing(runs: Runs, rows: Rows, unsure: Mask, state: EyeState) -> Runs:
    code = np.where(unsure, Mark.MODEL + state, runs.code[rows]).astype(np.int8)
    return Runs(code, runs.first[rows], runs.last[rows], runs.start_s[rows], runs.end_s[rows])
