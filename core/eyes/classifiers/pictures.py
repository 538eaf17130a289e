"""What a classifier provides if the stored signals are not enough for it."""

from pathlib import Path
from typing import Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ...jobs import Job
from ...signals.signals import Signals
from ...video.recording import Recording


@runtime_checkable
class ReadsPictures(Protocol):
    def score_eyes(
        self, recording: Recording, folder: Path, signals: Signals
    ) -> Job[NDArray[np.float32]]:
        """A closed score for each frame and eye, to stand in for `signals.closed_score`.

        It is on the eye net's scale, and NaN where the review in `folder` stores no eye.
        """
        ...
