"""What every eye-state classifier provides.

What a classifier provides if the stored signals are not enough for it.
"""

from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ...signals.series import Series
from ...signals.signals import Signals
from ...utils.jobs import Job
from ...video.recording import Recording
from ..normalisation import NormalisedSignals

Probabilities = NDArray[np.floating]
"""A row for each frame: open, partial and closed. Rows where no eye is seen are ignored."""


class EyeClassifier(Protocol):
    @property
    def provenance(self) -> dict[str, Any]:
        """Its "name" and whatever else tells it from others, fit for JSON."""
        ...

    def probabilities(self, evidence: NormalisedSignals) -> Probabilities: ...


def to_state_probabilities(lowered: Series, closed: Series) -> Probabilities:
    """From the probabilities of "not open" and of "closed"."""
    lowered = np.maximum(lowered, closed)
    return np.column_stack([1 - lowered, lowered - closed, closed])


@runtime_checkable
class ImageClassifier(Protocol):
    def score_eyes(
        self, recording: Recording, folder: Path, signals: Signals
    ) -> Job[NDArray[np.float32]]:
        """A closed score for each frame and eye, to stand in for `signals.closed_score`.

        It is on the eye net's scale, and NaN where the review in `folder` stores no eye.
        """
        ...
