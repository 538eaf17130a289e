"""A batch of consecutive frames, and the nets' outputs for each."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ..intervals import Interval, Intervals
from ..signals import CLEARLY_VISIBLE, VISIBLE
from ..specs import EMBEDDING_SIZE
from . import lids
from .mediapipe_nets import Mesh
from .square import GreyImage, Square

Values = NDArray[np.floating]

FACE, EYES, POSE, MOUTH = slice(0, 4), slice(4, 12), slice(12, 15), 15
"""The columns of `heads`."""
POSITIONS = [0, 1, 4, 5, 8, 9]
"""The columns that hold the x and y of the face and of each eye."""
SCORE, VISIBILITY, EMBEDDING = 0, 1, slice(2, None)
"""The columns of `eye_net_outputs`."""
FAR_EYE_YAW = 22, 38
"""Degrees between which the bridge of the nose comes to hide the far eye."""
NEAR_EYE_YAW = 55, 75


@dataclass(frozen=True, eq=False)
class FrameBatch:
    """Consecutive frames that are measured together. Row 0 is the previous batch's last frame.

    Values are NaN where there is no face, and for an eye that is turned out of view.
    """

    images: Sequence[GreyImage]
    times_s: Values
    path: Values
    """How far the head seems to have moved since row 0, in pixels."""
    heads: Values
    """From the mesh: the squares of the face and both eyes, the pose and the mouth."""
    lids: Values
    """From the lid net, shape (rows, 2, 18, 2)."""
    eye_net_outputs: Values
    """Shape (rows, 2, 2 + `EMBEDDING_SIZE`)."""

    @classmethod
    def following(cls, before: Self | None, images: Sequence[GreyImage], times_s: Values) -> Self:
        """Start an unmeasured batch that continues from `before`."""
        rows = len(images) + 1
        batch = cls(
            [before.images[-1] if before else images[0], *images],
            np.append(before.times_s[-1] if before else -np.inf, times_s),
            np.zeros((rows, 2)),
            np.full((rows, MOUTH + 1), np.nan),
            np.full((rows, 2, *lids.SHAPE), np.nan),
            np.full((rows, 2, 2 + EMBEDDING_SIZE), np.nan),
        )
        if before:
            batch.heads[0], batch.lids[0] = before.heads[-1], before.lids[-1]
            batch.eye_net_outputs[0] = before.eye_net_outputs[-1]
        return batch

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
        """Return how much of each eye the turn of the head leaves in view, from 0 to 1."""
        yaw, turns = self.heads[:, POSE][:, 1], (-FAR_EYE_YAW[1], -FAR_EYE_YAW[0], *NEAR_EYE_YAW)
        return np.interp(np.column_stack([yaw, -yaw]), turns, (0, 1, 1, 0))

    def loses_eyes_midway(self) -> bool:
        """Return whether eyes that are clear at one end are both hidden in between."""
        best = np.nan_to_num(self.eye_net_outputs[..., VISIBILITY]).max(axis=1)
        return bool(best[1:-1].min() < VISIBLE and best[[0, -1]].max() >= CLEARLY_VISIBLE)

    def visible_intervals(self, eye: int) -> list[Interval]:
        """Return the first and last row of each interval in which an eye faces the camera."""
        return Intervals.from_mask(self.eye_exposure()[:, eye] >= VISIBLE).pairs
