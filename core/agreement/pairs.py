"""Both reviewers' labels side by side: one small code for each frame."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..events.runs import STATE_BITS, stretches
from ..eyes.states import EyeState
from ..review.edits import LIDS_DOWN
from ..system.arrays_file import ArraysFormat
from .figures import Agreement

FORMAT = ArraysFormat("Lidwatch labels before settling", version=1)
# The first reviewer's state is in the two lowest bits, and the second's in the next two.
SECOND_SHIFT = 2
REVIEWED = 16
COVERED = 32

Frames = NDArray[np.intp]
States = NDArray[np.int8]
Mask = NDArray[np.bool_]


@dataclass(frozen=True, eq=False)
class Pairs:
    codes: NDArray[np.int8]
    """0 wherever the second reviewer has given no label."""

    @classmethod
    def of(cls, first: States, reviewed: Mask, second: States, covered: Mask) -> Self:
        codes = first + second * np.int8(1 << SECOND_SHIFT) + reviewed * np.int8(REVIEWED)
        return cls((codes + np.int8(COVERED)) * covered)

    @classmethod
    def load(cls, path: Path, frames: int) -> Self:
        with FORMAT.reading(path) as stored:
            return cls(stored.read("codes").astype(np.int8).reshape(frames))

    def save(self, path: Path) -> None:
        FORMAT.write(path, {"codes": self.codes}, {})

    def over(self, other: Self) -> Self:
        """These pairs, and the other's on the frames that these leave out."""
        return type(self)(self.codes + other.codes * (self.codes == 0))

    def agreement(self, reviewed_only: bool = False) -> Agreement:
        first, last, code = self._runs
        counted = (code & (REVIEWED if reviewed_only else COVERED)) != 0
        return Agreement.of(*_states(code[counted]), (last - first + 1)[counted])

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

    def chiefly(self, first: int, last: int) -> tuple[EyeState, EyeState]:
        """The commonest way in which the two differ over a disagreement."""
        confusion = Agreement.of(*self.states(first, last), np.ones(last - first + 1)).confusion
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
