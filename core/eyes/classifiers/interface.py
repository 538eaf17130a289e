"""What every eye-state classifier provides."""

from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray

from ...signals.series import Series
from ..evidence import Evidence

Probabilities = NDArray[np.floating]
"""A row for each frame: open, partial and closed. Rows where no eye is seen are ignored."""


class EyeClassifier(Protocol):
    @property
    def origin(self) -> dict[str, Any]:
        """Its "name" and whatever else tells it from others, fit for JSON."""
        ...

    def probabilities(self, evidence: Evidence) -> Probabilities: ...


def ordered(lowered: Series, closed: Series) -> Probabilities:
    """From the probabilities of "not open" and of "closed"."""
    lowered = np.maximum(lowered, closed)
    return np.column_stack([1 - lowered, lowered - closed, closed])
