"""A batch of consecutive frames, with the head and the eyes as measured in each.

The mesh is slow and the head moves smoothly, so heads are interpolated between fitted frames.
Nothing about the eyelids or the expression ever is.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from ...utils import expit
from ..signals import CLEARLY_VISIBLE, VISIBLE
from ..specs import EMBEDDING_SIZE, EXPRESSION_PARTS
from .expression import measure_expression
from .eye_net import SEEN
from .lids import LIDS_SHAPE
from .mediapipe_nets import Mesh
from .square import GreyImage, Square

Values = NDArray[np.floating]

FACE, EYES, POSE, MOUTH = slice(0, 4), slice(4, 12), slice(12, 15), 15
"""The columns of `heads`."""
POSITIONS = [0, 1, 4, 5, 8, 9]
"""The columns that hold the x and y of the face and of each eye."""
FAR_EYE_YAW = 22, 38
"""Degrees between which the bridge of the nose comes to hide the far eye."""
NEAR_EYE_YAW = 65, 85
HEAD_DRIFT = 0.06
"""The most drift allowed: eye widths off the expected path, times the seconds that it took."""
HEAD_STEP, HEAD_EVERY_S = 6, 0.15
"""A head that turns by more degrees than this is fitted this often, to tell when it began to."""
WIDE_MOUTH, MOUTH_EVERY_S = 0.18, 0.15
"""A wide mouth is measured this often, or speech could be mistaken for a yawn."""
CALM_AFTER_S, CALM_STEP, CALM_MOUTH = 0.5, 3, 0.06
"""Across a longer time than this, the head may turn and the mouth move only this much."""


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
    expression: Values
    """From the mesh too, but only in the rows to which it was fitted."""
    log_odds: Values
    lids: Values
    embedding: Values
    """From the eye net, as in `EyeNetOutput`, for each row and eye."""

    @classmethod
    def following(cls, before: Self | None, images: Sequence[GreyImage], times_s: Values) -> Self:
        """Start an unmeasured batch that continues from `before`."""
        rows = len(images) + 1
        batch = cls(
            [before.images[-1] if before else images[0], *images],
            np.append(before.times_s[-1] if before else -np.inf, times_s),
            np.zeros((rows, 2)),
            np.full((rows, MOUTH + 1), np.nan),
            np.full((rows, len(EXPRESSION_PARTS)), np.nan),
            np.full((rows, 2, 3), np.nan),
            np.full((rows, 2, *LIDS_SHAPE), np.nan),
            np.full((rows, 2, EMBEDDING_SIZE), np.nan),
        )
        if before:
            batch.heads[0], batch.log_odds[0] = before.heads[-1], before.log_odds[-1]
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
            self.expression[row] = measure_expression(mesh)

    def face(self, row: int) -> Square:
        return Square(*self.heads[row, FACE].tolist())

    @property
    def visibility(self) -> Values:
        """The eye net's probability that each eye can be seen, and 0 where it did not look."""
        return np.nan_to_num(expit(self.log_odds[..., SEEN]))

    def eye_exposure(self) -> Values:
        """Return how much of each eye the turn of the head leaves in view, from 0 to 1."""
        yaw, turns = self.heads[:, POSE][:, 1], (-FAR_EYE_YAW[1], -FAR_EYE_YAW[0], *NEAR_EYE_YAW)
        return np.interp(np.column_stack([yaw, -yaw]), turns, (0, 1, 1, 0))

    def loses_eyes_midway(self) -> bool:
        """Return whether eyes that are clear at one end are both hidden in between."""
        best = self.visibility.max(axis=1)
        return bool(best[1:-1].min() < VISIBLE and best[[0, -1]].max() >= CLEARLY_VISIBLE)

    def fill_heads(self, first: int, last: int, fit: Callable[[int], None]) -> None:
        """Interpolate the heads between two fitted rows, or `fit` one more if that is unsafe."""
        if last - first > 1 and not self._interpolate_heads(first, last):
            middle = (first + last) // 2
            fit(middle)
            self.fill_heads(first, middle, fit)
            self.fill_heads(middle, last, fit)

    def _interpolate_heads(self, first: int, last: int) -> bool:
        """Move the head along its optical-flow path, and return whether that can be trusted."""
        heads, path = self.heads, self.path.copy()
        duration_s = self.times_s[last] - self.times_s[first]
        shares = (self.times_s[first + 1 : last, None] - self.times_s[first]) / duration_s
        for values in heads, path:
            values[first + 1 : last] = values[first] + shares * (values[last] - values[first])
        detour = (self.path - path)[first : last + 1]
        heads[first : last + 1, POSITIONS] += np.tile(detour, 3)
        before, after = self.eyes[[first, last], :, :3]
        unexplained = np.abs(after - before - (*(path[last] - path[first]), 0)).max()
        drift = max(unexplained, np.abs(detour).max()) / before[0, 2]
        turn = np.abs(heads[last, POSE] - heads[first, POSE]).max()
        turning = duration_s > HEAD_EVERY_S and turn > HEAD_STEP
        mouth_wide = duration_s > MOUTH_EVERY_S and heads[[first, last], MOUTH].min() > WIDE_MOUTH
        mouth_moves = abs(heads[last, MOUTH] - heads[first, MOUTH]) > CALM_MOUTH
        restless = duration_s > CALM_AFTER_S and (turn > CALM_STEP or mouth_moves)
        return not (turning or mouth_wide or restless or drift * duration_s > HEAD_DRIFT)
