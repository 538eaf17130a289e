"""Place a drive's other cameras beside the driver's view in exported frames."""

from collections.abc import Sequence
from contextlib import ExitStack

import cv2
import numpy as np

from ...attachments import CameraView
from ...video import ImageArray
from .hiding import blur

MAX_ASPECT = 2.0
"""A wider picture is made smaller, and not the clip wider."""


class SideViews:
    """Adds a column of cameras to frames of one size. `size` is the result's width and height.

    A camera is black where it was not recording, and throughout if `masked`.
    """

    def __init__(
        self,
        cameras: Sequence[CameraView],
        size: tuple[int, int],
        *,
        masked: bool,
        blurred: bool,
        open_files: ExitStack,
    ) -> None:
        self._left, height = size
        self._row_height = max(height // len(cameras), 1)
        self._sizes = [_fit(camera.size, self._row_height) for camera in cameras]
        self.size = self._left + max(width for width, _ in self._sizes), height
        self._blurred = blurred
        self._readers = [] if masked else [open_files.enter_context(c.reader()) for c in cameras]

    def __call__(self, image: ImageArray, time_s: float) -> ImageArray:
        """Return a new image, with what each camera showed at this time of the drive."""
        canvas = np.zeros((self.size[1], self.size[0], 3), np.uint8)
        canvas[:, : self._left] = image
        for row, reader in enumerate(self._readers):
            if (picture := reader.image_at(time_s)) is not None:
                width, height = self._sizes[row]
                top = row * self._row_height + (self._row_height - height) // 2
                picture = blur(picture) if self._blurred else picture
                canvas[top : top + height, self._left : self._left + width] = cv2.resize(
                    picture, (width, height), interpolation=cv2.INTER_AREA
                )
        return canvas


def _fit(size: tuple[int, int], row_height: int) -> tuple[int, int]:
    scale = min(row_height / size[1], MAX_ASPECT * row_height / size[0])
    return max(round(size[0] * scale), 1), max(round(size[1] * scale), 1)
