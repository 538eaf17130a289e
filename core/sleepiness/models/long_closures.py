"""Raise a temporal model's prediction for closures longer than any that it was trained on.

A net is unreliable outside its examples: one can read ten seconds of closed eyes as awake.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...signals import Intervals, Seconds
from ..drive_data import DriveData

ORDINARY_S, NEVER_ORDINARY_S, RAMP_S = 3.0, 10.0, 3.0


class LongClosureRule(NamedTuple):
    """Raises a prediction towards `level` once a closure outlasts `from_s`."""

    from_s: float
    level: float
    """What the prediction rises to, over a further `RAMP_S` of closure."""

    @classmethod
    def fit(cls, closures_s: Seconds, level: float) -> Self:
        """Start the rule where the closures of the training windows end."""
        return cls(float(np.clip(closures_s.max(), ORDINARY_S, NEVER_ORDINARY_S)), level)

    def correction(
        self, predictions: NDArray[np.float64], closures_s: Seconds
    ) -> NDArray[np.float64]:
        """Return what to add to each prediction, given its window's longest closure."""
        share = np.clip((closures_s - self.from_s) / RAMP_S, 0, 1)
        return share * np.maximum(self.level - predictions, 0)


def longest_closure(drive: DriveData, start_s: Seconds, end_s: Seconds) -> Seconds:
    """Return the longest closed time of any one blink inside each window, in seconds.

    Ordinary blinks and closures in yawns give 0. So does one closed eye, unless the reviewer has
    set or confirmed it.
    """
    blinks, longest = drive.findings.blinks, np.zeros(len(end_s))
    in_yawn = drive.findings.overrides.ignored_by_ors
    one_eyed = Intervals.from_pairs(drive.model.one_eyed)
    for row in np.flatnonzero((blinks.closed_s > ORDINARY_S) & ~in_yawn):
        first, stop = np.searchsorted(drive.times.starts, [blinks.start_s[row], blinks.end_s[row]])
        frames = Intervals.from_pairs([(first, stop - 1)])
        if frames.overlaps(one_eyed).item() and not drive.corrected[first:stop].any():
            continue
        inside = np.maximum(start_s, blinks.start_s[row]), np.minimum(end_s, blinks.end_s[row])
        longest = np.maximum(longest, blinks.runs.closed.between(*inside))
    return longest
