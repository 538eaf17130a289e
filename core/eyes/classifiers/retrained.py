"""The default classifier, adjusted towards what reviewers corrected and confirmed."""

from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import EMBEDDING_SIZE, Intervals, Mask, Series, Signals, baseline, moving_mean
from ...signals.face import EYE_MODEL
from ...utils import LidwatchError, ModelCard, ModelFile, expit, logit, model_version
from ..normalisation import APPEARANCE_WEIGHT, CLOSED_EAR, NormalisedSignals
from .glances import GlanceMatcher
from .interface import Probabilities, to_state_probabilities
from .temporal import TemporalClassifier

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
"""The default's probabilities are kept this far from 0 and 1, so a correction can overrule it."""
CLEARLY_CLOSED, FLICKER_S, CLEAR_CLOSURE_S = 0.6, 0.1, 0.5
MAX_WEIGHT = 1e4


@dataclass(frozen=True, eq=False)
class RetrainedClassifier:
    """Adds a linear term to the default's log-odds of "not open" and of "closed".

    It also takes "closed" away from long lowerings that are like the glances it was shown.
    """

    KIND: ClassVar[str] = "retrained"

    weights: Series
    """A row for each feature, a column for each of the two log-odds."""
    eye_net: str
    """The version that it learned from. Another net's embedding means something else."""
    glances: GlanceMatcher | None = None
    name: str = "retrained"
    digest: str = ""

    @classmethod
    def from_file(cls, model: ModelFile) -> Self:
        """Build the classifier from a model file. Raises `ValueError` if it is unusable."""
        weights, eye_net = model.arrays["weights"].astype(np.float64), model.settings["eye_net"]
        if weights.shape != (FEATURE_COUNT, 2) or not (np.abs(weights) <= MAX_WEIGHT).all():
            raise ValueError("the weights have the wrong shape or are too large")
        if not isinstance(eye_net, str) or not eye_net:
            raise ValueError("the version of the eye net is missing")
        glances = GlanceMatcher.from_arrays(model.arrays) if "glances" in model.arrays else None
        return cls(weights, eye_net, glances, model.card.name, model.digest)

    def to_file(self, card: ModelCard) -> ModelFile:
        arrays = {"weights": self.weights, **(self.glances.arrays if self.glances else {})}
        return ModelFile(self.KIND, card, arrays, {"eye_net": self.eye_net})

    @property
    def fits_installed_net(self) -> bool:
        """Whether it can classify what this Lidwatch measures."""
        return self.eye_net == model_version(EYE_MODEL)

    @property
    def provenance(self) -> dict[str, Any]:
        return {"name": self.name, "digest": self.digest}

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        if eye_net_version(normalised.signals) != self.eye_net:
            raise LidwatchError(
                f"{self.name}: was retrained on another version of the eye net than the one"
                " that measured this review; retrain, or choose another classifier"
            )
        features = RetrainingFeatures.from_signals(normalised)
        learned = features.inputs() @ self.weights
        spared = _find_clear_closures(normalised)
        # The features are relative to the open eye, so without one they read as open. Models of
        # the earlier net must go on giving what they gave.
        if normalised.signals.is_from_eye_net and not (normalised.closure < RESTING_BELOW).any():
            spared[:] = True
        learned = np.where(spared[:, None], np.maximum(learned, 0), learned)
        lowered, closed = expit(features.default + learned).T
        if self.glances:
            lids_down = np.maximum(lowered, closed) > 0.5
            closed = closed * (1 - self.glances.likeness(normalised, lids_down))
        return to_state_probabilities(lowered, closed)


def eye_net_version(signals: Signals) -> str:
    """Return the version of the eye net that measured the signals, or "" if none did."""
    return next((model for model in signals.provenance.get("models", ()) if EYE_MODEL in model), "")


class RetrainingFeatures(NamedTuple):
    """What retraining learns from: a row for each frame, relative to the resting open eye."""

    default: Series
    """The default classifier's log-odds of "not open" and of "closed"."""
    momentary: Series
    lowering: Series
    """Unlike the closure it is not clipped. A column for each of `LAGS`."""
    smoothed: Series

    @classmethod
    def from_signals(cls, normalised: NormalisedSignals) -> Self:
        """Compute the features. The signals must have been loaded with their embedding."""
        signals, times, resting = (
            normalised.signals,
            normalised.times,
            normalised.closure < RESTING_BELOW,
        )
        if signals.embedding is None:
            raise ValueError("the signals were loaded without their embedding")

        def above_rest(per_eye: Series) -> Series:
            values = normalised.mean_of_eyes(per_eye)
            rest = baseline(np.where(resting, values, np.nan), times, RESTING_BLOCK_S, 0.5)
            return np.nan_to_num(values - rest)

        def lagged(values: Series) -> Series:
            return np.interp(times.starts - LAG_S * LAGS[:, None], times.starts, values).T

        probabilities = np.nan_to_num(TemporalClassifier().probabilities(normalised))
        sided = np.column_stack([1 - probabilities[:, 0], probabilities[:, 2]])
        default = logit(np.clip(sided, MIN_PROBABILITY, 1 - MIN_PROBABILITY))
        lids = above_rest(1 - normalised.relative_ear)
        appearance = above_rest(signals.closed_score) / SCORE_RANGE
        lowering = APPEARANCE_WEIGHT * appearance + (1 - APPEARANCE_WEIGHT) * lids / (
            1 - CLOSED_EAR
        )
        momentary = [
            *(np.ones(len(times)), np.nan_to_num(normalised.closure), lids, appearance),
            above_rest(normalised.closure_by_appearance),
            above_rest(normalised.closure_by_lids),
            *(1 - default.T / logit(MIN_PROBABILITY)),
            *(above_rest(part) * EMBEDDING_SCALE for part in np.moveaxis(signals.embedding, 2, 0)),
        ]
        smoothed = moving_mean(lowering, times, SMOOTHING_S)
        return cls(default, np.array(momentary).T, lagged(lowering), lagged(smoothed))

    def at(self, frames: NDArray[np.intp]) -> "RetrainingFeatures":
        """Select the rows of some frames."""
        return RetrainingFeatures(*(part[frames] for part in self))

    def as_if_still(self) -> "RetrainingFeatures":
        """Return the features as they would be if the lids did not move."""
        now = np.full(len(LAGS), -LAGS[0])
        return self._replace(lowering=self.lowering[:, now], smoothed=self.smoothed[:, now])

    def inputs(self) -> Series:
        """Return the linear model's inputs, shape (frames, `FEATURE_COUNT`)."""
        deepest = np.maximum(self.smoothed.max(axis=1, keepdims=True), 0)
        # As a share of the deepest lowering nearby, a faint blink has the shape of a clear one.
        depth = self.smoothed[:, np.isin(LAGS, DEPTH_LAGS)] / (deepest + SLIGHT / 2)
        depth *= np.tanh(deepest / SLIGHT) ** 2
        shape = np.hstack([self.lowering[:, np.isin(LAGS, SHAPE_LAGS)], deepest])
        return np.hstack([self.momentary, deepest, depth, np.tanh(shape / SLIGHT) / 2])


def _find_clear_closures(normalised: NormalisedSignals) -> Mask:
    """Mark long closures on which appearance and EAR agree. The linear term spares these."""
    agreed = normalised.mean_of_eyes(
        np.minimum(normalised.closure_by_appearance, normalised.closure_by_lids)
    )
    fully_closed = Intervals.from_mask(agreed >= CLEARLY_CLOSED, normalised.times).merged(FLICKER_S)
    return fully_closed[fully_closed.duration_s >= CLEAR_CLOSURE_S].mask
