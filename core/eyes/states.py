"""The four eye states, and what the classifiers make of a whole recording.

The colour of each eye state on a dark ground.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

import numpy as np
from numpy.typing import NDArray


class EyeState(IntEnum):
    OPEN = 0
    PARTIAL = 1
    CLOSED = 2
    UNKNOWN = 3

    @property
    def label(self) -> str:
        return self.name.lower()


Interval = tuple[int, int]
"""The first and the last frame, both included."""


@dataclass(frozen=True, eq=False)
class ModelStates:
    """The model's layer. The reviewer's corrections lie over it and never change it."""

    state: NDArray[np.int8]
    """An `EyeState` for every frame."""
    confidence: NDArray[np.float32]
    """How likely each frame's state is to be right, from 0 to 1; NaN where it is unknown."""
    openness: NDArray[np.float32]
    """Lid aperture as a share of this driver's open eye; NaN where the state is unknown."""
    yawns: list[Interval] = field(default_factory=list)
    nods: list[Interval] = field(default_factory=list)
    provenance: dict[str, Any] = field(default_factory=dict)
    """The models and settings behind the states, fit for JSON."""
    one_eyed: list[Interval] = field(default_factory=list)
    """Closures in which the other eye stays open, as when one is rubbed."""

    @classmethod
    def unknown(cls, frames: int) -> "ModelStates":
        nothing = np.full(frames, np.nan, np.float32)
        return cls(np.full(frames, EyeState.UNKNOWN, np.int8), nothing, nothing)


# Hues after Okabe and Ito, which stay apart under the common kinds of colour blindness.
STATE_COLOURS = {
    EyeState.OPEN: "#56b4e9",
    EyeState.PARTIAL: "#f0e442",
    EyeState.CLOSED: "#f0692a",
    EyeState.UNKNOWN: "#7d848d",
}
