"""A monitoring system's warnings, and which microsleeps they answered."""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ..events import Events, EventStatus
from ..eyes import EventKind
from ..signals import Intervals, Mask, Seconds
from ..utils import format_count
from ..video import FrameTimes
from .records import AttachmentRules

ROUNDING_S = 1e-3
"""A log gives times to a millisecond at best."""


class WarningOutcome(StrEnum):
    IN_TIME = "in_time"
    LATE = "late"
    MISSED = "missed"


@dataclass(frozen=True, eq=False)
class Warnings:
    """A table of warnings on the drive's clock, sorted by start. A moment ends as it starts."""

    start_s: Seconds
    end_s: Seconds
    type: NDArray[np.object_]

    @classmethod
    def from_rows(cls, rows: Iterable[tuple[float, float, str]]) -> Self:
        table = np.array(sorted(rows), object).reshape(-1, 3)
        return cls(table[:, 0].astype(float), table[:, 1].astype(float), table[:, 2])

    def __len__(self) -> int:
        return len(self.start_s)

    def where(self, chosen: Mask) -> "Warnings":
        return Warnings(self.start_s[chosen], self.end_s[chosen], self.type[chosen])

    def between(self, start_s: float, end_s: float) -> "Warnings":
        """Select those that touch a time range."""
        return self.where((self.end_s >= start_s - ROUNDING_S) & (self.start_s <= end_s))

    def frames(self, times: FrameTimes) -> Intervals:
        """Return the frames on screen during each warning."""
        edges = np.searchsorted(times.starts, np.array([self.start_s, self.end_s]) + 1e-6, "right")
        first, last = np.maximum(edges - 1, 0)
        return Intervals(first, last, times)


class WarningMatch(NamedTuple):
    """How warnings pair with closures."""

    delay_s: Seconds
    """For each closure, the time from its start to the warning that answered it, or NaN."""
    in_time: Mask
    """For each closure."""
    explained: Mask
    """For each warning, whether it touches the tolerance round any closure."""


def match_warnings(
    start_s: Seconds,
    end_s: Seconds,
    warning_start_s: Seconds,
    warning_end_s: Seconds,
    rules: AttachmentRules,
) -> WarningMatch:
    """Pair closures with warnings. Both must be in order, and closures must not overlap.

    A warning's onset answers one closure: that in which it falls, else the one before, else the
    one after. A closure that begins while a warning sounds is answered too, with a negative delay.
    """
    if not len(start_s) or not len(warning_start_s):
        return WarningMatch(
            np.full(len(start_s), np.nan),
            np.zeros(len(start_s), bool),
            np.zeros(len(warning_start_s), bool),
        )
    opens, closes = start_s - rules.early_s - ROUNDING_S, end_s + rules.late_s + ROUNDING_S
    before = np.searchsorted(start_s - ROUNDING_S, warning_start_s, "right") - 1
    follows = (before >= 0) & (warning_start_s <= closes[before])
    precedes = warning_start_s >= np.append(opens, np.inf)[before + 1]
    answers = follows | precedes
    onset_s = np.full(len(start_s), np.nan)
    np.fmin.at(onset_s, np.where(follows, before, before + 1)[answers], warning_start_s[answers])

    # The first warning to end after a closure's start is the earliest that may still be sounding.
    sounding = np.searchsorted(np.maximum.accumulate(warning_end_s), start_s, "right")
    sounding_s = np.append(warning_start_s, np.inf)[sounding]
    deadline_s = end_s if rules.in_time_s is None else start_s + rules.in_time_s
    deadline_s = deadline_s + ROUNDING_S
    onset_s = np.where((sounding_s < start_s) & ~(onset_s <= deadline_s), sounding_s, onset_s)

    opened = np.searchsorted(opens, warning_end_s, "right")
    explained = opened > np.searchsorted(closes, warning_start_s)
    return WarningMatch(onset_s - start_s, onset_s <= deadline_s, explained)


@dataclass(frozen=True, eq=False)
class WarningScore:
    """How the warnings of one drive answered its events."""

    warned_after_s: Seconds
    """For each event, the delay of the warning that answered it, or NaN."""
    outcome: NDArray[np.str_]
    """For each event, a `WarningOutcome` if it is a microsleep that is not rejected, else ""."""
    warnings: Warnings
    unexplained: Warnings
    """The warnings with no microsleep, or possible one, in their tolerance."""

    @property
    def in_time(self) -> int:
        return int(np.count_nonzero(self.outcome == WarningOutcome.IN_TIME))

    @property
    def late(self) -> int:
        return int(np.count_nonzero(self.outcome == WarningOutcome.LATE))

    @property
    def missed(self) -> int:
        return int(np.count_nonzero(self.outcome == WarningOutcome.MISSED))

    @property
    def text(self) -> str:
        return (
            f"Microsleeps: {self.in_time:,} warned in time, {self.late:,} late, {self.missed:,}"
            f" missed. {format_count(len(self.unexplained), 'warning')} with no event."
        )

    @property
    def median_delay_s(self) -> float:
        """Over the microsleeps that were answered, or NaN."""
        delays = self.warned_after_s[(self.outcome != "") & np.isfinite(self.warned_after_s)]
        return float(np.median(delays)) if len(delays) else np.nan


def score_warnings(events: Events, warnings: Warnings, rules: AttachmentRules) -> WarningScore:
    """Find the warning of each microsleep and possible microsleep."""
    standing = events.status != EventStatus.REJECTED
    delay_s, outcome = np.full(len(events), np.nan), np.full(len(events), "", "U7")
    explained = np.zeros(len(warnings), bool)
    # One kind at a time, so that a possible microsleep never takes a counted one's warning.
    for kind in EventKind.MICROSLEEP, EventKind.POSSIBLE_MICROSLEEP:
        rows = np.flatnonzero(standing & (events.kind == kind))
        match = match_warnings(
            events.start_s[rows], events.end_s[rows], warnings.start_s, warnings.end_s, rules
        )
        delay_s[rows] = match.delay_s
        explained |= match.explained
        if kind is EventKind.MICROSLEEP:
            outcome[rows] = np.select(
                [match.in_time, np.isfinite(match.delay_s)],
                [WarningOutcome.IN_TIME, WarningOutcome.LATE],
                WarningOutcome.MISSED,
            )
    return WarningScore(delay_s, outcome, warnings, warnings.where(~explained))
