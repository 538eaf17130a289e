"""The two built-in classifiers, which are thresholds and need no training."""

from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np

from ...signals import LidMeasure, Series, Signals, baseline, hysteresis
from ...utils import expit
from ...video import FrameTimes
from ..normalisation import NormalisedSignals
from .interface import Probabilities, to_state_probabilities

EDGE_REACH_S = 0.15
RESTING_BLOCK_S = 5
MAX_RESTING_CLOSURE = 0.2
COVERED_WHEN_CLOSED = 0.8
"""Closed means this much covered. Only a true distance between the lids measures that."""
EDGE_IN_TABLES = 0.17
"""A higher `edge_from` for other tools, whose lids jitter more."""
EAR_SPREAD = 0.07
"""How fast confidence grows with the distance from a threshold."""


@dataclass(frozen=True)
class FusionClassifier:
    """Thresholds on the closure from appearance and EAR together.

    The default classifier leaves to it the signals that it was not fitted to: tables, the scores of
    a patch classifier, and those of an earlier eye net.
    """

    closed_from: float = 0.68
    partial_from: float = 0.35
    edge_from: float = 0.15
    """The closure above the resting lids that extends a blink, but cannot start one."""

    @classmethod
    def for_signals(cls, signals: Signals) -> Self:
        """Return the thresholds that suit whatever measured the signals."""
        if signals.table_measure == LidMeasure.EYELID:
            return cls(closed_from=COVERED_WHEN_CLOSED, edge_from=EDGE_IN_TABLES)
        return cls(edge_from=EDGE_IN_TABLES) if signals.table_measure else cls()

    @property
    def provenance(self) -> dict[str, Any]:
        return {"name": "joined", **asdict(self)}

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        closure, spread = normalised.closure, 0.05 + 0.1 * np.abs(normalised.disagreement)
        lowered = expit((closure - self._find_lowered_from(closure, normalised.times)) / spread)
        return to_state_probabilities(lowered, expit((closure - self.closed_from) / spread))

    def _find_lowered_from(self, closure: Series, times: FrameTimes) -> Series:
        """Return the closure from which the lids count as lowered, in each frame."""
        resting = np.minimum(baseline(closure, times, RESTING_BLOCK_S, 0.3), MAX_RESTING_CLOSURE)
        edge, core = resting + self.edge_from, resting / 2 + self.partial_from
        blinks = hysteresis(closure >= core, closure >= edge, times, EDGE_REACH_S)
        # Open frames beside a blink are judged by its edge too, and so get a lower confidence.
        beside = blinks.widened(EDGE_REACH_S, EDGE_REACH_S).mask & (closure < edge)
        return np.minimum(edge, core, out=core, where=blinks.mask | beside)


@dataclass(frozen=True)
class EarThresholds:
    """Thresholds on EAR alone: for comparison, and for signals that come without video."""

    partial_below: float = 0.7
    """A share of the open eye's EAR."""
    closed_from: float = 0.8
    """A share of the way from the open eye's EAR to a closed eye's."""

    @property
    def provenance(self) -> dict[str, Any]:
        return {"name": "ear", **asdict(self)}

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        ear = normalised.mean_of_eyes(normalised.relative_ear)
        closed_below = 1 - self.closed_from * (1 - normalised.closed_ear)
        return to_state_probabilities(
            expit((self.partial_below - ear) / EAR_SPREAD), expit((closed_below - ear) / EAR_SPREAD)
        )
