"""Pair two reviewers' eye states frame by frame, and measure how far they agree."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...events import STATE_BITS
from ...eyes import EyeState
from ...signals import IndexArray, Intervals, Mask
from ...utils import ArraysFormat
from ...video import FrameTimes
from ..edits import LIDS_DOWN

PAIRS_FORMAT = ArraysFormat("Lidwatch labels before settling", version=1)
# In a pair's code, the first reviewer's state is the two lowest bits and the second's the next two.
SECOND_SHIFT = 2
REVIEWED = 16
COVERED = 32

States = NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class Agreement:
    """A confusion matrix of eye states or verdicts, with its metrics. An undefined one is NaN."""

    confusion: NDArray[np.int64]
    """Counts of frames or closures: the first reviewer's choice by row, the second's by column."""

    @classmethod
    def from_pairs(cls, first: States, second: States, frames: NDArray) -> Self:
        """Count pairs of states, each of which stands for so many `frames`."""
        size = len(EyeState)
        counts = np.bincount(first * size + second, frames, size**2)
        return cls(counts.astype(np.int64).reshape(size, size))

    @property
    def total(self) -> int:
        return int(self.confusion.sum())

    @property
    def observed_agreement(self) -> float:
        """The share, from 0 to 1, on which both chose the same."""
        return _ratio(int(self.confusion.trace()), self.total)

    @property
    def kappa(self) -> float:
        """Cohen's kappa. It is NaN if both gave one and the same state throughout."""
        # Not scikit-learn's: importing that would freeze the window for a second.
        expected = int(self.confusion.sum(axis=0) @ self.confusion.sum(axis=1))
        observed = self.total * int(self.confusion.trace())
        return _ratio(observed - expected, self.total**2 - expected)

    def f1(self, state: EyeState) -> float:
        """Return the F1 score of one state, which is the same whoever is taken as the truth."""
        given = self.confusion[state].sum() + self.confusion[:, state].sum()
        return _ratio(2 * int(self.confusion[state, state]), int(given))


@dataclass(frozen=True, eq=False)
class LabelPairs:
    """Both reviewers' eye states, packed into one code for each frame."""

    codes: NDArray[np.int8]
    """0 wherever the second reviewer has given no label."""

    @classmethod
    def from_states(cls, first: States, reviewed: Mask, second: States, covered: Mask) -> Self:
        """Pack the states. `reviewed` marks the first's own labels, and `covered` the second's."""
        codes = first + second * np.int8(1 << SECOND_SHIFT) + reviewed * np.int8(REVIEWED)
        return cls((codes + np.int8(COVERED)) * covered)

    @classmethod
    def load(cls, path: Path, frames: int) -> Self:
        with PAIRS_FORMAT.open(path) as stored:
            return cls(stored.read("codes").astype(np.int8).reshape(frames))

    def save(self, path: Path) -> None:
        PAIRS_FORMAT.write(path, {"codes": self.codes}, {})

    def overlay(self, other: Self) -> Self:
        """Return these pairs, with the other's on the frames that these leave out."""
        return type(self)(self.codes + other.codes * (self.codes == 0))

    def agreement(self, reviewed_only: bool = False) -> Agreement:
        """Measure agreement on the second reviewer's frames, or on those that both labelled."""
        first, last, code = self._runs
        counted = (code & (REVIEWED if reviewed_only else COVERED)) != 0
        return Agreement.from_pairs(*_unpack(code[counted]), (last - first + 1)[counted])

    def disagreements(self) -> tuple[IndexArray, IndexArray]:
        """Return the first and last frame of each disagreement. Those in one blink count as one."""
        first, last, code = self._runs
        one, other = _unpack(code)
        differing = np.flatnonzero(one != other)
        if not len(differing):
            return differing, differing
        groups = Intervals.from_mask((one != other) | np.isin(one, LIDS_DOWN))
        opening, closing = _find_runs(np.searchsorted(groups.first, differing, "right"))
        return first[differing[opening]], last[differing[closing]]

    def states(self, first: int, last: int) -> tuple[States, States]:
        """Return the first and the second reviewer's states over a range of frames."""
        return _unpack(self.codes[first : last + 1])

    def differing_s(self, first: int, last: int, times: FrameTimes) -> float:
        """Return for how long the two differ within a range of frames."""
        frames = first + np.flatnonzero(np.not_equal(*self.states(first, last)))
        return float((times.ends[frames] - times.starts[frames]).sum())

    def count_differing(self, intervals: Intervals) -> IndexArray:
        """Return on how many frames the two differ in each of the `disagreements`."""
        first, last, code = self._runs
        before = np.append(0, np.cumsum((last - first + 1) * np.not_equal(*_unpack(code))))
        rows = np.searchsorted(first, (intervals.first, intervals.last + 1))
        return before[rows[1]] - before[rows[0]]

    def main_difference(self, first: int, last: int) -> tuple[EyeState, EyeState]:
        """Return the commonest pair of differing states over a range of frames."""
        one, other = self.states(first, last)
        confusion = Agreement.from_pairs(one, other, np.ones(len(one))).confusion
        np.fill_diagonal(confusion, 0)
        row, column = divmod(int(confusion.argmax()), len(EyeState))
        return EyeState(row), EyeState(column)

    @cached_property
    def _runs(self) -> tuple[IndexArray, IndexArray, NDArray[np.int8]]:
        first, last = _find_runs(self.codes)
        return first, last, self.codes[first]


def _find_runs(values: NDArray) -> tuple[IndexArray, IndexArray]:
    """Return the first and the last index of each run of equal values."""
    changes = np.append(True, values[1:] != values[:-1])
    runs = Intervals.from_mask(np.ones(len(values), bool), split_before=changes)
    return runs.first, runs.last


def _unpack(codes: NDArray[np.int8]) -> tuple[States, States]:
    return codes & np.int8(STATE_BITS), (codes >> SECOND_SHIFT) & np.int8(STATE_BITS)


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan
