"""The 468-point face mesh. It never closes the lids, so it only places the eyes and the head."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .net import FaceNet
from .square import Picture, Points, Square, tilt

MESH_MODEL = "mediapipe/face_landmark.tflite"
MARGIN = 1.5
SURE, LIKELY = 0.0, -2.5
"""Log-odds of a face: enough anywhere, and enough where one is expected."""
RIGHT_OUTER, RIGHT_INNER, LEFT_INNER, LEFT_OUTER = 33, 133, 362, 263
EYE_CORNERS = np.array([[RIGHT_OUTER, RIGHT_INNER], [LEFT_INNER, LEFT_OUTER]])
FOREHEAD, UPPER_LIP, LOWER_LIP, UNDER_NOSE = 10, 13, 14, 164
EYE_WIDTH = 0.31
"""An eye's usual width over the distance between the outer corners of both."""


@dataclass(frozen=True, eq=False)
class Mesh:
    points: Points
    """x and y in the picture, and depth on the same scale."""

    @cached_property
    def square(self) -> Square:
        """The square that just holds the face, upright with the eyes."""
        turned = Square(0, 0, 1, tilt(self.points[RIGHT_OUTER], self.points[LEFT_OUTER]))
        upright = turned.from_picture(self.points[:, :2])
        low, high = upright.min(axis=0), upright.max(axis=0)
        x, y = turned.to_picture((low + high) / 2)
        return Square(float(x), float(y), float(max(high - low)), turned.roll)

    @cached_property
    def eye_span(self) -> float:
        """Between the outer corners, in three dimensions, so it holds as the head turns."""
        return float(np.linalg.norm(self.points[LEFT_OUTER] - self.points[RIGHT_OUTER]))

    @property
    def eyes(self) -> list[Square]:
        """Each eye, as wide as it would look from the front."""
        centres = self.points[EYE_CORNERS, :2].mean(axis=1).tolist()
        return [Square(x, y, self.eye_span * EYE_WIDTH, self.square.roll) for x, y in centres]

    @property
    def head_pose(self) -> NDArray[np.float32]:
        """Pitch, yaw and roll in degrees, relative to the camera."""
        # The jaw is left out, or a yawn would pitch the head.
        across = self.points[LEFT_OUTER] - self.points[RIGHT_OUTER]
        down = self.points[UNDER_NOSE] - self.points[FOREHEAD]
        x, y, z = np.cross(down, across)
        cos, sin = math.cos(self.square.roll), math.sin(self.square.roll)
        right, up = x * cos + y * sin, x * sin - y * cos
        angles = math.atan2(up, math.hypot(right, z)), math.atan2(right, -z), self.square.roll
        return np.degrees(angles).astype(np.float32)

    @property
    def mouth(self) -> float:
        gap = self.points[LOWER_LIP] - self.points[UPPER_LIP]
        return float(np.linalg.norm(gap)) / self.eye_span


class MeshNet:
    def __init__(self) -> None:
        self._net = FaceNet(MESH_MODEL)

    def fit(self, picture: Picture, face: Square, presence: float = SURE) -> Mesh | None:
        """The mesh of the face in about that square, if there is one."""
        area = face.scaled(MARGIN)
        coordinates, logit = self._net(area.cut(picture, self._net.size))
        if logit.item() < presence:
            return None
        points = coordinates.reshape(-1, 3) / self._net.size
        depth = points[:, 2] * np.float32(area.side)
        return Mesh(np.column_stack([area.to_picture(points[:, :2] - 0.5), depth]))

    def confirm(self, picture: Picture, face: Square, presence: float = SURE) -> Mesh | None:
        """The mesh of a face whose square is only rough: a first fit frames the second."""
        rough = self.fit(picture, face, LIKELY)
        return rough and self.fit(picture, rough.square, presence)
