"""Tell whether the camera has moved, and how, by matching features of the cabin."""

import math
from dataclasses import dataclass
from typing import NamedTuple, Self

import cv2
import numpy as np

from .square import GreyImage, Points, Square

SIZE, FEATURES = 360, 300
"""The long side of the image in which features are found, and how many."""
DESCRIPTOR_BYTES = 32
MAX_HAMMING = 56
TOLERANCE = 3.0
"""How far a feature may lie from where a move puts it, in pixels at `SIZE`."""
GRID, MIN_CELLS, MIN_MATCHES = 8, 7, 12
"""Support is counted in cells of a grid, so that burnt-in text cannot outvote the cabin."""
STILL_SHARE = 0.5
"""People move too, so a still camera needs only this share of the best move's support."""
MAX_ZOOM, MAX_ROLL = 4.0, 0.8
LAYOUT_SIZE, SAME_LAYOUT = (8, 6), 0.8
"""Pictures whose coarse light and shade correlate this well are taken for the same view."""


class CameraMove(NamedTuple):
    """A zoom and a roll about the image's corner, then a shift in pixels."""

    zoom: float = 1.0
    roll: float = 0.0
    x: float = 0.0
    y: float = 0.0

    @property
    def inverse(self) -> "CameraMove":
        back = CameraMove(1 / self.zoom, -self.roll)
        x, y = back.of_points(np.array([-self.x, -self.y])).tolist()
        return back._replace(x=x, y=y)

    def of_points(self, points: Points) -> Points:
        """Return where points are after the move."""
        return Square(self.x, self.y, self.zoom, self.roll).to_image(points)

    def of_square(self, square: Square) -> Square:
        """Return where a square is after the move."""
        x, y = self.of_points(np.array(square[:2])).tolist()
        return Square(x, y, square.side * self.zoom, square.roll + self.roll)


STILL = CameraMove()


@dataclass(frozen=True)
class Scene:
    """The features of one picture, as raw arrays, which an unfinished analysis stores."""

    points: bytes
    descriptors: bytes
    layout: bytes

    def __post_init__(self) -> None:
        whole = len(self.points) * DESCRIPTOR_BYTES == len(self.descriptors) * 8
        if not whole or len(self.points) % 8 or len(self.layout) != math.prod(LAYOUT_SIZE):
            raise ValueError("the scene's arrays do not fit together")

    @classmethod
    def from_image(cls, image: GreyImage) -> Self:
        small = shrink(image)
        layout = cv2.resize(small, LAYOUT_SIZE, interpolation=cv2.INTER_AREA).tobytes()
        orb = cv2.ORB.create(FEATURES, 1.25, 6, edgeThreshold=19, patchSize=19, fastThreshold=12)
        if min(small.shape) < 2 * orb.getEdgeThreshold():
            return cls(b"", b"", layout)
        found, descriptors = orb.detectAndCompute(cv2.equalizeHist(small), None)
        points = np.array([each.pt for each in found], np.float32)
        return cls(points.tobytes(), descriptors.tobytes() if found else b"", layout)

    def find_move_to(self, other: "Scene", long_side: int) -> CameraMove | None:
        """Return how the camera moved, in pictures whose long side has this many pixels.

        Return None if the scenes have nothing in common.
        """
        before, after = self._match(other)
        if len(before) >= MIN_MATCHES:
            matrix, fitting = cv2.estimateAffinePartial2D(
                before, after, ransacReprojThreshold=TOLERANCE, maxIters=500
            )

            def count_cells(chosen: np.ndarray) -> int:
                ends = (points[chosen] * GRID // SIZE for points in (before, after))
                cells = max(len(np.unique(each, axis=0)) for each in ends)
                return cells if np.count_nonzero(chosen) >= MIN_MATCHES else 0

            still = count_cells(np.hypot(*(after - before).T) < 2 * TOLERANCE)
            moved = 0 if matrix is None else count_cells(fitting.ravel() > 0)
            if still >= max(MIN_CELLS, STILL_SHARE * moved):
                return STILL
            if moved >= MIN_CELLS:
                (cos, _, x), (sin, _, y) = matrix.tolist()
                shift = x * long_side / SIZE, y * long_side / SIZE
                move = CameraMove(math.hypot(cos, sin), math.atan2(sin, cos), *shift)
                if 1 / MAX_ZOOM < move.zoom < MAX_ZOOM and abs(move.roll) < MAX_ROLL:
                    return move
        return STILL if self._has_layout_of(other) else None

    def _match(self, other: "Scene") -> tuple[Points, Points]:
        """Return the positions, in each scene, of the features that both have."""
        scenes, matches = (self, other), []
        ours, theirs = (
            np.frombuffer(each.descriptors, np.uint8).reshape(-1, DESCRIPTOR_BYTES)
            for each in scenes
        )
        if len(ours) and len(theirs):
            matches = cv2.BFMatcher(cv2.NORM_HAMMING, crossCheck=True).match(ours, theirs)
        pairs = [(m.queryIdx, m.trainIdx) for m in matches if m.distance <= MAX_HAMMING]
        before, after = (
            np.frombuffer(each.points, np.float32).reshape(-1, 2)[rows]
            for each, rows in zip(scenes, np.array(pairs, np.intp).reshape(-1, 2).T, strict=True)
        )
        return before, after

    def _has_layout_of(self, other: "Scene") -> bool:
        layouts = [np.frombuffer(each.layout, np.uint8) for each in (self, other)]
        return all(map(np.ptp, layouts)) and np.ravel(np.corrcoef(layouts))[1] > SAME_LAYOUT


def shrink(image: GreyImage) -> GreyImage:
    """Scale an image to the size at which a `Scene` is taken from it."""
    size = tuple(max(round(side * SIZE / max(image.shape)), 1) for side in image.shape[::-1])
    # Averaging is several times faster by a whole factor.
    if (factor := max(image.shape) // SIZE) > 1 and min(image.shape) >= factor:
        height, width = (side // factor for side in image.shape)
        cropped = image[: height * factor, : width * factor]
        averaged = cv2.resize(cropped, (width, height), interpolation=cv2.INTER_AREA)
        image = np.asarray(averaged, np.uint8)
    return np.asarray(cv2.resize(image, size), np.uint8)
