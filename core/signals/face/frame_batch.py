"""A few frames in a row, with what is known of each. Row 0 is the last of the stride before."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..signals import CLEARLY_VISIBLE, VISIBLE
from ..specs import EMBEDDING_SIZE
from . import lids
from .mediapipe_nets import Mesh
from .square import GreyImage, Square

Values = NDArray[np.floating]

FACE, EYES, POSE, MOUTH = slice(0, 4), slice(4, 12), slice(12, 15), 15
"""The parts of a head."""
POSITIONS = [0, 1, 4, 5, 8, 9]
"""The x and y of its three squares."""
SCORE, VISIBILITY, EMBEDDING = 0, 1, slice(2, None)
"""The parts of a look."""
FAR_EYE_YAW = 22, 38
"""Degrees between which the bridge of the nose comes to hide the far eye."""
NEAR_EYE_YAW = 55, 75


@dataclass(frozen=True, eq=False)
class FrameBatch:
    """NaN where there is no face, and for an eye that is turned out of view."""

    images: Sequence[GreyImage]
    times_s: Values
    path: Values
    """How far the head seems to have moved since row 0, in pixels."""
    heads: Values
    """What the mesh gave: the squares of the face and both eyes, the pose and the mouth."""
    lids: Values
    """What the lid net gave for each eye."""
    eye_net_outputs: Values
    """What the eye net gave for each eye."""

    @classmethod
    def following(cls, before: Self | None, pictures: Sequence[GreyImage], times_s: Values) -> Self:
        rows = len(pictures) + 1
        stride = cls(
            [before.images[-1] if before else pictures[0], *pictures],
            np.append(before.times_s[-1] if before else -np.inf, times_s),
            np.zeros((rows, 2)),
            np.full((rows, MOUTH + 1), np.nan),
            np.full((rows, 2, *lids.SHAPE), np.nan),
            np.full((rows, 2, 2 + EMBEDDING_SIZE), np.nan),
        )
        if before:
            stride.heads[0], stride.lids[0] = before.heads[-1], before.lids[-1]
            stride.eye_net_outputs[0] = before.eye_net_outputs[-1]
        return stride

    @property
    def last(self) -> int:
        return len(self.times_s) - 1

    @property
    def eyes(self) -> Values:
        return self.heads[:, EYES].reshape(-1, 2, 4)

    def set_head(self, row: int, mesh: Mesh | None) -> None:
        if mesh:
            right, left = mesh.eyes
            self.heads[row] = *mesh.square, *right, *left, *mesh.head_pose, mesh.mouth

    def face(self, row: int) -> Square:
        return Square(*self.heads[row, FACE].tolist())

    def eye(self, row: int, eye: int) -> Square:
        return Square(*self.eyes[row, eye].tolist())

    def eye_exposure(self) -> Values:
        """How much of each eye the turn of the head leaves in view."""
        yaw, turns = self.heads[:, POSE][:, 1], (-FAR_EYE_YAW[1], -FAR_EYE_YAW[0], *NEAR_EYE_YAW)
        return np.interp(np.column_stack([yaw, -yaw]), turns, (0, 1, 1, 0))

    def loses_eyes_midway(self) -> bool:
        """Whether eyes that are plain at an end are both gone in between, as the face may be."""
        best = np.nan_to_num(self.eye_net_outputs[..., VISIBILITY]).max(axis=1)
        return bool(best[1:-1].min() < VISIBLE and best[[0, -1]].max() >= CLEARLY_VISIBLE)

    def visible_intervals(self, eye: int) -> list[tuple[int, int]]:
        """The first and last row of each stretch in which the eye could count as visible."""
        edges = np.flatnonzero(np.diff(self.eye_exposure()[:, eye] >= VISIBLE, prepend=0, append=0))
        return [(first, stop - 1) for first, stop in edges.reshape(-1, 2).tolist()]
