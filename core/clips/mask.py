"""Black over everything but the driver's eyes. Any doubt makes the whole frame black."""

import math

import cv2
import numpy as np
from numpy.typing import NDArray

from ..agreement.blind import is_blind
from ..face.stride import FAR_EYE_YAW
from ..review.snapshot import Snapshot
from ..signals.series import Stretches
from ..signals.signals import GLIMPSE_S
from ..signals.store import GeometryReader
from ..video.pictures import Picture

OPENING = 1.6, 0.95
"""Across and down, in widths of the eye: the lids and lashes, short of the brow."""


class EyeMask:
    def __init__(self, review: Snapshot) -> None:
        self._geometry = GeometryReader(review.measured_in)
        self._yaw = review.signals.head_pose[:, 1]
        self._followed = _followed(review)

    def __call__(self, picture: Picture, frame: int) -> Picture:
        openings = np.zeros(picture.shape[:2], np.uint8)
        geometry = self._geometry.at(frame) if self._followed[frame] else None
        if geometry is not None:
            # Turned this far, the opening for the far eye would show what is behind the head.
            hidden = self._yaw[frame] < -FAR_EYE_YAW[1], self._yaw[frame] > FAR_EYE_YAW[1]
            for eye, behind in zip(geometry.eyes, hidden, strict=True):
                if np.isfinite(eye).all() and eye[2] > 0 and not behind:
                    x, y, width, roll = eye.tolist()
                    size = width * OPENING[0], width * OPENING[1]
                    cv2.ellipse(openings, ((x, y), size, math.degrees(roll)), (1,), cv2.FILLED)
        return picture * openings[..., None]


def _followed(review: Snapshot) -> NDArray[np.bool_]:
    """The frames in which the measured face can be taken for the driver's."""
    signals, (first, last) = review.signals, review.kept
    followed = np.zeros(len(review.times), bool)
    # Until a newly chosen driver is analysed, the measurements are of somebody else.
    if is_blind(review) or review.settings.tracked(signals):
        found = Stretches.where(signals.face_found, review.times)
        steady = found[found.duration_s >= min(GLIMPSE_S, review.times.duration / 2)].mask
        drive = slice(first, min(last + 1, signals.analysed))
        followed[drive] = steady[drive]
    return followed
