"""Measure the pictures themselves: how bright the face is, and how much each frame changes.

These show strobed light, padding and a stuck camera. They are taken from a sparse sample of
pixels, which keeps the sensor's noise and costs little.
"""

from collections.abc import Iterable, Sequence
from itertools import islice

import cv2
import numpy as np
from numpy.typing import NDArray

from ..video import ImageArray
from .intervals import Mask
from .series import Series

Region = tuple[slice, slice]
"""Rows and columns of an image."""

WHOLE: Region = np.s_[:, :]
FACE_MARGIN = 1.1
FACE_TILES, FACE_TILE_PX = 20, 4
PICTURE_TILES, PICTURE_TILE_PX = 7, 6
MAX_STROBE_PERIOD = 3
UNLIT_SHARE, MIN_STROBE_DEPTH = 0.65, 8
"""An unlit frame has under this share of a lit one's brightness, and this many levels less."""
STROBE_CONTEXT = 2 * MAX_STROBE_PERIOD
"""The frames on each side that `find_unlit` needs."""


def find_region(face: Sequence[float] | None, shape: tuple[int, ...]) -> Region:
    """Return the part of an image round a face's x, y and side, or all of it if there is none."""
    if face is None:
        return WHOLE
    x, y, side, *_ = face
    rows, columns = (
        slice(max(round(middle - reach), 0), min(round(middle + reach), size))
        for middle, size in ((y, shape[0]), (x, shape[1]))
        for reach in [FACE_MARGIN * side / 2]
    )
    return (rows, columns) if rows.start < rows.stop and columns.start < columns.stop else WHOLE


def measure_brightness(image: ImageArray, region: Region) -> float:
    """Return the mean grey level of a region."""
    return cv2.mean(_sample(image[region], 16))[0]


def find_unlit(brightness: Series) -> Mask:
    """Mark the consecutive frames that lie dark between lit ones."""
    before, after = np.zeros((2, len(brightness)))
    for lag in range(1, MAX_STROBE_PERIOD):
        before[lag:] = np.maximum(before[lag:], brightness[:-lag])
        after[:-lag] = np.maximum(after[:-lag], brightness[lag:])
    follows_lit, precedes_lit = (_is_unlit(brightness, lit) for lit in (before, after))
    unlit = follows_lit & precedes_lit
    # At each end only one side is known, so the pattern must hold next to it.
    ends = MAX_STROBE_PERIOD - 1
    if unlit[:STROBE_CONTEXT].any():
        unlit[:ends] = precedes_lit[:ends]
    if unlit[-STROBE_CONTEXT:].any():
        unlit[-ends:] = follows_lit[-ends:]
    return unlit


def read_lit_frame(images: Iterable[ImageArray]) -> ImageArray:
    """Return the first image or, if it is an unlit one of a strobed camera, the next lit one."""
    few = list(islice(images, MAX_STROBE_PERIOD))
    levels = np.array([measure_brightness(image, WHOLE) for image in few])
    return few[np.argmin(_is_unlit(levels, levels.max()))]


def measure_change(images: Sequence[ImageArray], face: Region) -> NDArray[np.float32]:
    """Return the signal `picture_change` for each image but the first."""
    count = len(images) - 1
    steps = _steps([image[face] for image in images], FACE_TILES * FACE_TILE_PX)
    mean = np.abs(steps).reshape(count, -1).mean(axis=1)
    peak = np.abs(_tile_means(steps, FACE_TILE_PX)).reshape(count, -1).max(axis=1)
    steps = np.abs(_steps(images, PICTURE_TILES * PICTURE_TILE_PX))
    tiles = np.sort(_tile_means(steps, PICTURE_TILE_PX).reshape(count, -1))
    return np.column_stack([mean, peak, tiles[:, PICTURE_TILES**2 // 2]])


def _is_unlit(level: Series, lit: Series | float) -> Mask:
    return (level < UNLIT_SHARE * lit) & (level < lit - MIN_STROBE_DEPTH)


def _sample(image: ImageArray, size: int) -> ImageArray:
    return np.asarray(cv2.resize(image, (size, size), interpolation=cv2.INTER_NEAREST), np.uint8)


def _steps(images: Sequence[ImageArray], size: int) -> NDArray[np.float32]:
    """Return a sample of each image less that of the one before, one below the other."""
    stack = np.vstack([_sample(image, size) for image in images])
    return np.asarray(cv2.subtract(stack[size:], stack[:-size], dtype=cv2.CV_32F), np.float32)


def _tile_means(values: NDArray[np.float32], side: int) -> NDArray[np.float32]:
    size = values.shape[1] // side, len(values) // side
    return np.asarray(cv2.resize(values, size, interpolation=cv2.INTER_AREA), np.float32)
