"""From signals to eye states."""

import numpy as np
from scipy.special import expit

from ..signals.signals import Signals
from .states import EyeState, ModelStates


def classify(signals: Signals) -> ModelStates:
    seen = signals.visible.any(axis=1)
    if not seen.any():
        return ModelStates.unknown(len(seen))
    score = np.where(signals.visible, signals.closed_score, -np.inf).max(axis=1)
    openness = signals.ear / np.nanpercentile(signals.ear, 80)
    partial = (score > 0) | (openness < 0.65)
    state = np.select([~seen, score > 3, partial], [EyeState.UNKNOWN, 2, 1], EyeState.OPEN)
    confidence = np.where(seen, expit(np.abs(score)), np.nan).astype(np.float32)
    return ModelStates(state.astype(np.int8), confidence, openness, origin=signals.origin)
