"""Closures longer than any that a net learned from.

Nothing holds a net to sense outside its examples: one can read ten seconds of shut eyes as awake.
"""

from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...signals.intervals import Seconds
from ..drive_data import DriveData

ORDINARY_S, NEVER_ORDINARY_S, RAMP_S = 3.0, 10.0, 3.0


class LongClosureRule(NamedTuple):
    from_s: float
    level: float
    """What the figure rises to, over `RAMP_S` more of closure."""

    @classmethod
    def fit(cls, closures_s: Seconds, level: float) -> Self:
        return cls(float(np.clip(closures_s.max(), ORDINARY_S, NEVER_ORDINARY_S)), level)

    def correction(self, figures: NDArray[np.float64], closures_s: Seconds) -> NDArray[np.float64]:
        share = np.clip((closures_s - self.from_s) / RAMP_S, 0, 1)
        return share * np.maximum(self.level - figures, 0)


def longest_closure(drive: DriveData, start_s: Seconds, end_s: Seconds) -> Seconds:
    """The most closed time of one blink inside each window.

    Ordinary blinks and yawns give 0, as does one eye shut, unless the reviewer has had a say.
    """
    blinks, longest = drive.findings.blinks, np.zeros(len(end_s))
    in_yawn = drive.findings.yawn_time.covers(blinks.start_s, blinks.end_s)
    for row in np.flatnonzero((blinks.closed_s > ORDINARY_S) & ~in_yawn):
        first, last = np.searchsorted(drive.times.starts, [blinks.start_s[row], blinks.end_s[row]])
        one_eyed = any(start < last and end >= first for start, end in drive.model.one_eyed)
        if one_eyed and not drive.corrected[first:last].any():
            continue
        inside = np.maximum(start_s, blinks.start_s[row]), np.minimum(end_s, blinks.end_s[row])
        longest = np.maximum(longest, blinks.runs.closed.between(*inside))
    return longest
