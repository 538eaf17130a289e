"""Relabel long lowerings of the lids that are downward glances or glare, not sleep.

Blinks are left alone: they are over too soon to be anything else.
"""

import numpy as np
from numpy.typing import NDArray

from ..signals import Intervals, Mask, moving_mean
from .normalisation import NormalisedSignals
from .states import EyeState

LONG_CLOSURE_S = 0.5
LEAD_S, ONSET_S, BLINK_S = 0.1, 0.4, 0.25
REOPENED, REOPENING_S = 0.35, 0.2
HEAD_DOWN, HEAD_ASIDE = 6, 9
"""Degrees from the usual pose."""
HEAD_TURN = 7
LONGEST_GLANCE_S, TURNING_S = 2.0, 0.8
GAZE_DOWN, GAZE_PER_CLOSURE = 6, 12
"""In degrees. A falling lid alone drags the measured iris down by the second value."""
MAX_DISAGREEMENT, APPEARS_CLOSED = 0.3, 0.5
MOSTLY = 0.4
CLOSED_SHARE = 0.9
STILL_OPEN = 0.55


def suppress_false_closures(
    state: NDArray[np.int8], normalised: NormalisedSignals
) -> tuple[NDArray[np.int8], Mask]:
    """Return the states without false long closures, and a mask of the possible glances."""
    state, closed = state.copy(), state == EyeState.CLOSED
    lowered = _find_long_lowerings(state, closed, normalised)
    aside = _looks_aside(lowered, closed, normalised)
    glancing = aside | _moves_with_lids(lowered, closed, normalised)
    _relabel_glances(state, lowered[glancing], aside[glancing], closed, normalised)
    state[_find_disagreements(lowered, closed, normalised).mask] = EyeState.UNKNOWN
    return state, lowered[glancing].mask


def _find_long_lowerings(
    state: NDArray[np.int8], closed: Mask, normalised: NormalisedSignals
) -> Intervals:
    times = normalised.times
    lowered = Intervals.from_mask(closed | (state == EyeState.PARTIAL), times).merged(0.07)
    # A blink often leads into a look down, so what follows a reopening is judged by itself.
    just_closed = Intervals.from_mask(closed, times).widened(0, REOPENING_S).mask
    reopened = just_closed & (normalised.closure < REOPENED)
    lowered = Intervals.from_mask(lowered.mask & ~reopened, times)
    return lowered[lowered.duration_s > LONG_CLOSURE_S]


def _moves_with_lids(lowered: Intervals, closed: Mask, normalised: NormalisedSignals) -> Mask:
    """Mark the lowerings where the head or gaze moves too. In sleep the lids go first."""
    head_away = (normalised.pitch < -HEAD_DOWN) | (np.abs(normalised.yaw) > HEAD_ASIDE)
    onset = lowered.truncated(ONSET_S)
    swings = [np.ptp(normalised.yaw[a : b + 1]) for a, b in onset.widened(LEAD_S, 0).pairs]
    head_moves = np.greater(swings, HEAD_TURN) | (onset.mean(head_away) > 0.25)
    gaze_down = normalised.gaze_up < -GAZE_DOWN - GAZE_PER_CLOSURE * normalised.closure
    never_shut = lowered.mean(closed) < MOSTLY
    return head_moves | (never_shut & (lowered.mean(gaze_down) > MOSTLY))


def _relabel_glances(
    state: NDArray[np.int8],
    glances: Intervals,
    aside: Mask,
    closed: Mask,
    normalised: NormalisedSignals,
) -> None:
    times = normalised.times
    steady = moving_mean(normalised.closure, times, 0.05)
    for (first, last), awake in zip(glances.pairs, aside, strict=True):
        frames = slice(first, last + 1)
        # Only where the lids are at their lowest can they be closed; the rest is the look itself.
        fully_closed = closed[frames] & (
            steady[frames] >= CLOSED_SHARE * min(np.nanmax(steady[frames]), 1)
        )
        if awake:  # All but the blink that goes with a turn of the head.
            fully_closed &= (
                times.starts[frames] < times.starts[first + closed[frames].argmax()] + BLINK_S
            )
        looking = normalised.any_eye_visible[frames] & (steady[frames] < STILL_OPEN)
        state[frames] = np.select(
            [fully_closed, looking], [EyeState.CLOSED, EyeState.OPEN], EyeState.UNKNOWN
        )


def _find_disagreements(
    lowered: Intervals, closed: Mask, normalised: NormalisedSignals
) -> Intervals:
    """Find long intervals in which the eyes look closed but the lids measure open."""
    times = normalised.times
    appearance = moving_mean(
        normalised.mean_of_eyes(normalised.closure_by_appearance), times, LONG_CLOSURE_S / 2
    )
    suspect = Intervals.from_mask(lowered.mask | (appearance > APPEARS_CLOSED), times)
    disputed = (suspect.mean(closed) < MOSTLY) & (
        suspect.mean(normalised.disagreement) > MAX_DISAGREEMENT
    )
    if normalised.signals.table_measure:
        # AU45 drifts above its rest between blinks, which the lids then vouch for.
        disputed &= ~suspect.any(
            closed & (normalised.mean_of_eyes(normalised.closure_by_lids) > APPEARS_CLOSED)
        )
    return suspect[disputed & (suspect.duration_s > LONG_CLOSURE_S)]


def _looks_aside(lowered: Intervals, closed: Mask, normalised: NormalisedSignals) -> Mask:
    """Mark the lowerings in which the head turns away and back, which a sleeper's does not."""
    away, turned = np.abs(normalised.yaw), np.zeros(len(lowered.first), bool)
    lasting = lowered.mean(closed) * lowered.duration_s > LONG_CLOSURE_S
    wider = lowered.widened(TURNING_S, TURNING_S)
    for row in np.flatnonzero(lasting & (lowered.duration_s < LONGEST_GLANCE_S)):
        first, last = lowered.first[row], lowered.last[row]
        furthest = np.quantile(away[first : last + 1][closed[first : last + 1]], 0.75)
        before, after = away[wider.first[row] : first + 1], away[last : wider.last[row] + 1]
        turned[row] = furthest > HEAD_TURN + max(np.fmin.reduce(before), np.fmin.reduce(after))
    return turned
