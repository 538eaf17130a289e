"""The interface that every eye-state classifier implements."""

from pathlib import Path
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ...signals import Series, Signals
from ...utils import Job
from ...video import Recording
from ..normalisation import NormalisedSignals

Probabilities = NDArray[np.floating]
"""A row for each frame: open, partial and closed. Rows where no eye is seen are ignored."""


class EyeClassifier(Protocol):
    """Gives the probability of open, partial and closed in each frame."""

    @property
    def provenance(self) -> dict[str, Any]:
        """Its "name" and whatever else identifies it, as JSON values."""
        ...

    def probabilities(self, normalised: NormalisedSignals) -> Probabilities:
        """Return an array of shape (frames, 3)."""
        ...


def to_state_probabilities(lowered: Series, closed: Series) -> Probabilities:
    """Convert the probabilities of "not open" and "closed" to those of the three states."""
    probabilities = np.empty((len(closed), 3), np.result_type(lowered, closed))
    probabilities[:, 2] = closed
    is_open, partial = probabilities.T[:2]
    np.maximum(lowered, closed, out=partial)
    np.subtract(1, partial, out=is_open)
    partial -= closed
    return probabilities


@runtime_checkable
class ImageClassifier(Protocol):
    """The extra method of a classifier that needs the video, not only the stored signals."""

    def score_eyes(
        self, recording: Recording, folder: Path, signals: Signals
    ) -> Job[NDArray[np.float32]]:
        """Return a score for each frame and eye, to replace `signals.closed_score`.

        It is on the eye net's scale, and NaN where the review in `folder` stores no eye.
        """
        ...
