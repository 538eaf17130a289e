"""Steady, level close-ups of the eyes: smoothing their positions, and cropping frames to them."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from ...utils import CHUNK_ROWS
from ...video import FrameTimes, ImageArray
from ..face.square import Square
from ..signals import FaceGeometry
from ..store import SIGNALS_FILE, SIGNALS_FORMAT, read_rows

POSITION_S, SHAPE_S, FACE_S = 0.06, 0.4, 0.5
"""Sigmas of the Gaussians that smooth the eyes' position, their size and roll, and the face."""
MOVE = 0.5
"""In eye widths. Frames whose eyes lie much further off show a move or a cut, not jitter."""
FACE_IN_EYES = 8.0
"""The side of the view of the face, in eye widths."""
FACE_MOVE = 3.0
READ_ROWS = 16 * CHUNK_ROWS
CROP_MARGIN = 2.0
"""In eye widths: room for the view of an eye, wherever smoothing puts it."""
MAX_CROP_SIDE = 640


@dataclass(frozen=True)
class EyePositions:
    """Where to centre the views of the eyes and the face, in pixels."""

    eyes: tuple[Square, Square]
    """Of one size and roll. The side is an eye's width."""
    face: Square
    source_frame: int
    """The frame that they are from: an earlier one where the face is lost."""


class SmoothedEyeTrack:
    """The eyes' positions in every frame, without the jitter of the landmarks.

    Smoothing looks both ways in time, so it does not lag and does not depend on the playhead.
    """

    def __init__(self, times: FrameTimes, eyes: NDArray[np.float32]) -> None:
        self._starts, self._eyes = times.starts, eyes
        self._seen = np.flatnonzero(np.isfinite(eyes[:, 0, 0] + eyes[:, 1, 0]))

    @classmethod
    def load(cls, folder: Path, times: FrameTimes) -> Self:
        """Read the eyes' positions from a review folder."""
        eyes = np.full((len(times), 2, 4), np.nan, np.float32)
        with SIGNALS_FORMAT.open(folder / SIGNALS_FILE) as stored:
            # In pieces, because HDF5 serves one thread at a time and the playhead needs it too.
            for first in range(0, len(times), READ_ROWS):
                read_rows(stored, "eyes", eyes[first : first + READ_ROWS], first)
        return cls(times, eyes)

    def at(self, frame: int) -> EyePositions | None:
        """Return the positions at a frame, or None until the face is first seen."""
        seen_so_far = int(self._seen.searchsorted(frame, "right"))
        if not seen_so_far:
            return None
        frame = int(self._seen[seen_so_far - 1])
        now = self._starts[frame]
        reach = self._starts.searchsorted([now - 3 * FACE_S, now + 3 * FACE_S])
        near = self._seen[slice(*self._seen.searchsorted(reach))]
        eyes, own = self._eyes[near].astype(float), self._eyes[frame]
        lag_s, middles = self._starts[near] - now, eyes[:, :, :2].mean(axis=1)
        away = np.hypot(*(middles - own[:, :2].mean(axis=0)).T) / max(own[:, 2].max(), 1)

        def mean(values: np.ndarray, deviation_s: float, move: float) -> np.ndarray:
            weights = np.exp(-((lag_s / deviation_s) ** 2 + (away / move) ** 2) / 2)
            return weights @ values / weights.sum()

        x0, y0, x1, y1 = mean(eyes[:, :, :2].reshape(-1, 4), POSITION_S, MOVE).tolist()
        # The wider eye gives the size, since a turn of the head narrows the far one.
        width = max(float(mean(eyes[:, :, 2], SHAPE_S, FACE_MOVE).max()), 1)
        roll = float(np.angle(mean(np.exp(1j * eyes[:, :, 3]), SHAPE_S, FACE_MOVE).sum()))
        x, y = mean(middles, FACE_S, FACE_MOVE).tolist()
        pair = Square(x0, y0, width, roll), Square(x1, y1, width, roll)
        return EyePositions(pair, Square(x, y + width / 2, FACE_IN_EYES * width), frame)


@dataclass(frozen=True, eq=False)
class FrameCrop:
    """A part of a frame, with its offset and scale, from which views of the eyes are rendered."""

    pixels: ImageArray
    """BGRA."""
    left: float = 0
    top: float = 0
    scale: float = 1
    """Pixels of the crop for each pixel of the frame."""

    @classmethod
    def around_eyes(cls, image: ImageArray, geometry: FaceGeometry | None) -> Self:
        """Crop an RGB frame to the eyes, small enough to cache. With no face, shrink all of it."""
        size = np.array(image.shape[1::-1])
        start, end = np.zeros(2, int), size
        if geometry is not None and np.isfinite(geometry.eyes).all():
            centres, margin = geometry.eyes[:, :2], CROP_MARGIN * geometry.eyes[:, 2].max()
            start = np.clip(centres.min(axis=0) - margin, 0, size - 1).astype(int)
            end = np.clip(centres.max(axis=0) + margin, start + 1, size).astype(int)
        step = math.ceil((end - start).max() / MAX_CROP_SIDE)
        part = image[start[1] : end[1], start[0] : end[0]]
        step = min(step, *part.shape[:2])
        pixels = cv2.resize(part, None, fx=1 / step, fy=1 / step, interpolation=cv2.INTER_AREA)
        pixels = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA)
        return cls(np.asarray(pixels, np.uint8), int(start[0]), int(start[1]), 1 / step)

    def render(self, area: Square, width: int, height: int) -> ImageArray:
        """Render a level BGRA view whose width spans `area`. Outside the frame it is black."""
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
