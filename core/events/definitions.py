"""The definitions of a microsleep and of PERCLOS, which each review can choose."""

from dataclasses import dataclass
from enum import StrEnum

import numpy as np
from numpy.typing import NDArray

from ..eyes import BLINK_KINDS, EventKind
from ..signals import Seconds
from ..utils import LidwatchError

DURATION_TOLERANCE_S = 0.0015
"""Lets 9 frames at 29.97 fps, or times rounded to a millisecond, count as 300 ms."""
NORMAL_BLINK_S = 0.3
SHORTEST_SLEEP_S = 0.5
"""The published limit, for the rules that must not change with a review's own threshold."""
MICROSLEEP_RANGE_MS = (300, 60_000)
PERCLOS_WINDOW_RANGE_S = (10, 3600)
_KIND_DTYPE = np.array(list(EventKind)).dtype
"""Wide enough for the name of any kind, since NumPy cuts longer text without a word."""


class MicrosleepRule(StrEnum):
    """Which time is compared with the microsleep threshold."""

    CLOSED = "closed"
    """The time spent fully closed."""
    DURATION = "duration"
    """The whole blink, from open to open."""


@dataclass(frozen=True)
class Definitions:
    """A review's thresholds for microsleeps and PERCLOS, stored under these field names."""

    microsleep_rule: MicrosleepRule = MicrosleepRule.CLOSED
    microsleep_ms: float = 500
    perclos_window_s: float = 60
    perclos_counts_blinks: bool = True

    def __post_init__(self) -> None:
        for name, value, (low, high), unit in (
            ("microsleep threshold", self.microsleep_ms, MICROSLEEP_RANGE_MS, "ms"),
            ("PERCLOS window", self.perclos_window_s, PERCLOS_WINDOW_RANGE_S, "s"),
        ):
            if not low <= value <= high:
                raise LidwatchError(f"the {name} must be from {low} to {high} {unit}, not {value}")

    def classify_blinks(
        self, duration_s: Seconds, closed_s: Seconds, seen_s: Seconds | None = None
    ) -> NDArray[np.str_]:
        """Return the `EventKind` of each blink, from its duration and its closed time.

        If only `seen_s` of the duration was seen, no more than that counts towards a microsleep.
        """
        half = closed_s == 0
        by_duration = half | (self.microsleep_rule == MicrosleepRule.DURATION)
        measured_s = np.where(by_duration, duration_s if seen_s is None else seen_s, closed_s)
        microsleep = measured_s > self.microsleep_ms / 1000 + DURATION_TOLERANCE_S
        long = duration_s > NORMAL_BLINK_S + DURATION_TOLERANCE_S
        # BLINK_KINDS has three lengths of a full blink, and then the same of a half one.
        length = np.where(microsleep, 2, long)
        return np.array(BLINK_KINDS, _KIND_DTYPE).take(length + 3 * half)


PUBLISHED_DEFINITIONS = Definitions(MicrosleepRule.DURATION)
"""Lindberg and Claesson's kinds, which the blink features use whatever the review has chosen."""

# A preset holds the fields that it sets: `dataclasses.replace(definitions, **preset)`.
MICROSLEEP_PRESETS = {
    "Over 500 ms fully closed": {"microsleep_rule": MicrosleepRule.CLOSED, "microsleep_ms": 500},
    "Over 500 ms from open to open": {
        "microsleep_rule": MicrosleepRule.DURATION,
        "microsleep_ms": 500,
    },
    "Over 1 s fully closed": {"microsleep_rule": MicrosleepRule.CLOSED, "microsleep_ms": 1000},
}
PERCLOS_PRESETS = {
    "All closed time": {"perclos_counts_blinks": True},
    "Without normal blinks (P80)": {"perclos_counts_blinks": False},
}
