"""How far two reviewers agree, frame by frame.

Both reviewers' labels side by side: one small code for each frame.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...events.runs import STATE_BITS, stretches
from ...eyes.states import EyeState
from ...utils.arrays_file import ArraysFormat
from ..edits import LIDS_DOWN

STATES = len(EyeState)


@dataclass(frozen=True, eq=False)
class Agreement:
    """A figure that the frames cannot give is NaN."""

    confusion: NDArray[np.int64]
    """Frames, by the first reviewer's state in rows and the second's in columns."""

    @classmethod
    def from_pairs(cls, first: NDArray[np.int8], second: NDArray[np.int8], frames: NDArray) -> Self:
        """From pairs of states, and how many frames each pair stands for."""
        counts = np.bincount(first * STATES + second, frames, STATES**2)
        return cls(counts.astype(np.int64).reshape(STATES, STATES))

    @property
    def frames(self) -> int:
        return int(self.confusion.sum())

    @property
    def observed_agreement(self) -> float:
        return _ratio(int(self.confusion.trace()), self.frames)

    @property
    def kappa(self) -> float:
        """Cohen's. There is none if both gave one and the same state throughout."""
        by_chance = int(self.confusion.sum(axis=0) @ self.confusion.sum(axis=1))
        alike = self.frames * int(self.confusion.trace())
        return _ratio(alike - by_chance, self.frames**2 - by_chance)

    def f1(self, state: EyeState) -> float:
        given = self.confusion[state].sum() + self.confusion[:, state].sum()
        return _ratio(2 * int(self.confusion[state, state]), int(given))


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else math.nan


FORMAT = ArraysFormat("Lidwatch labels before settling", version=1)
# The first reviewer's state is in the two lowest bits, and the second's in the next two.
SECOND_SHIFT = 2
REVIEWED = 16
COVERED = 32

Frames = NDArray[np.intp]
States = NDArray[np.int8]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class LabelPairs:
    codes: NDArray[np.int8]
    """0 wherever the second reviewer has given no label."""

    @classmethod
    def from_states(cls, first: States, reviewed: Mask, second: States, covered: Mask) -> Self:
        codes = first + second * np.int8(1 << SECOND_SHIFT) + reviewed * np.int8(REVIEWED)
        return cls((codes + np.int8(COVERED)) * covered)

    @classmethod
    def load(cls, path: Path, frames: int) -> Self:
        with FORMAT.open(path) as stored:
            return cls(stored.read("codes").astype(np.int8).reshape(frames))

    def save(self, path: Path) -> None:
        FORMAT.write(path, {"codes": self.codes}, {})

    def overlay(self, other: Self) -> Self:
        """These pairs, and the other's on the frames that these leave out."""
        return type(self)(self.codes + other.codes * (self.codes == 0))

    def agreement(self, reviewed_only: bool = False) -> Agreement:
        first, last, code = self._runs
        counted = (code & (REVIEWED if reviewed_only else COVERED)) != 0
        return Agreement.from_pairs(*_states(code[counted]), (last - first + 1)[counted])

    def disagreements(self) -> tuple[Frames, Frames]:
        """The first and last frame of each. Those within one blink count as one."""
        first, last, code = self._runs
        one, other = _states(code)
        differing = np.flatnonzero(one != other)
        if not len(differing):
            return differing, differing
        of_note = (one != other) | np.isin(one, LIDS_DOWN)
        starts, _ = stretches(of_note, np.zeros(len(code), bool))
        opening, closing = _like_runs(np.searchsorted(starts, differing, "right"))
        return first[differing[opening]], last[differing[closing]]

    def states(self, first: int, last: int) -> tuple[States, States]:
        return _states(self.codes[first : last + 1])

    def main_difference(self, first: int, last: int) -> tuple[EyeState, EyeState]:
        """The commonest way in which the two differ over a disagreement."""
        confusion = Agreement.from_pairs(
            *self.states(first, last), np.ones(last - first + 1)
        ).confusion
        np.fill_diagonal(confusion, 0)
        one, other = divmod(int(confusion.argmax()), len(EyeState))
        return EyeState(one), EyeState(other)

    @cached_property
    def _runs(self) -> tuple[Frames, Frames, NDArray[np.int8]]:
        first, last = _like_runs(self.codes)
        return first, last, self.codes[first]


def _like_runs(values: NDArray) -> tuple[Frames, Frames]:
    """The first and the last index of each run of equal values."""
    first = np.append(0, np.flatnonzero(values[1:] != values[:-1]) + 1)
    return first, np.append(first[1:], len(values)) - 1


def _states(codes: NDArray[np.int8]) -> tuple[States, States]:
    return codes & np.int8(STATE_BITS), (codes >> SECOND_SHIFT) & np.int8(STATE_BITS)
