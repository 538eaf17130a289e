"""Between Qt's images and arrays."""

import cv2
import numpy as np
from PySide6.QtGui import QImage

from ...core.video.pictures import Picture


def pixels_of(image: QImage) -> Picture:
    """The BGRA pixels of a still's image. They are not copied, so keep the image alive."""
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)


def as_rgb(bgra: np.ndarray) -> Picture:
    return np.asarray(cv2.cvtColor(bgra, cv2.COLOR_BGRA2RGB), np.uint8)


def image_of(rgb: Picture) -> QImage:
    height, width, _ = rgb.shape
    image = QImage(width, height, QImage.Format.Format_RGB32)
    pixels = np.frombuffer(image.bits(), np.uint8).reshape(height, width, 4)
    cv2.cvtColor(rgb, cv2.COLOR_RGB2BGRA, dst=pixels)
    return image
