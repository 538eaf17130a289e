"""Run-length encode the eye states, so that later work grows with the blinks and not the frames."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..eyes import EyeState
from ..signals import CumulativeDuration, IndexArray, Intervals, Mask, Seconds
from ..video import FrameTimes
from .definitions import DURATION_TOLERANCE_S
from .gaps import find_gaps

SLIVER_S = 0.1
SLIVER_FRAMES = 2
"""A lowering of the lids beside a verdict is a sliver if it is within either length."""
TAIL_S = 1.0
"""So is the rest of a judged blink, up to this long, if no more than a sliver of it is closed."""


class LabelSource(IntEnum):
    """How a frame got its state. A frame's code is its source plus its `EyeState`.

    The review's log stores these names. The order matters too: every source from `CLEARED` on
    comes of a verdict, from `RESHAPED` on pins a blink, and from `CONFIRMED` on confirms one.
    """

    MODEL = 0
    SET = 4
    """Labelled by the reviewer."""
    CLEARED = 8
    """Part of a rejected blink or possible microsleep, or cut from a resized event."""
    POSSIBLE_SLEEP = 12
    """Part of a possible microsleep that was resized, split, merged or added."""
    RESHAPED_LOOK_DOWN = 16
    CONFIRMED_LOOK_DOWN = 20
    RESHAPED = 24
    """Part of a blink that was resized, or changed after it was confirmed."""
    RESHAPED_SLEEP = 28
    """Part of a blink that was changed after it was confirmed as a microsleep."""
    CONFIRMED = 32
    """Part of a confirmed blink, whose kind follows from the definitions."""
    CONFIRMED_IN_YAWN = 36
    """Part of a blink that was confirmed as part of a yawn."""
    CONFIRMED_SLEEP = 40
    """Part of a blink that was confirmed as a microsleep, whatever the definitions."""


STATE_BITS = 3
"""The bit mask that extracts the `EyeState` from a code."""


@dataclass(frozen=True, eq=False)
class Runs:
    """Runs of frames that share a code and have no gap between them, with a row for each."""

    code: NDArray[np.int8]
    first: IndexArray
    last: IndexArray
    start_s: Seconds
    end_s: Seconds
    longest_stall_s: float = 0
    """A longer gap between two runs is a hole."""

    @classmethod
    def from_codes(cls, codes: NDArray[np.int8], times: FrameTimes) -> "Runs":
        """Encode a code for each frame. A bare `EyeState` is a code too: the model's."""
        breaks = np.ones(len(codes), bool)
        np.not_equal(codes[1:], codes[:-1], out=breaks[:-1])
        gaps = find_gaps(times)
        breaks[gaps.before] = True
        last = np.flatnonzero(breaks)
        first = np.append(0, last[:-1] + 1)
        start_s = times.starts.take(first)
        # Faster than looking up every end: except at a gap, a run ends as the next begins.
        end_s = np.append(start_s[1:], times.duration)
        end_s[np.searchsorted(last, gaps.before)] = gaps.start_s
        stalls_s = (gaps.end_s - gaps.start_s)[~times.hole_after[gaps.before]]
        return cls(codes.take(first), first, last, start_s, end_s, stalls_s.max(initial=0))

    def select(self, rows: IndexArray, code: NDArray[np.int8]) -> "Runs":
        """Return some of the runs, with other codes."""
        columns = self.first[rows], self.last[rows], self.start_s[rows], self.end_s[rows]
        return Runs(code, *columns, self.longest_stall_s)

    @cached_property
    def state(self) -> NDArray[np.int8]:
        return self.code & np.int8(STATE_BITS)

    @cached_property
    def source(self) -> NDArray[np.int8]:
        """The `LabelSource` of each run."""
        return self.code - self.state

    @cached_property
    def duration_s(self) -> Seconds:
        return self.end_s - self.start_s

    @cached_property
    def after_hole(self) -> Mask:
        """The runs that follow a hole in the timestamps, and the first run."""
        return np.append(True, self.start_s[1:] - self.end_s[:-1] > self.longest_stall_s)

    @cached_property
    def before_hole(self) -> Mask:
        """The runs that precede a hole in the timestamps, and the last run."""
        return np.append(self.after_hole[1:], True)

    @cached_property
    def lids_down(self) -> Mask:
        """The runs that are partial or closed."""
        return self.has_state(EyeState.PARTIAL) | self.has_state(EyeState.CLOSED)

    @cached_property
    def usable(self) -> CumulativeDuration:
        """The time in which the eye state is known."""
        known = ~self.has_state(EyeState.UNKNOWN)
        after_gap = np.append(True, self.start_s[1:] > self.end_s[:-1])
        rows = Intervals.from_mask(known, split_before=after_gap)
        return CumulativeDuration(self.start_s[rows.first], self.end_s[rows.last])

    @cached_property
    def closed(self) -> CumulativeDuration:
        """The time in which the eyes are closed."""
        return self.cumulative_duration(self.has_state(EyeState.CLOSED))

    def has_state(self, state: EyeState) -> Mask:
        return self.state == state.value

    def has_source(self, source: LabelSource) -> Mask:
        return self.source == source.value

    def follows(self, chosen: Mask) -> Mask:
        """Mark the runs that come straight after a chosen one."""
        return np.append(False, chosen[:-1]) & ~self.after_hole

    def precedes(self, chosen: Mask) -> Mask:
        """Mark the runs that come straight before a chosen one."""
        return np.append(chosen[1:], False) & ~self.before_hole

    def cumulative_duration(self, chosen: Mask) -> CumulativeDuration:
        """Add up the time of the chosen runs, to be looked up by window."""
        rows = np.flatnonzero(chosen)
        return CumulativeDuration(self.start_s[rows], self.end_s[rows])

    def write_changes(self, codes: NDArray[np.int8]) -> None:
        """Update the per-frame codes that were encoded, where a run has another code by now."""
        rows = np.flatnonzero(codes.take(self.first) != self.code)
        frames = Intervals(self.first[rows], self.last[rows])
        codes[frames.indices] = np.repeat(self.code[rows], frames.last - frames.first + 1)

    def without_slivers(self, lowerings: Intervals, model: NDArray[np.int8]) -> "Runs":
        """Extend each verdict over what a later `model` adds at its edges: a sliver or a tail.

        A blink beside one of the model's `lowerings` is no sliver: the model told the two apart.
        """
        judged = self.source >= LabelSource.CLEARED.value
        lowered = self.lids_down & self.has_source(LabelSource.MODEL)
        rows = Intervals.from_mask(lowered, split_before=self.after_hole)
        after_verdict, before_verdict = self.follows(judged), self.precedes(judged)
        for beside, frames in (after_verdict, self.first - 1), (before_verdict, self.last + 1):
            beside[beside] = ~lowerings.contains(frames[beside])
        rows = rows[after_verdict[rows.first] | before_verdict[rows.last]]
        brief = self.end_s[rows.last] - self.start_s[rows.first] <= SLIVER_S + DURATION_TOLERANCE_S
        brief |= self.last[rows.last] - self.first[rows.first] < SLIVER_FRAMES
        slivers = rows[brief | self._are_tails(rows, model, after_verdict, before_verdict)]
        if not len(slivers):
            return self
        first, last = slivers.first, slivers.last
        verdict = self.code[np.where(after_verdict[first], first - 1, last + 1)]
        hidden = verdict == LabelSource.CLEARED + EyeState.UNKNOWN
        hidden |= verdict == LabelSource.POSSIBLE_SLEEP + EyeState.UNKNOWN
        cleared = LabelSource.CLEARED + np.where(hidden, EyeState.UNKNOWN, EyeState.OPEN)
        code = self.code.copy()
        code[slivers.indices] = np.repeat(cleared, last - first + 1)
        return replace(self, code=code)

    def _are_tails(
        self, rows: Intervals, model: NDArray[np.int8], after_verdict: Mask, before_verdict: Mask
    ) -> Mask:
        """Mark the rows that are only the lids' way to or from a rejected or confirmed blink."""
        continues = np.zeros(len(rows), bool)
        for beside, verdict, edge in (
            (after_verdict[rows.first], rows.first - 1, self.last),
            (before_verdict[rows.last], rows.last + 1, self.first),
        ):
            source = self.source[verdict[beside]]
            final = (source == LabelSource.CLEARED.value) | (source >= LabelSource.CONFIRMED.value)
            lowered = np.isin(model[edge[verdict[beside]]], (EyeState.PARTIAL, EyeState.CLOSED))
            continues[beside] |= final & lowered
        if not continues.any():
            return continues
        start_s, end_s = self.start_s[rows.first], self.end_s[rows.last]
        continues &= end_s - start_s <= TAIL_S + DURATION_TOLERANCE_S
        return continues & (self.closed.between(start_s, end_s) <= SLIVER_S + DURATION_TOLERANCE_S)
