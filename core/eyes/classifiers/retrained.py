"""The default classifier, moved towards what a reviewer corrected and confirmed."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...signals.face.eye_net import EYE_MODEL
from ...signals.intervals import Intervals, Mask
from ...signals.series import Series, baseline, moving_mean
from ...signals.signals import Signals
from ...signals.specs import EMBEDDING_SIZE
from ...utils.errors import LidwatchError
from ...utils.model_file import ModelFile
from ...utils.probability import expit, logit
from ..glance_filter import LONG_CLOSURE_S
from ..normalisation import APPEARANCE_WEIGHT, CLOSED_EAR, NormalisedSignals
from .interface import Probabilities, to_state_probabilities
from .thresholds import FusionClassifier

LAGS = np.arange(-6, 10)
LAG_S = 1 / 30
"""Lids fall fast and rise slowly, so more of the past is read than of the future."""
SHAPE_LAGS, DEPTH_LAGS = (-6, -4, -2, -1, 0, 1, 2, 4, 6, 9), (-2, 0, 2, 4)
SMOOTHING_S = 0.04
SLIGHT = 0.2
"""A lowering that only just stands out from the noise of poor footage."""
RESTING_BLOCK_S, RESTING_BELOW = 10, 0.3
SCORE_RANGE = 8
EMBEDDING_SCALE = 1 / 25
"""Small inputs need large weights, so the embedding is used only where nothing else will do."""
FEATURE_COUNT = 10 + len(SHAPE_LAGS) + len(DEPTH_LAGS) + EMBEDDING_SIZE
MIN_PROBABILITY = 0.002
"""The default is never taken to be surer than this, so that a correction can overrule it."""
CLEARLY_CLOSED, FLICKER_S = 0.6, 0.1
MAX_WEIGHT = 1e4


@dataclass(frozen=True, eq=False)
class RetrainedClassifier:
    """Adds a linear term to the default's log-odds of "not open" and of "closed"."""

    KIND: ClassVar[str] = "retrained"

    weights: Series
    """A row for each feature, a column for each of the two log-odds."""
    eye_net: str
    """The version that it learned from. Another net's embedding means something else."""
    name: str = "retrained"
    digest: str = ""

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        weights, eye_net = model.arrays["weights"].astype(np.float64), model.settings["eye_net"]
        if weights.shape != (FEATURE_COUNT, 2) or not (np.abs(weights) <= MAX_WEIGHT).all():
            raise ValueError("weights")
        if not isinstance(eye_net, str) or not eye_net:
            raise ValueError("eye_net")
        return cls(weights, eye_net, model.card.name, model.digest)

    @property
    def provenance(self) -> dict[str, Any]:
        return {"name": self.name, "digest": self.digest}

    def probabilities(self, evidence: NormalisedSignals) -> Probabilities:
        if eye_net_version(evidence.signals) != self.eye_net:
            raise LidwatchError(
                f"{self.name}: was retrained on another version of the eye net than the one"
                " that measured this review; retrain, or choose another classifier"
            )
        features = RetrainingFeatures.from_signals(evidence)
        learned = features.inputs() @ self.weights
        learned = np.where(_find_clear_closures(evidence)[:, None], np.maximum(learned, 0), learned)
        lowered, closed = expit(features.default + learned).T
        return to_state_probabilities(lowered, closed)


def eye_net_version(signals: Signals) -> str:
    """The version of the eye net that measured them, or nothing if none did."""
    return next((model for model in signals.provenance.get("models", ()) if EYE_MODEL in model), "")


class RetrainingFeatures(NamedTuple):
    """A row for each frame. Measures are taken from where the resting open eye has them."""

    default: Series
    """The default classifier's log-odds of "not open" and of "closed"."""
    momentary: Series
    lowering: Series
    """Unlike the closure it is not clipped. A column for each of `LAGS`."""
    smoothed: Series

    @classmethod
    def from_signals(cls, evidence: NormalisedSignals) -> Self:
        signals, times, resting = evidence.signals, evidence.times, evidence.closure < RESTING_BELOW
        if signals.embedding is None:
            raise ValueError("the signals were loaded without their embedding")

        def above_rest(per_eye: Series) -> Series:
            values = evidence.mean_of_eyes(per_eye)
            rest = baseline(np.where(resting, values, np.nan), times, RESTING_BLOCK_S, 0.5)
            return np.nan_to_num(values - rest)

        def lagged(values: Series) -> Series:
            return np.interp(times.starts - LAG_S * LAGS[:, None], times.starts, values).T

        chances = np.nan_to_num(FusionClassifier().probabilities(evidence))
        sided = np.column_stack([1 - chances[:, 0], chances[:, 2]])
        default = logit(np.clip(sided, MIN_PROBABILITY, 1 - MIN_PROBABILITY))
        lids = above_rest(1 - evidence.relative_ear)
        looks = above_rest(signals.closed_score) / SCORE_RANGE
        lowering = APPEARANCE_WEIGHT * looks + (1 - APPEARANCE_WEIGHT) * lids / (1 - CLOSED_EAR)
        momentary = [
            *(np.ones(len(times)), np.nan_to_num(evidence.closure), lids, looks),
            above_rest(evidence.closure_by_appearance),
            above_rest(evidence.closure_by_lids),
            *(1 - default.T / logit(MIN_PROBABILITY)),
            *(above_rest(part) * EMBEDDING_SCALE for part in np.moveaxis(signals.embedding, 2, 0)),
        ]
        smoothed = moving_mean(lowering, times, SMOOTHING_S)
        return cls(default, np.array(momentary).T, lagged(lowering), lagged(smoothed))

    def at(self, frames: NDArray[np.intp]) -> "RetrainingFeatures":
        return RetrainingFeatures(*(part[frames] for part in self))

    def as_if_still(self) -> "RetrainingFeatures":
        """As they would be if the lids stayed where they are."""
        now = np.full(len(LAGS), -LAGS[0])
        return self._replace(lowering=self.lowering[:, now], smoothed=self.smoothed[:, now])

    def inputs(self) -> Series:
        deepest = np.maximum(self.smoothed.max(axis=1, keepdims=True), 0)
        # As a share of the deepest lowering nearby, a faint blink has the shape of a clear one.
        depth = self.smoothed[:, np.isin(LAGS, DEPTH_LAGS)] / (deepest + SLIGHT / 2)
        depth *= np.tanh(deepest / SLIGHT) ** 2
        shape = np.hstack([self.lowering[:, np.isin(LAGS, SHAPE_LAGS)], deepest])
        return np.hstack([self.momentary, deepest, depth, np.tanh(shape / SLIGHT) / 2])


def _find_clear_closures(evidence: NormalisedSignals) -> Mask:
    """Where appearance and lids agree, for longer than a blink. No correction unlearns that."""
    agreed = evidence.mean_of_eyes(
        np.minimum(evidence.closure_by_appearance, evidence.closure_by_lids)
    )
    shut = Intervals.from_mask(agreed >= CLEARLY_CLOSED, evidence.times).merged(FLICKER_S)
    return shut[shut.duration_s >= LONG_CLOSURE_S].mask
