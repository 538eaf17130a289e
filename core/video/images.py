"""Convert decoded frames to upright 8-bit images with square pixels."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import chain
from typing import cast

import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideData
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

ImageArray = NDArray[np.uint8]
"""An 8-bit image: (height, width) grey, or (height, width, 3) RGB."""

SQUARE_TOLERANCE, MAX_PIXEL_ASPECT = 0.01, 4
SENSOR_BITS = (10, 12)
EIGHT_BIT_LUMA = {"gray", "nv12", "yuv420p", "yuvj420p", "yuv422p", "yuvj422p"}


@dataclass(frozen=True)
class DisplayFormat:
    """The size, orientation and bit depth with which all of a recording's frames are shown.

    It is fixed when the recording is opened, so that a seek cannot change it. Its field names
    are stored in `index.h5`.
    """

    stored: tuple[int, int]
    """The width and height of the first frame, as stored."""
    pixel_aspect: float
    transposed: bool
    flip_x: bool
    flip_y: bool
    sensor_bits: int | None
    """The real bit depth, if 16-bit samples use only their low bits."""

    @classmethod
    def from_frames(
        cls, frame: VideoFrame, pixel_aspect: float, others: Iterable[VideoFrame]
    ) -> "DisplayFormat":
        """Derive the format from the first frame.

        `others` are samples from the whole recording, read only to find the range of 16-bit data.
        """
        a, b, c, d = 1, 0, 0, 1
        if matrix := frame.side_data.get(SideData.DISPLAYMATRIX):
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transposed = abs(b) > abs(a)
        x, y = (c, b) if transposed else (a, d)
        bits = None
        if frame.format.components[0].bits == 16:
            peak = max(int(_read_16_bit(each).max()) for each in chain([frame], others))
            bits = next((bits for bits in SENSOR_BITS if 0 < peak < 1 << bits), None)
        plausible = 1 / MAX_PIXEL_ASPECT <= pixel_aspect <= MAX_PIXEL_ASPECT
        aspect = pixel_aspect if plausible and abs(pixel_aspect - 1) > SQUARE_TOLERANCE else 1.0
        return cls((frame.width, frame.height), aspect, transposed, x < 0, y < 0, bits)

    def turned(self, degrees: int) -> "DisplayFormat":
        """Return the format that shows the picture turned clockwise, by a multiple of 90."""
        transposed, flip_x, flip_y = self.transposed, self.flip_x, self.flip_y
        for _ in range(degrees // 90 % 4):
            transposed, flip_x, flip_y = not transposed, not flip_y, flip_x
        return replace(self, transposed=transposed, flip_x=flip_x, flip_y=flip_y)

    @property
    def square_size(self) -> tuple[int, int]:
        """The width and height with square pixels, before rotation."""
        width, height = self.stored
        return max(round(width * self.pixel_aspect), 1), height

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of the images as shown, in pixels."""
        width, height = self.square_size
        return (height, width) if self.transposed else (width, height)


class LumaConverter:
    """Converts frames to grey for measuring. If it can, it gives a view of the luma plane."""

    def __init__(self, display: DisplayFormat) -> None:
        self._convert = ImageConverter(display, grey=True)
        plain = DisplayFormat(display.stored, 1.0, False, False, False, None)
        self._plain_size = display.stored if display == plain else None

    def __call__(self, frame: VideoFrame | None) -> ImageArray:
        plain = frame and (frame.width, frame.height) == self._plain_size
        if frame and plain and frame.format.name in EIGHT_BIT_LUMA:
            return _view_plane(frame, np.dtype(np.uint8))
        return self._convert(frame)


class ImageConverter:
    """Converts frames to grey or RGB images. Each is a new array that the caller owns."""

    def __init__(self, display: DisplayFormat, *, grey: bool) -> None:
        self._display, self._grey = display, grey
        self._reformatter = VideoReformatter()

    def __call__(self, frame: VideoFrame | None) -> ImageArray:
        """Convert a frame. None, for a damaged frame, gives a black image."""
        display = self._display
        if frame is None:
            width, height = display.size
            return np.zeros((height, width) if self._grey else (height, width, 3), np.uint8)
        image = self._to_eight_bit(frame)
        if self._grey and image.ndim == 3:
            image = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        image = self._fit_to_display(image)
        if display.transposed:
            image = cv2.transpose(image)
        if display.flip_x:
            image = cv2.flip(image, 1)
        if display.flip_y:
            image = cv2.flip(image, 0)
        if not self._grey and image.ndim == 2:
            image = cv2.cvtColor(image, cv2.COLOR_GRAY2RGB)
        return np.ascontiguousarray(image, np.uint8)

    def _to_eight_bit(self, frame: VideoFrame) -> np.ndarray:
        """Convert to 8-bit grey or RGB, whichever is quicker for the output."""
        if bits := self._display.sensor_bits:
            return _rescale(_read_16_bit(frame), 0, (1 << bits) - 1)
        name = frame.format.name
        if name.startswith("gray") and "f" not in name:
            return _read_luma(frame, limited=frame.color_range == ColorRange.MPEG)
        if self._grey and name.startswith(("yuv", "nv")) and frame.format.is_planar:
            full = frame.color_range == ColorRange.JPEG or name.startswith("yuvj")
            return _read_luma(frame, limited=not full)
        rgb = self._reformatter.reformat(frame, format="rgb24", threads=1)
        return rgb.to_ndarray().copy() if rgb is frame else rgb.to_ndarray()

    def _fit_to_display(self, image: np.ndarray) -> np.ndarray:
        """Scale to the display size. Black bars keep the shape if the resolution changes."""
        width, height = self._display.square_size
        if image.shape[:2] == (height, width) and self._display.pixel_aspect == 1:
            return image
        shape = image.shape[1] * self._display.pixel_aspect, image.shape[0]
        scale = min(width / shape[0], height / shape[1])
        same = image.shape[1::-1] == self._display.stored
        size = (width, height) if same else tuple(max(round(side * scale), 1) for side in shape)
        method = cv2.INTER_AREA if scale < 0.75 else cv2.INTER_LINEAR
        image = cv2.resize(image, size, interpolation=method)
        x, y = width - size[0], height - size[1]
        return cv2.copyMakeBorder(
            image, y // 2, y - y // 2, x // 2, x - x // 2, cv2.BORDER_CONSTANT
        )


def _read_first_plane(frame: VideoFrame) -> np.ndarray:
    is_16_bit = frame.format.components[0].bits > 8
    dtype = np.dtype((">u2" if frame.format.is_big_endian else "<u2") if is_16_bit else "u1")
    return _view_plane(frame, dtype)


def _view_plane(frame: VideoFrame, dtype: np.dtype) -> np.ndarray:
    plane = frame.planes[0]
    rows = np.frombuffer(cast(bytes, plane), dtype).reshape(frame.height, -1)
    rows = rows[::-1] if plane.line_size < 0 else rows
    return rows[:, : frame.width].astype(dtype.newbyteorder("="), copy=False)


def _read_luma(frame: VideoFrame, *, limited: bool) -> np.ndarray:
    extra = frame.format.components[0].bits - 8
    black, white = (16 << extra, 235 << extra) if limited else (0, (256 << extra) - 1)
    return _rescale(_read_first_plane(frame), black, white)


def _read_16_bit(frame: VideoFrame) -> np.ndarray:
    if frame.format.name.startswith(("gray16", "yuv")):
        return _read_first_plane(frame)
    return frame.to_ndarray(format="rgb48le")


def _rescale(samples: np.ndarray, black: int, white: int) -> np.ndarray:
    gain = 255 / (white - black)
    return cv2.addWeighted(samples, gain, samples, 0, -black * gain, dtype=cv2.CV_8U)
