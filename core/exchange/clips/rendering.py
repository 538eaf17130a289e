"""Prepare frames for export: mask all but the eyes, and burn in a band of data."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from ...review import ReviewState
from ...signals import GLIMPSE_S, GeometryReader, Intervals
from ...signals.face import FAR_EYE_YAW
from ...utils import LidwatchError
from ...video import ImageArray, Recording
from .burn_in import BurnIn

OPENING_SIZE = 1.6, 0.95
"""The width and height of a mask's opening, in eye widths: lids and lashes, but no brow."""


@dataclass(frozen=True)
class RenderOptions:
    """How frames are exported, and the review that gives the trim, the eyes and the data."""

    review: ReviewState
    burned: bool = False
    """Add a band with the time, the eye state and the EAR trace."""
    masked: bool = False
    """Black out everything but the eyes."""


class FrameRenderer:
    """Applies `RenderOptions` to RGB frames, on one thread. With None, frames are unchanged.

    `size` is the width and height of the result.
    """

    def __init__(self, recording: Recording, options: RenderOptions | None) -> None:
        size = recording.width, recording.height
        self._mask = EyeMask(options.review) if options and options.masked else None
        self._burn_in = BurnIn(options.review, *size) if options and options.burned else None
        self.size = self._burn_in.size if self._burn_in else size

    def __call__(self, image: ImageArray, frame: int, caption: str = "") -> ImageArray:
        if self._mask:
            image = self._mask(image, frame)
        return self._burn_in(image, frame, caption) if self._burn_in else image


class EyeMask:
    """Blacks out all but the driver's eyes, or the whole frame if it cannot locate them."""

    def __init__(self, review: ReviewState) -> None:
        self._geometry = GeometryReader(review.signals_folder)
        self._yaw = review.signals.head_pose[:, 1]
        self._driver_frames = _find_driver_frames(review)

    def __call__(self, image: ImageArray, frame: int) -> ImageArray:
        openings = np.zeros(image.shape[:2], np.uint8)
        geometry = self._geometry.at(frame) if self._driver_frames[frame] else None
        if geometry is not None:
            # With the head turned this far, the far eye's opening would show the background.
            hidden = self._yaw[frame] < -FAR_EYE_YAW[1], self._yaw[frame] > FAR_EYE_YAW[1]
            for eye, behind in zip(geometry.eyes, hidden, strict=True):
                if np.isfinite(eye).all() and eye[2] > 0 and not behind:
                    x, y, width, roll = eye.tolist()
                    size = width * OPENING_SIZE[0], width * OPENING_SIZE[1]
                    cv2.ellipse(openings, ((x, y), size, math.degrees(roll)), (1,), cv2.FILLED)
        return image * openings[..., None]


def _find_driver_frames(review: ReviewState) -> NDArray[np.bool_]:
    """Return, for each frame, whether the measured face can be trusted to be the driver's."""
    signals, (first, last) = review.signals, review.trim_range
    is_driver = np.zeros(len(review.times), bool)
    # Until a newly chosen driver is analysed, the measurements are of somebody else.
    if review.blind or review.settings.matches_driver(signals):
        found = Intervals.from_mask(signals.face_found, review.times)
        steady = found[found.duration_s >= min(GLIMPSE_S, review.times.duration / 2)].mask
        drive = slice(first, min(last + 1, signals.analysed))
        is_driver[drive] = steady[drive]
    return is_driver


def require_video(review: ReviewState) -> None:
    """Raise if the review was made from a table of signals, without a video."""
    if not review.has_video:
        raise LidwatchError(
            f"{review.name}: this review has no video, so it has no frames for clips or stills"
        )
