"""Part of a frame, and level views of an eye cut from it."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from ..face.square import Square
from ..signals.signals import FaceGeometry
from ..video.pictures import Picture

MARGIN = 2.0
"""In eye widths: room for the view of an eye, wherever steadying puts it."""
LONGEST_SIDE = 640


@dataclass(frozen=True, eq=False)
class Excerpt:
    pixels: Picture
    """BGRA."""
    left: float = 0
    top: float = 0
    scale: float = 1
    """Its pixels for each of the frame's."""

    @classmethod
    def round_eyes(cls, picture: Picture, geometry: FaceGeometry | None) -> Self:
        """Of an RGB frame, and small enough to keep many. With no face it is all of it, shrunk."""
        size = np.array(picture.shape[1::-1])
        start, end = np.zeros(2, int), size
        if geometry is not None and np.isfinite(geometry.eyes).all():
            centres, margin = geometry.eyes[:, :2], MARGIN * geometry.eyes[:, 2].max()
            start = np.clip(centres.min(axis=0) - margin, 0, size - 1).astype(int)
            end = np.clip(centres.max(axis=0) + margin, start + 1, size).astype(int)
        step = math.ceil((end - start).max() / LONGEST_SIDE)
        part = picture[start[1] : end[1], start[0] : end[0]]
        step = min(step, *part.shape[:2])
        pixels = cv2.resize(part, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA)
        return cls(np.asarray(pixels, np.uint8), int(start[0]), int(start[1]), 1 / step)

    def view(self, area: Square, width: int, height: int) -> Picture:
        """The area's side spans the width. What lies outside the frame is black."""
        x, y = (area.x - self.left) * self.scale, (area.y - self.top) * self.scale
        side = area.side * self.scale
        # Sampling a large eye sparsely would keep all its noise, so sample finely and average.
        fine = max(round(side / width), 1)
        size, step = (fine * width, fine * height), side / (fine * width)
        cos, sin = step * math.cos(area.roll), step * math.sin(area.roll)
        axes = np.array([[cos, -sin], [sin, cos]])
        origin = np.array([x, y]) - 0.5 - axes @ (np.array(size) - 1) / 2
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        warp = np.column_stack([axes, origin])
        cut = cv2.warpAffine(self.pixels, warp, size, flags=flags, borderValue=(0, 0, 0, 255))
        return np.asarray(cv2.resize(cut, (width, height), interpolation=cv2.INTER_AREA), np.uint8)
