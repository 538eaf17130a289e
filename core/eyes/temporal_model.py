"""The weights of the temporal model: five small logistic regressions, stored as JSON.

`classifiers.temporal` and `closures` compute their features, and `training.eye_states` fits them.
"""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from functools import cache
from typing import Self

import numpy as np

from ..signals import Series
from ..utils import read_model

TEMPORAL_MODEL = "eye_states.json"
BIAS = "bias"

Features = Mapping[str, Series]
"""By name, with a value for each frame or interval."""
Weights = dict[str, float]
"""The `BIAS`, and a weight for each feature."""


@dataclass(frozen=True)
class TemporalWeights:
    """The weights of each regression."""

    closed: Weights
    """Whether the eyes are closed in a frame."""
    blink: Weights
    """Whether a frame is deep in a blink, full or half."""
    falling: Weights
    """Whether a frame just before that belongs to the blink."""
    rising: Weights
    """Whether a frame just after it does."""
    closure: Weights
    """Whether eyes that look closed for long really are, and are not looking down."""

    @classmethod
    def from_json(cls, text: str | bytes) -> Self:
        return cls(**json.loads(text))

    @property
    def digest(self) -> str:
        """Identifies the weights in a result's provenance."""
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:12]

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"


@cache
def load_shipped_weights() -> TemporalWeights:
    """Read the weights that are installed with Lidwatch."""
    return TemporalWeights.from_json(read_model(TEMPORAL_MODEL))


def compute_log_odds(weights: Weights, features: Features) -> Series:
    """Apply one regression. A feature that is NaN counts as 0, which is its neutral value."""
    terms = (weights[name] * np.nan_to_num(values) for name, values in features.items())
    return np.asarray(sum(terms) + weights[BIAS])
