"""Between Qt's images and arrays."""

import numpy as np
from PySide6.QtGui import QImage

from ...core.video.pictures import Picture


def pixels_of(image: QImage) -> Picture:
    """The BGRA pixels of a still's image. They are not copied, so keep the image alive."""
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)


def image_of(bgra: Picture) -> QImage:
    height, width, _ = bgra.shape
    return QImage(bgra.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()
