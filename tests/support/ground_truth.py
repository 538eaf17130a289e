"""What an analysis ought to find in a drawn drive."""

from typing import NamedTuple

import numpy as np

from lidwatch.core.eyes.states import EyeState

CLOSED_FROM = 0.8
PARTIAL_FROM = 0.35
"""Shares of the open aperture that the lid covers."""
STEP_S = 0.001


class TrueEvent(NamedTuple):
    """A time for which the eyes are partial or closed."""

    start_s: float
    end_s: float
    closed_s: float


def true_states(drive, times):
    times = np.asarray(times, np.float64)
    covered, absent = drive.covered(times), np.zeros(len(times), bool)
    for start, end in drive.absences:
        absent |= (start <= times) & (times < end)
    return np.select(
        [absent, covered >= CLOSED_FROM, covered >= PARTIAL_FROM],
        [EyeState.UNKNOWN, EyeState.CLOSED, EyeState.PARTIAL],
        EyeState.OPEN,
    ).astype(np.int8)


def true_events(drive):
    """What can be seen of the closures, to the millisecond, whatever the frame rate."""
    states = true_states(drive, drive.times(1 / STEP_S))
    closed = states == EyeState.CLOSED
    lowered = closed | (states == EyeState.PARTIAL)
    edges = np.flatnonzero(np.diff(lowered, prepend=False, append=False)).reshape(-1, 2)
    return [
        TrueEvent(on * STEP_S, off * STEP_S, int(closed[on:off].sum()) * STEP_S)
        for on, off in edges.tolist()
    ]
