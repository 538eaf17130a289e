"""The four eye states, and the model's output for a whole recording."""

import math
from dataclasses import dataclass, field, replace
from enum import IntEnum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..signals import Interval
from .kinds import DETECTED_KINDS, EventKind


class EyeState(IntEnum):
    """The state of the driver's eyes in a frame. Unknown is never counted as open or closed."""

    OPEN = 0
    PARTIAL = 1
    CLOSED = 2
    UNKNOWN = 3

    @property
    def label(self) -> str:
        return self.name.lower()


# For a dark background. The hues follow Okabe and Ito, so colour-blind readers can tell them apart.
STATE_COLOURS = {
    EyeState.OPEN: "#56b4e9",
    EyeState.PARTIAL: "#f0e442",
    EyeState.CLOSED: "#f0692a",
    EyeState.UNKNOWN: "#7d848d",
}


class Detection(NamedTuple):
    """An event that the classifier found, by its first and last frame."""

    first: int
    last: int
    confidence: float = math.nan
    """The probability that it is real; NaN if the classifier gives none."""


@dataclass(frozen=True, eq=False)
class ModelStates:
    """The model's eye states and events. A reviewer's corrections never change them."""

    state: NDArray[np.int8]
    """An `EyeState` for every frame."""
    confidence: NDArray[np.float32]
    """How likely each frame's state is to be right, from 0 to 1; NaN where it is unknown."""
    openness: NDArray[np.float32]
    """Lid aperture as a share of this driver's open eye; NaN where the state is unknown."""
    detections: dict[EventKind, list[Detection]] = field(default_factory=dict)
    """The events that are not blinks, by kind and in order. A kind that is absent has none."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """The models and settings behind the states, as JSON values."""
    one_eyed: list[Interval] = field(default_factory=list)
    """Closures in which the other eye stays open, as when one is rubbed."""

    def __post_init__(self) -> None:
        if undefined := self.detections.keys() - set(DETECTED_KINDS):
            raise ValueError(f"not defined as a detected kind of event: {', '.join(undefined)}")

    @classmethod
    def unknown(cls, frames: int) -> "ModelStates":
        """Return states that are unknown in every frame."""
        missing = np.full(frames, np.nan, np.float32)
        return cls(np.full(frames, EyeState.UNKNOWN, np.int8), missing, missing)

    def intervals(self, kind: EventKind) -> list[Interval]:
        """Return the first and last frame of each detection of a kind."""
        return [(first, last) for first, last, _ in self.detections.get(kind, ())]

    def trimmed(self, trim_range: Interval) -> "ModelStates":
        """Make the frames outside a range unknown, and drop the events not wholly inside it."""
        first, last = trim_range
        if trim_range == (0, len(self.state) - 1):
            return self

        def blank_outside(values: NDArray[Any], blank: float) -> NDArray[Any]:
            values = values.copy()
            values[:first] = values[last + 1 :] = blank
            return values

        return replace(
            self,
            state=blank_outside(self.state, EyeState.UNKNOWN),
            confidence=blank_outside(self.confidence, np.nan),
            openness=blank_outside(self.openness, np.nan),
            detections={
                kind: [each for each in found if first <= each.first and each.last <= last]
                for kind, found in self.detections.items()
            },
        )
