"""Match a study's warnings with its closures, and find the warnings that were false."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from ...attachments import match_warnings
from ...signals import Mask, Seconds
from ...utils import fold_text
from ..pool import StudyPool
from ..timeline import Certainty, DriveTimeline
from .settings import ValidationSettings


class Response(IntEnum):
    """What the system did about a closure."""

    IN_TIME = 0
    LATE = 1
    MISSED = 2

    @property
    def label(self) -> str:
        return self.name.lower().replace("_", " ")


class ClosureMatches(NamedTuple):
    """Columns to go with the pool's `closures` and `warnings`."""

    delay_s: Seconds
    response: NDArray[np.int8]
    is_false: Mask
    """A warning near no closure, while the eyes were seen, or one that a reviewer rejected."""
    is_undecided: Mask
    """A warning of a closure that awaits its verdict, or one while the eyes were unseen."""

    @classmethod
    def find(cls, pool: StudyPool, settings: ValidationSettings) -> Self:
        parts = [_match_drive(timeline, settings) for timeline in pool.timelines if timeline]
        empty = np.empty(0), np.empty(0, np.int8), np.empty(0, bool), np.empty(0, bool)
        return cls(*map(np.concatenate, zip(empty, *parts, strict=True)))


def select_warnings(timeline: DriveTimeline, types: Sequence[str]) -> Mask:
    """Mark a drive's warnings of these types or, with none, of those that its own rules count."""
    wanted = set(map(fold_text, types or (timeline.rules.warning_types if timeline.rules else ())))
    counted = [not wanted or fold_text(each) in wanted for each in timeline.warning_types]
    return np.array(counted, bool)[timeline.warnings["type"]]


def _match_drive(timeline: DriveTimeline, settings: ValidationSettings) -> ClosureMatches:
    closures = timeline.closures
    matches = ClosureMatches(
        np.full(len(closures), np.nan),
        np.full(len(closures), Response.MISSED, np.int8),
        *np.zeros((2, len(timeline.warnings)), bool),
    )
    if timeline.rules is None:
        return matches
    rules, counted = (
        settings.override(timeline.rules),
        select_warnings(timeline, settings.closure_warnings),
    )
    warnings = timeline.warnings[counted]
    counts, confirmed, any_closure = (
        match_warnings(
            rows["start_s"], rows["end_s"], warnings["start_s"], warnings["end_s"], rules
        )
        for rows in (
            closures[closures["certainty"] <= most]
            for most in (Certainty.UNREVIEWED, Certainty.CONFIRMED, Certainty.POSSIBLE)
        )
    )
    # Matched as in the drive's own export, so that a confirmed closure takes no other's warning.
    matched = closures["certainty"] != Certainty.POSSIBLE
    matches.delay_s[matched] = counts.delay_s
    matches.response[matched] = np.select(
        [counts.in_time, np.isfinite(counts.delay_s)],
        [Response.IN_TIME, Response.LATE],
        Response.MISSED,
    )
    in_question = warnings["in_drive"] & ~confirmed.explained & ~warnings["justified"]
    false = ~any_closure.explained & (warnings["eyes_seen"] | warnings["rejected"])
    matches.is_false[counted] = in_question & false
    matches.is_undecided[counted] = in_question & ~false
    return matches
