"""The outline of the lids and the iris of one eye."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .net import FaceNet
from .square import Picture, Points, Square

IRIS_MODEL = "mediapipe/iris_landmark.tflite"
MARGIN = 2.3
ROUND_THE_EYE = [*range(9), *range(15, 8, -1)]
"""The model gives the lower lid and then the upper, both from the outer corner."""
OUTER, INNER, LOWER, UPPER = 0, 8, [3, 5], [13, 11]
EYEBALL_RADIUS = 0.42
"""In eye widths."""


@dataclass(frozen=True, eq=False)
class Lids:
    outline: Points
    """16 points from the outer corner, along the lower lid and back along the upper."""
    iris: Points
    """Centre x, centre y and radius."""

    @property
    def centre(self) -> Points:
        """Midway between the corners, which stay where they are in a blink."""
        return (self.outline[OUTER] + self.outline[INNER]) / 2

    @property
    def ear(self) -> float:
        gaps = np.linalg.norm(self.outline[UPPER] - self.outline[LOWER], axis=1)
        width = np.linalg.norm(self.outline[OUTER] - self.outline[INNER])
        return float(gaps.mean() / width)

    def gaze(self, eye: Square) -> NDArray[np.float32]:
        """Degrees to the right and up that the iris is turned from between the corners."""
        offset = eye.from_picture(self.iris[:2]) - eye.from_picture(self.centre)
        sines = np.clip(offset * (1, -1) / EYEBALL_RADIUS, -1, 1)
        return np.degrees(np.arcsin(sines)).astype(np.float32)


class LidNet:
    def __init__(self) -> None:
        self._net = FaceNet(IRIS_MODEL)

    def fit(self, picture: Picture, eye: Square, mirrored: bool) -> Lids:
        """The model knows only the eye on the picture's left, so the other is `mirrored`."""
        area = eye.scaled(MARGIN)
        patch = area.cut(picture, self._net.size)
        contours, iris = self._net(np.ascontiguousarray(patch[:, ::-1]) if mirrored else patch)
        points = np.vstack([contours.reshape(-1, 3)[ROUND_THE_EYE], iris.reshape(-1, 3)])
        points = points[:, :2] / self._net.size - np.float32(0.5)
        if mirrored:
            points[:, 0] *= -1
        outline, (centre, *rim) = np.split(area.to_picture(points), [len(ROUND_THE_EYE)])
        radius = np.linalg.norm(rim - centre, axis=1).mean()
        return Lids(outline, np.append(centre, radius))
