"""How far two reviewers agree, frame by frame."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..eyes.states import EyeState

STATES = len(EyeState)


@dataclass(frozen=True, eq=False)
class Agreement:
    """A figure that the frames cannot give is NaN."""

    confusion: NDArray[np.int64]
    """Frames, by the first reviewer's state in rows and the second's in columns."""

    @classmethod
    def of(cls, first: NDArray[np.int8], second: NDArray[np.int8], frames: NDArray) -> Self:
        """From pairs of states, and how many frames each pair stands for."""
        counts = np.bincount(first * STATES + second, frames, STATES**2)
        return cls(counts.astype(np.int64).reshape(STATES, STATES))

    @property
    def frames(self) -> int:
        return int(self.confusion.sum())

    @property
    def share_alike(self) -> float:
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
