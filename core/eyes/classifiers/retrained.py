"""The default classifier, moved towards what a reviewer corrected and confirmed."""

from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, logit

from ...errors import LidwatchError
from ...signals.series import Series, moving_mean
from ...signals.signals import Signals
from ...store.model_file import ModelFile
from ..evidence import Evidence
from ..net import EMBEDDING_SIZE, EYE_MODEL
from .interface import Probabilities, ordered
from .joined import Joined

LAGS_S = (-0.2, -0.133, -0.067, -0.033, 0.033, 0.067, 0.133, 0.2, 0.3)
"""Lids fall fast and rise slowly, so more of the past is read than of the future."""
RESTING_REACH_S = 10
RESTING_BELOW = 0.3
LOWERING, LAGS = 1, slice(6, 6 + len(LAGS_S))
EMBEDDING = slice(LAGS.stop, LAGS.stop + EMBEDDING_SIZE)
"""Columns of the features."""
FEATURES = EMBEDDING.stop
SUREST = 0.002
"""The default is never taken to be surer than this, so that a correction can overrule it."""
LARGEST_WEIGHT = 1e3


@dataclass(frozen=True, eq=False)
class Retrained:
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
        if weights.shape != (FEATURES, 2) or not (np.abs(weights) <= LARGEST_WEIGHT).all():
            raise ValueError("weights")
        if not isinstance(eye_net, str) or not eye_net:
            raise ValueError("eye_net")
        return cls(weights, eye_net, model.card.name, model.digest)

    @property
    def origin(self) -> dict[str, Any]:
        return {"name": self.name, "digest": self.digest}

    def probabilities(self, evidence: Evidence) -> Probabilities:
        if eye_net_of(evidence.signals) != self.eye_net:
            raise LidwatchError(
                f"{self.name}: was retrained on another version of the eye net than the one"
                " that measured this review; retrain, or choose another classifier"
            )
        lowered, closed = expit(default_log_odds(evidence) + features(evidence) @ self.weights).T
        return ordered(lowered, closed)


def eye_net_of(signals: Signals) -> str:
    """The version of the eye net that measured them, or nothing if none did."""
    return next((model for model in signals.origin.get("models", ()) if EYE_MODEL in model), "")


def default_log_odds(evidence: Evidence) -> Series:
    chances = np.nan_to_num(Joined().probabilities(evidence))
    return logit(np.clip(np.column_stack([1 - chances[:, 0], chances[:, 2]]), SUREST, 1 - SUREST))


def features(evidence: Evidence) -> NDArray[np.float32]:
    """A row for each frame. All but the first column are near 0 for a resting open eye."""
    times, closure = evidence.times, evidence.closure
    resting = closure < RESTING_BELOW

    def above_rest(values: Series) -> Series:
        rest = moving_mean(np.where(resting, values, np.nan), times, RESTING_REACH_S)
        return np.nan_to_num(values - np.nan_to_num(rest))

    embedding = evidence.signals.embedding
    if embedding is None:
        raise ValueError("the signals were loaded without their embedding")
    lowering = above_rest(closure)
    appearance, lids = evidence.closure_by_appearance, evidence.closure_by_lids
    columns = [
        np.ones(len(times)),
        lowering,
        *(above_rest(evidence.of_both(measure)) for measure in (appearance, lids)),
        above_rest(evidence.of_both(1 - evidence.relative_ear)),
        above_rest(evidence.of_both(evidence.signals.closed_score)) / 8,
        *(np.interp(times.starts - lag_s, times.starts, lowering) for lag_s in LAGS_S),
        *(above_rest(evidence.of_both(part)) for part in np.moveaxis(embedding, 2, 0)),
    ]
    return np.array(columns, np.float32).T
