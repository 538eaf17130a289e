"""Hide people in exported frames: mask all but the driver's eyes, or blur all but the driver.

Both keep only what is known to be the driver, so nobody shows through a missed detection.
"""

import math

import cv2
import numpy as np

from ...review import ReviewState
from ...signals import GLIMPSE_S, FaceGeometry, GeometryReader, Intervals
from ...signals.face import FAR_EYE_YAW
from ...video import ImageArray

OPENING_SIZE = 1.6, 0.95
"""The width and height of a mask's opening, in eye widths: lids and lashes, but no brow."""
HEAD_SIZE, FEATHER = (0.66, 0.86), 0.25
"""The sharp oval in sides of the square round the face, and the share of it that fades out."""
SHARP_EYE_SIZE = 2.0, 1.5
"""The sharp oval round each eye, in eye widths."""
BLUR_CELLS = 20
"""A blurred picture keeps only this many values along its longer side."""


class DriverGeometry:
    """Gives the driver's face in each frame where it can be trusted to be the driver's."""

    def __init__(self, review: ReviewState) -> None:
        signals, (first, last) = review.signals, review.trim_range
        self._reader = GeometryReader(review.signals_folder)
        self._trusted = np.zeros(len(review.times), bool)
        # Until a newly chosen driver is analysed, the measurements are of somebody else.
        if review.blind or review.settings.matches_driver(signals):
            found = Intervals.from_mask(signals.face_found, review.times)
            steady = found[found.duration_s >= min(GLIMPSE_S, review.times.duration / 2)].mask
            drive = slice(first, min(last + 1, signals.analysed))
            self._trusted[drive] = steady[drive]

    def at(self, frame: int) -> FaceGeometry | None:
        return self._reader.at(frame) if self._trusted[frame] else None


class EyeMask:
    """Blacks out all but the driver's eyes, or the whole frame if it cannot locate them."""

    def __init__(self, review: ReviewState) -> None:
        self._driver = DriverGeometry(review)
        self._yaw = review.signals.head_pose[:, 1]

    def __call__(self, image: ImageArray, frame: int) -> ImageArray:
        openings = np.zeros(image.shape[:2], np.uint8)
        if geometry := self._driver.at(frame):
            # With the head turned this far, the far eye's opening would show the background.
            hidden = self._yaw[frame] < -FAR_EYE_YAW[1], self._yaw[frame] > FAR_EYE_YAW[1]
            for eye, behind in zip(geometry.eyes, hidden, strict=True):
                if np.isfinite(eye).all() and eye[2] > 0 and not behind:
                    x, y, width, roll = eye.tolist()
                    size = width * OPENING_SIZE[0], width * OPENING_SIZE[1]
                    cv2.ellipse(openings, ((x, y), size, math.degrees(roll)), (1,), cv2.FILLED)
        return np.asarray(cv2.copyTo(image, openings), np.uint8)


class SurroundingsBlur:
    """Blurs all but the driver's face, or the whole frame if it cannot locate that."""

    def __init__(self, review: ReviewState) -> None:
        self._driver = DriverGeometry(review)

    def __call__(self, image: ImageArray, frame: int) -> ImageArray:
        result = blur(image)
        if geometry := self._driver.at(frame):
            _restore_oval(result, image, geometry.face.tolist(), HEAD_SIZE)
            for eye in geometry.eyes.tolist():  # A turned head has one at the oval's edge.
                _restore_oval(result, image, eye, SHARP_EYE_SIZE)
        return result


def _restore_oval(
    result: ImageArray, image: ImageArray, square: list[float], size: tuple[float, float]
) -> None:
    """Copy an oval with a soft edge from `image`. Its `size` is in sides of the square."""
    x, y, side, roll = square
    if not (all(map(math.isfinite, square)) and side > 0):
        return
    reach = side * max(size) / 2
    top, left = max(int(y - reach), 0), max(int(x - reach), 0)
    area = np.s_[top : max(int(y + reach) + 1, top), left : max(int(x + reach) + 1, left)]
    height, width = image[area].shape[:2]
    across, down = np.arange(width) + left - x, np.arange(height)[:, None] + top - y
    radius = np.hypot(
        (across * math.cos(roll) + down * math.sin(roll)) / (side * size[0] / 2),
        (down * math.cos(roll) - across * math.sin(roll)) / (side * size[1] / 2),
    )
    sharp = np.clip((1 - radius) / FEATHER, 0, 1)[..., None]
    result[area] = np.rint(sharp * image[area] + (1 - sharp) * result[area])


def blur(image: ImageArray) -> ImageArray:
    """Return a blurred copy. The detail is thrown away, so it cannot be sharpened again."""
    height, width = image.shape[:2]
    cells = [max(round(BLUR_CELLS * side / max(width, height)), 1) for side in (width, height)]
    small = cv2.blur(cv2.resize(image, cells, interpolation=cv2.INTER_AREA), (2, 2))
    return np.asarray(cv2.resize(small, (width, height), interpolation=cv2.INTER_CUBIC), np.uint8)
