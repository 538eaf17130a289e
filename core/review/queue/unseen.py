"""Find the stretches in which nobody saw the eyes, and decide which of them could hide sleep.

They follow from the model's output alone, so no edit adds one or changes its place in the queue.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...events import (
    DURATION_TOLERANCE_S,
    NORMAL_BLINK_S,
    SHORTEST_SLEEP_S,
    Runs,
    find_blinks,
    find_gaps,
    list_detected_lowerings,
)
from ...eyes import EventKind, EyeState
from ...signals import IndexArray, Intervals, Mask, Seconds, Unseen
from ..state import ReviewState
from ..trim import fill_outside

LONG_S = {Unseen.NO_FACE: 3.0, Unseen.UNCLEAR: 3.0, Unseen.HIDDEN: 5.0, Unseen.TURNED_AWAY: 10.0}
"""From when a stretch is long, by its cause. Alert drivers look round and touch their faces.

The other causes are the camera's, and a stretch of those is long once it could hide a microsleep.
"""
LISTED_S = 2.0
"""A stretch that is neither long nor suspicious is still listed, outside the default queue."""
TOUCHING_S, JOINED_S = 0.1, 0.5
"""How little seen time is a flicker within one loss of the eyes, and within one stretch."""
FOLLOW_UP_S = 2.0
"""How soon after a long closure or a nod the eyes must be lost, for that to be suspicious."""

_LONG_S = np.array([LONG_S.get(cause, SHORTEST_SLEEP_S) for cause in (Unseen.UNCLEAR, *Unseen)])


@dataclass(frozen=True, eq=False)
class UnseenStretches:
    """A table of unseen stretches, in order."""

    frames: Intervals
    """Where frames are missing, this reaches to the frames on either side."""
    start_s: Seconds
    end_s: Seconds
    cause: NDArray[np.uint8]
    long: Mask
    suspicious: Mask
    unknown: Intervals
    """The model's unknown frames, without those of its possible microsleeps and look-downs."""
    stretch_of_unknown: IndexArray
    """The row that each of the `unknown` is in. A hole alone has none."""

    @classmethod
    def none(cls) -> Self:
        empty, no_s, no = Intervals.from_pairs([]), np.empty(0), np.empty(0, bool)
        return cls(empty, no_s, no_s, np.empty(0, np.uint8), no, no, empty, empty.first)

    @classmethod
    def find(cls, state: ReviewState) -> Self:
        times, gaps = state.times, find_gaps(state.times)
        unknown, flanks = find_unknown_frames(state), Intervals(gaps.before, gaps.before + 1)
        missing = flanks.within(Intervals.from_pairs([state.trim_range]))
        missing &= ~flanks.overlaps(state.left_out)
        missing &= ~flanks.within(list_detected_lowerings(state.model))
        start_s = np.append(unknown.start_s, gaps.start_s[missing])
        if not len(start_s):
            return cls.none()
        order = np.argsort(start_s, kind="stable")
        pieces, start_s = Intervals.concatenate(unknown, flanks[missing])[order], start_s[order]
        # A stall may lie within unknown frames.
        end_s = np.maximum.accumulate(np.append(unknown.end_s, gaps.end_s[missing])[order])
        seen_s = np.append(np.inf, start_s[1:] - end_s[:-1])
        losses, heads = np.flatnonzero(seen_s > TOUCHING_S), np.flatnonzero(seen_s > JOINED_S)
        stretch = np.empty(len(order), np.intp)
        stretch[order] = np.cumsum(seen_s > JOINED_S) - 1

        by_cause = np.zeros((len(heads), len(_LONG_S)))
        indices = unknown.indices
        rows = np.repeat(stretch[: len(unknown)], unknown.last - unknown.first + 1)
        causes = state.signals.footage.reasons(unknown.mask)[indices]
        shown_s = gaps.seen_until(indices, times) - times.starts[indices]
        np.add.at(by_cause, (rows, causes), shown_s)
        missing_s = (gaps.end_s - gaps.start_s)[missing]
        np.add.at(by_cause[:, Unseen.NOT_RECORDED], stretch[len(unknown) :], missing_s)
        long = (by_cause / (_LONG_S + DURATION_TOLERANCE_S)).sum(axis=1) > 1
        long |= by_cause.sum(axis=1) > max(state.duration_s / 2, SHORTEST_SLEEP_S)

        suspect = _could_hide_sleep(state, start_s[losses], np.maximum.reduceat(end_s, losses))
        suspicious = np.logical_or.reduceat(suspect, np.searchsorted(losses, heads))
        kept = long | suspicious | (by_cause.sum(axis=1) > LISTED_S + DURATION_TOLERANCE_S)
        frames = Intervals(
            np.minimum.reduceat(pieces.first, heads), np.maximum.reduceat(pieces.last, heads)
        )
        stretch = stretch[: len(unknown)]
        return cls(
            frames[kept],
            start_s[heads][kept],
            np.maximum.reduceat(end_s, heads)[kept],
            by_cause.argmax(axis=1).astype(np.uint8)[kept],
            long[kept],
            suspicious[kept],
            unknown[kept[stretch]],
            (np.cumsum(kept) - 1)[stretch[kept[stretch]]],
        )

    def all_within(self, others: Intervals) -> Mask:
        """Mark the stretches whose unknown frames, if they have any, all lie in `others`."""
        outside = ~self.unknown.within(others)
        return np.bincount(self.stretch_of_unknown[outside], minlength=len(self.frames)) == 0

    @property
    def has_frames(self) -> Mask:
        return np.bincount(self.stretch_of_unknown, minlength=len(self.frames)) > 0


def find_unknown_frames(state: ReviewState) -> Intervals:
    """Return the drive's frames to which the model gives neither an eye state nor an event."""
    unknown = fill_outside(state.model.state == EyeState.UNKNOWN.value, state.trim_range, False)
    explained = Intervals.concatenate(list_detected_lowerings(state.model), state.left_out)
    return Intervals.from_mask(unknown, state.times).subtract(explained)


def _could_hide_sleep(state: ReviewState, start_s: Seconds, end_s: Seconds) -> Mask:
    """Mark the losses of the eyes that begin or end with closing eyes, or go with a nod."""
    model, times, lost_s = state.model, state.times, end_s - start_s - DURATION_TOLERANCE_S
    runs = Runs.from_codes(model.state, times)

    def is_near(events: Intervals, before_s: float, after_s: float) -> Mask:
        begun = np.searchsorted(np.sort(events.start_s), end_s + after_s)
        return begun > np.searchsorted(np.sort(events.end_s), start_s - before_s)

    def detected(kind: EventKind) -> Intervals:
        return Intervals.from_pairs(model.intervals(kind), times)

    blinks = find_blinks(runs)
    closures = Intervals(runs.first[blinks.first_run], runs.last[blinks.last_run], times)
    closures = closures[blinks.closed_s > SHORTEST_SLEEP_S + DURATION_TOLERANCE_S]
    closures = Intervals.concatenate(closures, detected(EventKind.POSSIBLE_MICROSLEEP))
    follows_sleep = is_near(closures, FOLLOW_UP_S, TOUCHING_S) & (lost_s > SHORTEST_SLEEP_S)
    nodding = is_near(detected(EventKind.NOD), FOLLOW_UP_S, JOINED_S) & (lost_s > NORMAL_BLINK_S)

    # A blink in which a tracker loses the eyes is too short to be sleep, even with that time.
    lowered = runs.cumulative_duration(runs.lids_down)
    closed_s, touches = runs.closed.between(start_s, end_s), np.zeros(len(lost_s), bool)
    for edge_s, side in (start_s, -1), (end_s, 1):
        closing = lowered.between(*np.sort([edge_s, edge_s + side * TOUCHING_S], axis=0)) > 1e-6
        beside = np.sort([edge_s, edge_s + side * SHORTEST_SLEEP_S], axis=0)
        closed_s += closing * runs.closed.between(*beside)
        touches |= closing
    has_row = is_near(closures, TOUCHING_S, TOUCHING_S)
    return follows_sleep | nodding | (touches & ~has_row & (lost_s + closed_s > SHORTEST_SLEEP_S))
