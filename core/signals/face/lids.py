"""Fit the outline of the eyelids and the iris, and measure EAR and gaze from them.

An eye is 18 points in the coordinates of its square, so that they move with the head: 16 from the
outer corner along the lower lid and back along the upper, the iris centre, and the iris radius
twice. The functions take arrays of shape (..., 18, 2).
"""

import numpy as np

from .mediapipe_nets import MediaPipeNet
from .square import GreyImage, Points, Square

IRIS_MODEL = "mediapipe/iris_landmark.tflite"
MARGIN = 2.3
OUTLINE_ORDER = [*range(9), *range(15, 8, -1)]
"""The model gives the lower lid and then the upper, both from the outer corner."""
OUTER, INNER, LOWER, UPPER = 0, 8, [3, 5], [13, 11]
IRIS, RADIUS = 16, 17
SHAPE = 18, 2
EYEBALL_RADIUS = 0.42
"""In eye widths."""


class LidNet:
    """Fits the lids and the iris of one eye with MediaPipe's iris model."""

    def __init__(self) -> None:
        self._net = MediaPipeNet(IRIS_MODEL)

    def fit(self, image: GreyImage, eye: Square, mirrored: bool) -> Points:
        """Return the eye's 18 points. The eye on the image's right must be `mirrored`."""
        patch = eye.scaled(MARGIN).crop(image, self._net.size)
        contours, iris = self._net(np.ascontiguousarray(patch[:, ::-1]) if mirrored else patch)
        points = np.vstack([contours.reshape(-1, 3)[OUTLINE_ORDER], iris.reshape(-1, 3)])
        points = (points[:, :2] / self._net.size - 0.5) * (-MARGIN if mirrored else MARGIN, MARGIN)
        points[RADIUS] = np.hypot(*(points[RADIUS:] - points[IRIS]).T).mean()
        return points[: RADIUS + 1]


def eye_centre(lids: Points) -> Points:
    """Return the point midway between the corners, which do not move in a blink."""
    return (lids[..., OUTER, :] + lids[..., INNER, :]) / 2


def eye_aspect_ratio(lids: Points) -> Points:
    """Return EAR: the mean gap between the lids, divided by the eye's width."""
    gaps = np.linalg.norm(lids[..., UPPER, :] - lids[..., LOWER, :], axis=-1)
    return gaps.mean(axis=-1) / np.linalg.norm(lids[..., OUTER, :] - lids[..., INNER, :], axis=-1)


def gaze_angles(lids: Points) -> Points:
    """Return how far the iris is turned to the right and up, in degrees."""
    offset = lids[..., IRIS, :] - eye_centre(lids)
    return np.degrees(np.arcsin(np.clip(offset * (1, -1) / EYEBALL_RADIUS, -1, 1)))
