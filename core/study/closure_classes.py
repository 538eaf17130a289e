"""Class closures by how long the eyes stayed shut without a break, after Euro NCAP."""

from typing import NamedTuple

import numpy as np

from ..events import DURATION_TOLERANCE_S
from ..signals import IndexArray, Seconds

SLEEP_CLASS = 2
"""The index of the first class that counts as sleep."""


class ClosureClasses(NamedTuple):
    """Where each class begins, in seconds."""

    microsleep_s: float = 1.0
    sleep_s: float = 3.0
    unresponsive_s: float = 6.0

    @property
    def labels(self) -> list[str]:
        """A name for each class, starting with that of the closures too short for any."""
        return [
            f"under {self.microsleep_s:g} s",
            f"microsleep, {self.microsleep_s:g} to {self.sleep_s:g} s",
            f"sleep, {self.sleep_s:g} to {self.unresponsive_s:g} s",
            f"unresponsive, from {self.unresponsive_s:g} s",
        ]

    def classify(self, unbroken_s: Seconds) -> IndexArray:
        """Return each closure's index into `labels`."""
        return np.searchsorted(self, unbroken_s + DURATION_TOLERANCE_S, "right")
