"""Fit eyelid outlines with MediaPipe's iris model, for the eye net to learn from.

The model follows the lids well, but at 1.4 ms an eye it is too slow to run on every frame.
"""

import numpy as np

from ...signals.face import (
    IRIS,
    LOWER_LID,
    RADIUS,
    UPPER_LID,
    GreyImage,
    MediaPipeNet,
    Points,
    Square,
    eye_aspect_ratio,
)

IRIS_MODEL = "mediapipe/iris_landmark.tflite"
IRIS_MARGIN = 2.3
OUTLINE_ORDER = [*range(9), *range(15, 8, -1)]
"""The model gives the lower lid and then the upper, both from the outer corner."""


class IrisModel:
    """Fits the lids and the iris of one eye."""

    def __init__(self) -> None:
        self._net = MediaPipeNet(IRIS_MODEL)

    def fit(self, image: GreyImage, eye: Square, mirrored: bool) -> Points:
        """Return the eye's 18 points. If it is `mirrored`, they are those of its mirror image."""
        patch = eye.scaled(IRIS_MARGIN).crop(image, self._net.size)
        contours, iris = self._net(np.ascontiguousarray(patch[:, ::-1]) if mirrored else patch)
        points = np.vstack([contours.reshape(-1, 3)[OUTLINE_ORDER], iris.reshape(-1, 3)])
        points = (points[:, :2] / self._net.size - 0.5) * IRIS_MARGIN
        points[RADIUS] = np.hypot(*(points[RADIUS:] - points[IRIS]).T).mean()
        return points[: RADIUS + 1]


def with_aspect_ratio(lids: Points, ear: Points) -> Points:
    """Return outlines, shape (n, 18, 2), whose lids are moved to give these values of EAR."""
    lids, shares = lids.copy(), ear / np.maximum(eye_aspect_ratio(lids), 1e-3)
    meeting = 0.7 * lids[:, LOWER_LID] + 0.3 * lids[:, UPPER_LID]
    for lid in LOWER_LID, UPPER_LID:
        lids[:, lid] = meeting + (lids[:, lid] - meeting) * shares[:, None, None]
    return lids
