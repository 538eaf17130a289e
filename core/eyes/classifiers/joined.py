"""The default classifier: thresholds on the closure that appearance and EAR give together."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from ...signals.series import baseline, grown
from ..evidence import Evidence
from ..odds import chance
from .interface import Probabilities, ordered

EDGE_REACH_S = 0.15
RESTING_BLOCK_S = 5
MOST_AT_REST = 0.2


@dataclass(frozen=True)
class Joined:
    closed_from: float = 0.68
    partial_from: float = 0.35
    edge_from: float = 0.15
    """Above the resting lids. A blink is followed this far out, but cannot begin here."""

    @property
    def origin(self) -> dict[str, Any]:
        return {"name": "joined", **asdict(self)}

    def probabilities(self, evidence: Evidence) -> Probabilities:
        closure, times = evidence.closure, evidence.times
        resting = np.minimum(baseline(closure, times, RESTING_BLOCK_S, 0.3), MOST_AT_REST)
        edge, core = resting + self.edge_from, resting / 2 + self.partial_from
        blinks = grown(closure >= core, closure >= edge, times, EDGE_REACH_S)
        # Open frames beside a blink are judged by its edge too, and so are less sure.
        beside = blinks.widened(EDGE_REACH_S, EDGE_REACH_S).mask & (closure < edge)
        lowered_from = np.where(blinks.mask | beside, np.minimum(edge, core), core)
        spread = 0.05 + 0.1 * np.abs(evidence.dispute)
        closed = chance((closure - self.closed_from) / spread)
        lowered = chance((closure - lowered_from) / spread)
        return ordered(lowered, closed)
