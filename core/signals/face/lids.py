"""Measure EAR and gaze from the outline of the eyelids and the iris.

An eye is 18 points in the coordinates of its square, so that they move with the head: 16 from the
outer corner along the lower lid and back along the upper, the iris centre, and the iris radius
twice. The functions take arrays of shape (..., 18, 2).
"""

import numpy as np

from .square import Points

OUTER, INNER, LOWER, UPPER = 0, 8, [3, 5], [13, 11]
LOWER_LID, UPPER_LID = slice(1, 8), slice(15, 8, -1)
"""All the points between the corners, both from the outer one."""
IRIS, RADIUS = 16, 17
LIDS_SHAPE = 18, 2
FROM_OTHER_CORNER = [*range(8, -1, -1), *range(15, 8, -1), IRIS, RADIUS]
EYEBALL_RADIUS = 0.42
"""In eye widths."""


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


def mirror_lids(lids: Points) -> Points:
    """Return the outline of the mirror image, starting again from the corner on the same side."""
    mirrored = lids[..., FROM_OTHER_CORNER, :]
    mirrored[..., :RADIUS, 0] *= -1
    return mirrored
