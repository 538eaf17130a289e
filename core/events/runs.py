"""Eye states as runs of like frames, so that work grows with the blinks and not the frames."""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..eyes.states import EyeState
from ..signals.intervals import CumulativeDuration, Seconds
from ..video.times import FrameTimes
from .definitions import DURATION_TOLERANCE_S

Mask = NDArray[np.bool_]
IndexArray = NDArray[np.intp]

SLIVER_S = 0.1
SLIVER_FRAMES = 2


class LabelSource(IntEnum):
    """How a frame got its state. A frame's code is its mark plus its `EyeState`."""

    MODEL = 0
    SET = 4
    """Labelled by the reviewer."""
    CLEARED = 8
    """Part of a rejected blink, or cut from a resized one."""
    RESHAPED = 12
    """Part of a blink that was resized, or changed after it was confirmed."""
    CONFIRMED = 16


STATE_BITS = 3


@dataclass(frozen=True, eq=False)
class Runs:
    """Stretches of frames that share a code and have no hole between them."""

    code: NDArray[np.int8]
    first: IndexArray
    last: IndexArray
    start_s: Seconds
    end_s: Seconds

    @classmethod
    def from_codes(cls, codes: NDArray[np.int8], times: FrameTimes) -> "Runs":
        """Bare eye states are codes too: the model's."""
        breaks = np.ones(len(codes), bool)
        np.not_equal(codes[1:], codes[:-1], out=breaks[:-1])
        breaks[times.before_holes] = True
        last = np.flatnonzero(breaks)
        first = np.append(0, last[:-1] + 1)
        start_s = times.starts.take(first)
        # Reading all over a long table is slow, and but for holes a run ends as the next begins.
        end_s = np.append(start_s[1:], times.duration)
        end_s[np.searchsorted(last, times.before_holes)] = times.ends[times.before_holes]
        return cls(codes.take(first), first, last, start_s, end_s)

    @cached_property
    def state(self) -> NDArray[np.int8]:
        return self.code & np.int8(STATE_BITS)

    @cached_property
    def source(self) -> NDArray[np.int8]:
        return self.code - self.state

    @cached_property
    def duration_s(self) -> Seconds:
        return self.end_s - self.start_s

    @cached_property
    def after_hole(self) -> Mask:
        """Runs that nothing known comes before, as is true of the first."""
        return np.append(True, self.start_s[1:] > self.end_s[:-1])

    @cached_property
    def before_hole(self) -> Mask:
        return np.append(self.after_hole[1:], True)

    @cached_property
    def lids_down(self) -> Mask:
        return self.has_state(EyeState.PARTIAL) | self.has_state(EyeState.CLOSED)

    @cached_property
    def usable(self) -> CumulativeDuration:
        known = ~self.has_state(EyeState.UNKNOWN)
        first, last = stretches(known, self.after_hole)
        return CumulativeDuration(self.start_s[first], self.end_s[last])

    @cached_property
    def closed(self) -> CumulativeDuration:
        return self.cumulative_duration(self.has_state(EyeState.CLOSED))

    def has_state(self, state: EyeState) -> Mask:
        return self.state == state.value

    def has_source(self, mark: LabelSource) -> Mask:
        return self.source == mark.value

    def follows(self, chosen: Mask) -> Mask:
        """The runs that come straight after a chosen one."""
        return np.append(False, chosen[:-1]) & ~self.after_hole

    def precedes(self, chosen: Mask) -> Mask:
        return np.append(chosen[1:], False) & ~self.before_hole

    def cumulative_duration(self, chosen: Mask) -> CumulativeDuration:
        rows = np.flatnonzero(chosen)
        return CumulativeDuration(self.start_s[rows], self.end_s[rows])

    def per_frame(self, values: NDArray) -> NDArray:
        return np.repeat(values, self.last - self.first + 1)

    def without_slivers(self) -> "Runs":
        """Let each verdict cover the frame or two that a later model adds at its edges."""
        judged = self.source >= LabelSource.CLEARED.value
        first, last = stretches(
            self.lids_down & self.has_source(LabelSource.MODEL), self.after_hole
        )
        trails = self.follows(judged)[first]
        touching = trails | self.precedes(judged)[last]
        first, last, trails = first[touching], last[touching], trails[touching]
        thin = (self.end_s[last] - self.start_s[first] <= SLIVER_S + DURATION_TOLERANCE_S) | (
            self.last[last] - self.first[first] < SLIVER_FRAMES
        )
        if not thin.any():
            return self
        first, last, trails = first[thin], last[thin], trails[thin]
        verdict = self.code[np.where(trails, first - 1, last + 1)]
        unseen = verdict == LabelSource.CLEARED + EyeState.UNKNOWN
        cleared = np.where(unseen, verdict, LabelSource.CLEARED + EyeState.OPEN)
        code = self.code.copy()
        code[rows_between(first, last)] = np.repeat(cleared, last - first + 1)
        return replace(self, code=code)


def stretches(chosen: Mask, parted: Mask) -> tuple[IndexArray, IndexArray]:
    """The first and last row of each chosen stretch. A parted row starts a new one."""
    joined = chosen[1:] & chosen[:-1] & ~parted[1:]
    return (
        np.flatnonzero(chosen & ~np.append(False, joined)),
        np.flatnonzero(chosen & ~np.append(joined, False)),
    )


def rows_between(first: IndexArray, last: IndexArray) -> IndexArray:
    """Every row from each first to its last."""
    lengths = last - first + 1
    return np.arange(lengths.sum()) + np.repeat(last + 1 - np.cumsum(lengths), lengths)
