"""A rotated square in an image, and cropping the image to it."""

import math
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

GreyImage = NDArray[np.uint8]
Points = NDArray[np.floating]


class Square(NamedTuple):
    """A rotated square, with its centre and side in pixels."""

    x: float
    y: float
    side: float
    roll: float = 0.0
    """Radians, clockwise on screen."""

    def scaled(self, factor: float) -> "Square":
        return Square(self.x, self.y, self.side * factor, self.roll)

    def moved(self, right: float, down: float) -> "Square":
        """Shift the square along its own axes, by multiples of its side."""
        cos, sin = self.side * math.cos(self.roll), self.side * math.sin(self.roll)
        x, y = self.x + right * cos - down * sin, self.y + right * sin + down * cos
        return Square(x, y, self.side, self.roll)

    def distance(self, other: "Square") -> float:
        """Return the distance between the two centres, in pixels."""
        return math.hypot(self.x - other.x, self.y - other.y)

    def to_image(self, points: Points) -> NDArray[np.float32]:
        """Convert points from sides, relative to the square's centre, to image pixels."""
        return (points @ self._axes() + (self.x, self.y)).astype(np.float32)

    def from_image(self, points: Points) -> Points:
        """Convert points from image pixels to sides, relative to the square's centre."""
        return ((points - (self.x, self.y)) @ self._axes().T / self.side**2).astype(np.float32)

    def crop(
        self,
        image: GreyImage,
        size: int,
        border: int = cv2.BORDER_REPLICATE,
        max_supersampling: int = 4,
    ) -> GreyImage:
        """Return the square's contents as an upright patch of `size` by `size` pixels."""
        # Sampling a large square sparsely would keep all its noise, so sample finely and average.
        fine = size * max(1, min(max_supersampling, round(self.side / size + 0.2)))
        cos, sin = self.side / fine * math.cos(self.roll), self.side / fine * math.sin(self.roll)
        corner = (1 - fine) / 2
        x, y = self.x + corner * (cos - sin) - 0.5, self.y + corner * (sin + cos) - 0.5
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warp = np.array((cos, -sin, x, sin, cos, y)).reshape(2, 3)
        patch = cv2.warpAffine(image, warp, (fine, fine), flags=flags, borderMode=border)
        if fine != size:
            patch = cv2.resize(patch, (size, size), interpolation=cv2.INTER_AREA)
        return np.asarray(patch, np.uint8)

    def _axes(self) -> NDArray[np.float64]:
        cos, sin = self.side * math.cos(self.roll), self.side * math.sin(self.roll)
        return np.array([[cos, sin], [-sin, cos]])


def roll_between(left: Points, right: Points) -> float:
    """Return the clockwise angle of the line from one point to another, in radians."""
    return math.atan2(right[1] - left[1], right[0] - left[0])
