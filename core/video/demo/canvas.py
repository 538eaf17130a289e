"""Soft-edged shapes for drawing the synthetic driver. Tones run from 0 (black) to 1 (white)."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import make_interp_spline

Layer = NDArray[np.floating]
"""A tone or a coverage for each pixel, shape (height, width)."""
Points = Sequence[tuple[float, float]]
SUBPIXEL_BITS = 4


class Canvas:
    """A grid of pixels. Each shape is returned as its coverage of every pixel, from 0 to 1."""

    def __init__(self, left: int, top: int, width: int, height: int) -> None:
        self.left, self.top, self.width, self.height = left, top, width, height
        self.x = np.arange(left, left + width, dtype=np.float32)[None]
        self.y = np.arange(top, top + height, dtype=np.float32)[:, None]

    def within(self, other: "Canvas") -> tuple[slice, slice]:
        """Return the rows and columns that this canvas takes up in a larger one."""
        top, left = self.top - other.top, self.left - other.left
        return slice(top, top + self.height), slice(left, left + self.width)

    def flat(self, tone: float) -> Layer:
        """Return a layer of one tone."""
        return np.full((self.height, self.width), tone, np.float32)

    def spot(self, x: float, y: float, across: float, down: float) -> Layer:
        """Return a Gaussian blob with radii `across` and `down`."""
        return bell(self.x - x, across) * bell(self.y - y, down)

    def ellipse(self, x: float, y: float, across: float, down: float, soft: float = 1) -> Layer:
        radius = np.hypot((self.x - x) / across, (self.y - y) / down)
        return edge((1 - radius) * min(across, down), soft)

    def shape(self, outline: Points, soft: float = 0.7) -> Layer:
        """Return the inside of a smooth loop through the points."""
        mask = np.zeros((self.height, self.width), np.uint8)
        loop = self._curve([*outline, outline[0]], closed=True)
        cv2.fillPoly(mask, [loop], 255, cv2.LINE_AA, SUBPIXEL_BITS)
        return blur(mask / np.float32(255), soft)

    def stroke(self, path: Points, width: int, soft: float = 0.7) -> Layer:
        """Return a smooth line through the points."""
        mask = np.zeros((self.height, self.width), np.uint8)
        line = self._curve(path, closed=False)
        cv2.polylines(mask, [line], False, 255, width, cv2.LINE_AA, SUBPIXEL_BITS)
        return blur(mask / np.float32(255), soft)

    def grain(self, seed: int, across: float, down: float) -> Layer:
        """Return noise of unit variance, with specks of about `across` by `down` pixels."""
        noise = np.random.default_rng(seed).standard_normal((self.height, self.width), np.float32)
        noise = np.asarray(cv2.GaussianBlur(noise, (0, 0), sigmaX=across, sigmaY=down), np.float32)
        return noise / noise.std()

    def _curve(self, points: Points, closed: bool) -> NDArray[np.int32]:
        knots = np.array(points, np.float64) - (self.left, self.top)
        steps = np.sqrt(np.linalg.norm(np.diff(knots, axis=0), axis=1))
        along = np.append(0, np.cumsum(steps))
        spline = make_interp_spline(along, knots, bc_type="periodic" if closed else "natural")
        curve = spline(np.linspace(0, along[-1], 12 * len(knots)))
        return np.rint(curve * 2**SUBPIXEL_BITS).astype(np.int32)


def mirror_outline(half: Points) -> Points:
    """Return a symmetric outline from its right half, which starts and ends at x = 0."""
    return [*half, *((-x, y) for x, y in reversed(half[1:-1]))]


def bell(distance: Layer, width: float | Layer) -> Layer:
    """Return a Gaussian of the distance, which is 1 at 0."""
    return np.exp(-np.minimum((distance / width) ** 2, 30))


def edge(inside: Layer, soft: float = 1) -> Layer:
    """Return coverage from the distance inside a boundary, fading over `soft` pixels."""
    return np.clip(inside / soft + 0.5, 0, 1)


def blur(layer: Layer, radius: float) -> Layer:
    return np.asarray(cv2.GaussianBlur(layer, (0, 0), radius), np.float32)


def composite(under: Layer, tone: float | Layer, cover: Layer) -> Layer:
    """Paint `tone` over a layer, with opacity `cover`."""
    return under + (tone - under) * cover


def to_bytes(layer: Layer) -> NDArray[np.uint8]:
    return (np.clip(layer, 0, 1) * 255 + 0.5).astype(np.uint8)
