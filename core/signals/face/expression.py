"""Measure the brows and lips on a face mesh, as distances that hold when the head turns."""

import numpy as np
from numpy.typing import NDArray

from ..specs import EXPRESSION_PARTS
from .mediapipe_nets import FOREHEAD, LEFT_OUTER, RIGHT_OUTER, UNDER_NOSE, Mesh

ACROSS, DOWN = 0, 1
EYE_CORNERS, INNER_EYE_CORNERS = (33, 133, 362, 263), (133, 362)
DISTANCES = {
    "brow_height": ((105, 334), EYE_CORNERS, DOWN),
    "inner_brow_height": ((107, 336), INNER_EYE_CORNERS, DOWN),
    "brow_gap": ((55, 107), (285, 336), ACROSS),
    "mouth_width": ((61,), (291,), ACROSS),
    "lip_corner_lift": ((61, 291), (13, 14), DOWN),
    "lip_corner_tilt": ((61,), (291,), DOWN),
    "lip_thickness": ((0, 14), (13, 17), DOWN),
    "nose_to_lip": ((2,), (0,), DOWN),
    "lip_to_chin": ((17,), (152,), DOWN),
}
"""Each runs from the mean of some landmarks to the mean of others, along one axis of the face."""
MAX_TURN = 35
"""Turned by more degrees than this, part of the face is hidden and its landmarks are guesses."""

_LANDMARKS = np.unique([n for start, end, _ in DISTANCES.values() for n in (*start, *end)])
_WEIGHTS = np.array(
    [
        np.isin(_LANDMARKS, end) / len(end) - np.isin(_LANDMARKS, start) / len(start)
        for start, end, _ in map(DISTANCES.__getitem__, EXPRESSION_PARTS)
    ],
    np.float32,
)
_IS_DOWN = np.array([DISTANCES[name][2] == DOWN for name in EXPRESSION_PARTS])


def measure_expression(mesh: Mesh) -> NDArray[np.floating]:
    """Return the `EXPRESSION_PARTS` as shares of the eye span; NaN if the face is turned away."""
    pitch, yaw, _ = mesh.head_pose.tolist()
    if max(abs(pitch), abs(yaw)) > MAX_TURN:
        return np.full(len(EXPRESSION_PARTS), np.nan)
    points = mesh.points
    across = (points[LEFT_OUTER] - points[RIGHT_OUTER]) / mesh.eye_span
    down = points[UNDER_NOSE] - points[FOREHEAD]
    down -= (down @ across) * across
    offsets = _WEIGHTS @ points[_LANDMARKS] / mesh.eye_span
    return np.where(_IS_DOWN, offsets @ down / np.sqrt(down @ down), offsets @ across)
