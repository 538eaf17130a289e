"""Decide what each long lowering of the lids is: a microsleep, a possible one, or a look down.

The deepest looks down are closed in every single frame. What tells them apart is how they begin
and last: in a glance the head moves with the lids, and in sleep the lids go first. This step is
the same whichever classifier gave the per-frame probabilities, and whatever measured the signals.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..signals import Intervals, Mask, Series, moving_mean
from ..utils import expit
from .classifiers.interface import Probabilities
from .closures import LONG_CLOSURE_S, MAX_FLICKER_S, MAX_GAP_S, ClosureCandidates
from .normalisation import NormalisedSignals
from .states import Detection, EyeState
from .temporal_model import Weights, compute_log_odds

COUNTED_FROM, POSSIBLE_FROM = 0.6, 0.25
"""The probability of a closure from which it is a microsleep, and a possible one."""
NEVER_DISMISSED_S = 2.5
"""Eyes that look closed for this long go to the reviewer, whatever the head does."""
MAX_LOST_S, MAX_LOST_BETWEEN_S = 3.0, 15.0
"""How much unknown time joins a closure: after it, and if the eyes are then still closed."""
MIN_LOST_S = 0.7
SEEN_S, SHARE_NOT_BLINKS = (0.07, 0.35), (0.25, 0.7)
"""Of eyes that are lost after being closed for so long, the share taken not to be blinking."""
LID_TRAVEL_S = 0.35
DOWN_DEGREES, ASIDE_DEGREES = 6, 15
"""How far from their usual direction the head and gaze must be to explain lowered lids."""
GAZE_PER_CLOSURE = 9
"""The degrees by which a lid that closes drags the measured gaze down with it."""
LOOKS_CLOSED = 0.3
"""From this probability of closed, a frame in a look down is unknown and not open."""
POOR_LIGHT_LOWERED = 0.5
"""In poor light, lids with these log-odds of being lowered are not called open."""


class Lowerings(NamedTuple):
    """The eye states once the long lowerings are settled, and the events among them."""

    state: NDArray[np.int8]
    confidence: Series
    possible_microsleeps: list[Detection]
    look_downs: list[Detection]


def settle_lowerings(
    state: NDArray[np.int8],
    probabilities: Probabilities,
    normalised: NormalisedSignals,
    yawning: Mask,
    weights: Weights,
) -> Lowerings:
    """Judge the long lowerings in the per-frame `state`, and rewrite their frames to match.

    A microsleep becomes one run of closed frames, and a possible one unknown. A look down is open,
    or unknown where it looks closed. Closures in a yawn are left as they are.
    """
    times, visible = normalised.times, normalised.any_eye_visible
    p_closed = probabilities[:, EyeState.CLOSED]
    candidates = ClosureCandidates(normalised, probabilities)
    state = _separate_closures(state, candidates.all, normalised)
    confidence = probabilities[np.arange(len(state)), np.minimum(state, EyeState.CLOSED)]

    long = candidates.long
    long = long[long.mean(~yawning) * long.duration_s > LONG_CLOSURE_S]
    features = candidates.compute_features(long)
    p_long = expit(compute_log_odds(weights, features))
    counted = (p_long >= COUNTED_FROM) & (candidates.seen_s(long) > LONG_CLOSURE_S)
    # Length alone is no proof: narrow eyes can look nearly closed for a whole drive.
    counted &= (features["evidence"] > 0) & (features["one_eye_open"] < 0.5)
    possible = (p_long >= POSSIBLE_FROM) | (long.duration_s > NEVER_DISMISSED_S)
    # The few unknown frames in a microsleep stay unknown, and the event logic bridges them.
    asleep = long[counted].mask
    state[asleep & visible] = EyeState.CLOSED
    p_closure = _per_frame(long, p_long)
    confidence[asleep] = p_closure[asleep]

    doubtful = long[possible & ~counted].mask
    for unseen, p_unseen in (
        _find_closed_then_lost(candidates, long[counted], normalised, weights),
        _find_closed_before_holes(candidates, normalised, weights),
        _find_dimly_closed(candidates, weights),
    ):
        chosen = (p_unseen >= POSSIBLE_FROM) & (unseen.mean(yawning) < 0.5)
        doubtful |= unseen[chosen].mask & ~asleep
        p_closure = np.fmax(p_closure, _per_frame(unseen[chosen], p_unseen[chosen]))
    doubts = _with_lid_travel(Intervals.from_mask(doubtful, times), state)
    doubts = doubts[(doubts.duration_s > LONG_CLOSURE_S) | times.hole_after[doubts.last]]
    state[doubts.mask] = EyeState.UNKNOWN
    state[_find_ends_of_frozen_blinks(state, asleep, normalised).mask] = EyeState.UNKNOWN

    dismissed = long[~possible].mask & ~doubts.mask
    looks = _find_looks(state, dismissed, yawning, normalised)
    looking = looks.mask
    is_open = visible & (p_closed < LOOKS_CLOSED) & ~dismissed
    state[looking] = np.where(is_open, EyeState.OPEN, EyeState.UNKNOWN)[looking]
    confidence[looking] = np.minimum(1 - p_closed, COUNTED_FROM)[looking]
    state[_find_lowered_in_poor_light(normalised) & (state == EyeState.OPEN)] = EyeState.UNKNOWN
    winking = looks.mean(candidates.one_eye_open) > 0.5
    head_up = _downness(looks, normalised) < -DOWN_DEGREES
    down = looks[(looks.duration_s > LONG_CLOSURE_S) & ~winking & ~head_up]
    p_awake = 1 - np.where(dismissed, p_closure, p_closed)
    return Lowerings(state, confidence, _detect(doubts, p_closure), _detect(down, p_awake))


def _separate_closures(
    state: NDArray[np.int8], closures: Intervals, normalised: NormalisedSignals
) -> NDArray[np.int8]:
    """Make each closure an event of its own, or two blinks would add up to a microsleep."""
    times, state = normalised.times, state.copy()
    state[(state == EyeState.CLOSED) & ~closures.mask] = EyeState.PARTIAL
    gaps = Intervals(closures.last[:-1] + 1, closures.first[1:] - 1, times)
    gaps = gaps[gaps.last >= gaps.first]
    closure = np.nan_to_num(moving_mean(normalised.closure, times, MAX_FLICKER_S / 2), nan=np.inf)
    joined = gaps.mean(state == EyeState.OPEN) * gaps.duration_s <= 1.1 * MAX_FLICKER_S
    for first, last in gaps[joined]:
        widest_first = first + np.argsort(closure[first : last + 1], kind="stable")
        enough = np.searchsorted(np.cumsum(times.durations[widest_first]), 1.1 * MAX_FLICKER_S)
        opened = widest_first[: enough + 1]
        state[opened[state[opened] == EyeState.PARTIAL]] = EyeState.OPEN
    return state


def _find_closed_then_lost(
    candidates: ClosureCandidates,
    counted: Intervals,
    normalised: NormalisedSignals,
    weights: Weights,
) -> tuple[Intervals, Series]:
    """Find the closures that run into unknown time, each with that time and its probability."""
    times = normalised.times
    closures = candidates.all
    losses = Intervals.from_mask(~normalised.any_eye_visible, times)
    next_loss = np.searchsorted(losses.first, closures.last)
    closures, losses = closures[next_loss < len(losses)], losses[next_loss[next_loss < len(losses)]]
    adjacent = losses.start_s - closures.end_s <= MAX_FLICKER_S
    closures, losses = closures[adjacent], losses[adjacent]
    again = losses.widened(0, MAX_FLICKER_S + times.interval).overlaps(candidates.all)
    again &= losses.duration_s <= MAX_LOST_BETWEEN_S
    last = np.where(again, losses.last, losses.truncated(MAX_LOST_S).last)
    lost = Intervals(closures.first, last, times)
    p_closure = _score_cut_off_closures(candidates, closures, again, weights)
    lasting = lost.duration_s > np.where(again, LONG_CLOSURE_S, MIN_LOST_S)
    # What is seen of the same closure afterwards belongs to it too.
    sequels = candidates.all
    rows = np.searchsorted(sequels.first, losses.last, side="right").clip(max=len(sequels) - 1)
    continued = again & (np.abs(sequels.start_s[rows] - losses.end_s) <= MAX_FLICKER_S)
    lost = Intervals(lost.first, np.where(continued, sequels.last[rows], last), times)
    lasting |= continued & (lost.duration_s > LONG_CLOSURE_S)
    # A camera freezes whatever the eyes do, so what is no longer than a blink is one.
    frozen = losses.mean(normalised.signals.pictures.frozen) > 0.5
    lasting &= ~frozen | (candidates.seen_s(lost) > SEEN_S[1])
    # A microsleep is listed already, so its lost time is added only if the eyes are still closed.
    lasting &= again | ~closures.overlaps(counted)
    return lost[lasting], p_closure[lasting]


def _find_closed_before_holes(
    candidates: ClosureCandidates, normalised: NormalisedSignals, weights: Weights
) -> tuple[Intervals, Series]:
    """Find the closures that end because frames or rows are missing, with their probabilities."""
    closures = candidates.all[normalised.times.hole_after[candidates.all.last]]
    again = np.isin(closures.last + 1, candidates.all.first)
    return closures, _score_cut_off_closures(candidates, closures, again, weights)


def _score_cut_off_closures(
    candidates: ClosureCandidates, closures: Intervals, closed_again: Mask, weights: Weights
) -> Series:
    """Return the probability that each closure went on after the eyes were lost."""
    # The duration was not seen, and a dropping head is just how a sleeper's eyes get lost.
    unseen = dict.fromkeys(("log_duration", "head_drop", "head_low"), np.zeros(len(closures)))
    features = {**candidates.compute_features(closures), **unseen}
    seen_s = np.where(closed_again, np.inf, closures.duration_s)
    return expit(compute_log_odds(weights, features)) * np.interp(seen_s, SEEN_S, SHARE_NOT_BLINKS)


def _find_dimly_closed(candidates: ClosureCandidates, weights: Weights) -> tuple[Intervals, Series]:
    """Find where eyes that are too hard to see to have a state nevertheless look closed."""
    dim = candidates.dim
    features = {**candidates.compute_features(dim), "evidence": np.zeros(len(dim))}
    return dim, np.minimum(expit(compute_log_odds(weights, features)), 0.5)


def _find_ends_of_frozen_blinks(
    state: NDArray[np.int8], asleep: Mask, normalised: NormalisedSignals
) -> Intervals:
    """Find the rest of each blink in which the picture froze, which is not another blink."""
    frozen, times = normalised.signals.footage.frozen, normalised.times
    lowered = Intervals.from_mask((state == EyeState.PARTIAL) | (state == EyeState.CLOSED), times)
    in_blink = frozen[np.isin(frozen.first - 1, lowered.last)]
    ends = lowered[np.isin(lowered.first - 1, in_blink.last)]
    return ends[(ends.duration_s <= LONG_CLOSURE_S) & ~ends.any(asleep)]


def _find_lowered_in_poor_light(normalised: NormalisedSignals) -> Mask:
    """Mark where lids stay low in light so poor that closed eyes flicker to open."""
    signals, times = normalised.signals, normalised.times
    if not (poor := signals.footage.poorly_lit).any():
        return poor
    lowered = moving_mean(normalised.mean_of_eyes(signals["lowered_score"]), times, MAX_GAP_S)
    doubts = Intervals.from_mask(poor & (lowered > POOR_LIGHT_LOWERED), times)
    return doubts[doubts.duration_s > LONG_CLOSURE_S + MAX_GAP_S].mask


def _with_lid_travel(closures: Intervals, state: NDArray[np.int8]) -> Intervals:
    """Add the lids' way down and up, which would otherwise be half blinks."""
    near = closures.widened(LID_TRAVEL_S, LID_TRAVEL_S).mask & (state == EyeState.PARTIAL)
    whole = Intervals.from_mask(closures.mask | near, closures.times)
    return whole[whole.overlaps(closures)]


def _find_looks(
    state: NDArray[np.int8], dismissed: Mask, yawning: Mask, normalised: NormalisedSignals
) -> Intervals:
    """Find the lowerings that are not closures, or are explained by where the driver looks."""
    times = normalised.times
    closed = Intervals.from_mask((state == EyeState.CLOSED) & ~dismissed, times)
    # The blink that often goes with a glance keeps its edges.
    blinking = closed.widened(MAX_FLICKER_S, 2 * MAX_FLICKER_S).mask
    held = Intervals.from_mask(((state == EyeState.PARTIAL) & ~blinking) | dismissed, times)
    down = np.fmax(_downness(held, normalised) / DOWN_DEGREES, 0)
    away = down + np.nan_to_num(np.abs(held.mean(normalised.yaw))) / ASIDE_DEGREES > 1
    explained = away & (held.duration_s > LID_TRAVEL_S) & (held.mean(yawning) < 0.5)
    return held[held.any(dismissed) | explained]


def _downness(intervals: Intervals, normalised: NormalisedSignals) -> Series:
    """Return the degrees by which the head and gaze together point lower than usual."""
    drag = GAZE_PER_CLOSURE * normalised.mean_of_eyes(normalised.closure_by_lids)
    gaze = np.minimum(np.nan_to_num(normalised.gaze_up + drag), 0)
    return -intervals.mean(np.nan_to_num(normalised.pitch) + gaze)


def _per_frame(intervals: Intervals, values: Series) -> Series:
    """Spread each interval's value over its frames. The others are NaN."""
    spread = np.full(len(intervals.mask), np.nan)
    spread[intervals.indices] = np.repeat(values, intervals.last - intervals.first + 1)
    return spread


def _detect(intervals: Intervals, probabilities: Series) -> list[Detection]:
    means = intervals.mean(probabilities).tolist()
    return [Detection(*pair, mean) for pair, mean in zip(intervals, means, strict=True)]
