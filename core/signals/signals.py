"""What is measured in each frame.

Wherever there is one value per eye, the driver's right eye comes first: it is on the left of
an unmirrored picture. What was not measured is NaN.
"""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..video.times import FrameTimes
from .intervals import Intervals

VISIBLE = 0.5
CLEARLY_VISIBLE = 0.8
GLIMPSE_S = 0.3
LOST_S, SETTLING_S = 1.0, 0.2
"""A face that comes back after this long away is at first still turning, and blurred."""

SHAPES = {
    "ear_per_eye": (2,),
    "closed_score": (2,),
    "visibility": (2,),
    "gaze": (2,),
    "head_pose": (3,),
    "mouth": (),
}


class LidMeasure(StrEnum):
    """What another tool measured of the lids."""

    EAR = "ear"
    EYELID = "eyelid"
    """The distance between the lids, which unlike EAR reaches 0."""
    OPENFACE = "openface"
    AU45 = "au45"
    """No lids at all: only how shut the eyes look."""


@dataclass(frozen=True, eq=False)
class Signals:
    times: FrameTimes
    analysed: int
    """How many frames, from the first, have been measured."""
    ear_per_eye: NDArray[np.float32]
    closed_score: NDArray[np.float32]
    """The eye net's log-odds that each eye is closed."""
    visibility: NDArray[np.float32]
    """The probability that each eye's lids can be seen."""
    gaze: NDArray[np.float32]
    """Degrees towards the picture's right and upwards, relative to the head."""
    head_pose: NDArray[np.float32]
    """Pitch (up), yaw (towards the picture's right) and roll (clockwise), in degrees."""
    mouth: NDArray[np.float32]
    """The gap between the lips over the distance between the eyes."""
    provenance: dict[str, Any] = field(default_factory=dict)
    """The models that measured the signals, fit for JSON."""
    embedding: NDArray[np.float16] | None = None
    """The eye net's features of each eye. They are bulky, so they are loaded only to classify."""

    @classmethod
    def unmeasured(cls, times: FrameTimes) -> "Signals":
        arrays: dict[str, Any] = {
            name: np.full((len(times), *shape), np.nan, np.float32)
            for name, shape in SHAPES.items()
        }
        return cls(times, 0, **arrays)

    @property
    def is_complete(self) -> bool:
        return self.analysed == len(self.times)

    @property
    def table_measure(self) -> str | None:
        """A `Measure`, or None if the signals were measured here, from the pictures."""
        return self.provenance.get("measure")

    @cached_property
    def _measured(self) -> NDArray[np.bool_]:
        return np.isfinite(
            self.closed_score if self.table_measure == LidMeasure.AU45 else self.ear_per_eye
        )

    @cached_property
    def face_found(self) -> NDArray[np.bool_]:
        return np.isfinite(self.head_pose[:, 0]) | self._measured.any(axis=1)

    @cached_property
    def visible(self) -> NDArray[np.bool_]:
        """Which eyes count: those that are seen clearly, and for more than a glimpse.

        The reflections in a dark lens can pass for an eye, but not steadily.
        """
        lost = Intervals.from_mask(~self.face_found, self.times)
        settled = ~lost[lost.duration_s > LOST_S].widened(0, SETTLING_S).mask
        settled |= np.isnan(self.head_pose[:, 0])  # Signals without a head need no settling.
        measured, visible = self._measured, np.zeros(self.visibility.shape, bool)
        for eye, visibility in enumerate(self.visibility.T):
            seen = Intervals.from_mask(
                (visibility >= VISIBLE) & settled & measured[:, eye], self.times
            )
            lasting = seen.duration_s >= min(GLIMPSE_S, self.times.duration / 2)
            visible[:, eye] = seen[lasting & (seen.mean(visibility) >= CLEARLY_VISIBLE)].mask
        return visible

    @cached_property
    def ear(self) -> NDArray[np.float32]:
        """The eye aspect ratio, averaged over the eyes that are visible."""
        total = np.where(self.visible, self.ear_per_eye, 0).sum(axis=1)
        with np.errstate(invalid="ignore"):
            return (total / self.visible.sum(axis=1)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class FaceGeometry:
    """Where the face and the eyes are in one frame, in pixels of the picture as it is shown."""

    face: NDArray[np.float32]
    """Centre x, centre y, side and roll (radians, clockwise) of a square round the face."""
    eyes: NDArray[np.float32]
    """For each eye: centre x, centre y, width from corner to corner, and roll."""
    lids: NDArray[np.float32]
    """For each eye: 16 points, in order round its outline."""
    irises: NDArray[np.float32]
    """For each eye: centre x, centre y and radius."""
