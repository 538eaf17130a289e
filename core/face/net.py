"""One of the MediaPipe face models, and the picture that it expects."""

import cv2
import numpy as np
from numpy.typing import NDArray

from ..system.lite_net import LiteNet
from .square import Picture

DAYLIGHT = 170
VIDEO_BLACK = 16
"""Pictures come as they are stored, and most video begins at this level."""
MAX_GAIN = 8.0
SECOND_DIFFERENCE = np.array([1, -2, 1], np.float32)
CLEAN_GRAIN = 12.0
LEVELS = np.arange(256, dtype=np.float32)


class FaceNet:
    def __init__(self, name: str, black: float = 0.0) -> None:
        """`black` is the input value for black; white is always 1."""
        self._black = black
        self._net = LiteNet(name)
        self.size = self._net.size

    def __call__(self, patch: Picture) -> list[NDArray[np.float32]]:
        patch, darkest, gain = _cleaned(patch)
        levels = ((LEVELS - darkest) * (gain / 255)).clip(0, 1)
        grey = cv2.LUT(patch, levels * (1 - self._black) + self._black)
        colour = np.asarray(cv2.cvtColor(grey, cv2.COLOR_GRAY2RGB), np.float32)
        return [output[0] for output in self._net(colour[None])]


def _cleaned(patch: Picture) -> tuple[Picture, int, float]:
    """The patch without grain, its black and the gain it needs: the models know daylight photos."""
    quarter = len(patch) // 4
    middle = patch[quarter:-quarter, quarter:-quarter]
    below = cv2.calcHist([middle], [0], None, [256], [0, 256]).cumsum()
    dark, bright = below.searchsorted((0.01 * middle.size, 0.9 * middle.size)).tolist()
    darkest = min(dark, VIDEO_BLACK)
    gain = min(max(DAYLIGHT / max(bright - darkest, 1), 1), MAX_GAIN)
    ripple = cv2.sepFilter2D(middle, cv2.CV_32F, SECOND_DIFFERENCE, SECOND_DIFFERENCE)
    grain = gain * cv2.norm(ripple, cv2.NORM_L1) / ripple.size
    if grain > CLEAN_GRAIN:
        sigma = min(0.5 * (grain / CLEAN_GRAIN) ** 0.7, 2) * (len(patch) / 128) ** 0.5
        patch = np.asarray(cv2.GaussianBlur(patch, (0, 0), sigma), np.uint8)
    return patch, darkest, float(gain)
