"""Plain thresholds on EAR: for comparison, and for signals that come without pictures."""

from dataclasses import asdict, dataclass
from typing import Any

from ..evidence import Evidence
from ..odds import chance
from .interface import Probabilities, ordered

SPREAD = 0.07
"""How fast confidence grows with the distance from a threshold."""


@dataclass(frozen=True)
class EarThresholds:
    partial_below: float = 0.7
    """A share of the open eye's EAR."""
    closed_from: float = 0.8
    """A share of the way from the open eye's EAR to a shut eye's."""

    @property
    def origin(self) -> dict[str, Any]:
        return {"name": "ear", **asdict(self)}

    def probabilities(self, evidence: Evidence) -> Probabilities:
        ear = evidence.of_both(evidence.relative_ear)
        closed_below = 1 - self.closed_from * (1 - evidence.shut_ear)
        return ordered(
            chance((self.partial_below - ear) / SPREAD), chance((closed_below - ear) / SPREAD)
        )
