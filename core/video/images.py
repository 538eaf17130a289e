"""From decoded frames to upright 8-bit pictures with square pixels."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain
from typing import cast

import cv2
import numpy as np
from av.sidedata.sidedata import Type as SideData
from av.video.frame import VideoFrame
from av.video.reformatter import ColorRange, VideoReformatter
from numpy.typing import NDArray

ImageArray = NDArray[np.uint8]

SQUARE_TOLERANCE, MAX_PIXEL_ASPECT = 0.01, 4
SENSOR_BITS = (10, 12)
EIGHT_BIT_LUMA = {"gray", "nv12", "yuv420p", "yuvj420p", "yuv422p", "yuvj422p"}


@dataclass(frozen=True)
class DisplayFormat:
    """How a recording's frames are shown. It is settled on opening, so no seek can change it."""

    stored: tuple[int, int]
    """Width and height of the first frame."""
    pixel_aspect: float
    transposed: bool
    flip_x: bool
    flip_y: bool
    sensor_bits: int | None
    """Set if 16-bit samples use only their low bits."""

    @classmethod
    def from_frames(
        cls, frame: VideoFrame, pixel_aspect: float, others: Iterable[VideoFrame]
    ) -> "DisplayFormat":
        """`others` are frames from all over the recording, looked at only if it has 16 bits."""
        a, b, c, d = 1, 0, 0, 1
        if matrix := frame.side_data.get(SideData.DISPLAYMATRIX):
            a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
        transposed = abs(b) > abs(a)
        x, y = (c, b) if transposed else (a, d)
        bits = None
        if frame.format.components[0].bits == 16:
            peak = max(int(_samples_16(each).max()) for each in chain([frame], others))
            bits = next((bits for bits in SENSOR_BITS if 0 < peak < 1 << bits), None)
        plausible = 1 / MAX_PIXEL_ASPECT <= pixel_aspect <= MAX_PIXEL_ASPECT
        aspect = pixel_aspect if plausible and abs(pixel_aspect - 1) > SQUARE_TOLERANCE else 1.0
        return cls((frame.width, frame.height), aspect, transposed, x < 0, y < 0, bits)

    @property
    def square_size(self) -> tuple[int, int]:
        """Width and height with square pixels, before rotation."""
        width, height = self.stored
        return max(round(width * self.pixel_aspect), 1), height

    @property
    def size(self) -> tuple[int, int]:
        width, height = self.square_size
        return (height, width) if self.transposed else (width, height)


class LumaConverter:
    """Grey to measure from: not copied, and not stretched to the full range, where that can be."""

    def __init__(self, display: DisplayFormat) -> None:
        self._convert = ImageConverter(display, grey=True)
        plain = DisplayFormat(display.stored, 1.0, False, False, False, None)
        self._plain_size = display.stored if display == plain else None

    def __call__(self, frame: VideoFrame | None) -> ImageArray:
        plain = frame and (frame.width, frame.height) == self._plain_size
        if frame and plain and frame.format.name in EIGHT_BIT_LUMA:
            return _plane_as(frame, np.dtype(np.uint8))
        return self._convert(frame)


class ImageConverter:
    """Every picture that it gives is a new array, which the caller may keep and draw on."""

    def __init__(self, display: DisplayFormat, *, grey: bool) -> None:
        self._display, self._grey = display, grey
        self._reformatter = VideoReformatter()

    def __call__(self, frame: VideoFrame | None) -> ImageArray:
        """A frame that could not be decoded is black."""
        display = self._display
        if frame is None:
            width, height = display.size
            return np.zeros((height, width) if self._grey else (height, width, 3), np.uint8)
        picture = self._eight_bit(frame)
        if self._grey and picture.ndim == 3:
            picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY)
        picture = self._fitted(picture)
        if display.transposed:
            picture = cv2.transpose(picture)
        if display.flip_x:
            picture = cv2.flip(picture, 1)
        if display.flip_y:
            picture = cv2.flip(picture, 0)
        if not self._grey and picture.ndim == 2:
            picture = cv2.cvtColor(picture, cv2.COLOR_GRAY2RGB)
        return np.ascontiguousarray(picture, np.uint8)

    def _eight_bit(self, frame: VideoFrame) -> np.ndarray:
        """Grey or RGB, whichever is the shorter way to what was asked for."""
        if bits := self._display.sensor_bits:
            return _stretched(_samples_16(frame), 0, (1 << bits) - 1)
        name = frame.format.name
        if name.startswith("gray") and "f" not in name:
            return _luma(frame, limited=frame.color_range == ColorRange.MPEG)
        if self._grey and name.startswith(("yuv", "nv")) and frame.format.is_planar:
            full = frame.color_range == ColorRange.JPEG or name.startswith("yuvj")
            return _luma(frame, limited=not full)
        rgb = self._reformatter.reformat(frame, format="rgb24", threads=1)
        return rgb.to_ndarray().copy() if rgb is frame else rgb.to_ndarray()

    def _fitted(self, picture: np.ndarray) -> np.ndarray:
        """After a change of resolution, black bars keep the shape of the eyes."""
        width, height = self._display.square_size
        if picture.shape[:2] == (height, width) and self._display.pixel_aspect == 1:
            return picture
        shape = picture.shape[1] * self._display.pixel_aspect, picture.shape[0]
        scale = min(width / shape[0], height / shape[1])
        same = picture.shape[1::-1] == self._display.stored
        size = (width, height) if same else tuple(max(round(side * scale), 1) for side in shape)
        method = cv2.INTER_AREA if scale < 0.75 else cv2.INTER_LINEAR
        picture = cv2.resize(picture, size, interpolation=method)
        x, y = width - size[0], height - size[1]
        return cv2.copyMakeBorder(
            picture, y // 2, y - y // 2, x // 2, x - x // 2, cv2.BORDER_CONSTANT
        )


def _first_plane(frame: VideoFrame) -> np.ndarray:
    deep = frame.format.components[0].bits > 8
    kind = np.dtype((">u2" if frame.format.is_big_endian else "<u2") if deep else "u1")
    return _plane_as(frame, kind)


def _plane_as(frame: VideoFrame, kind: np.dtype) -> np.ndarray:
    plane = frame.planes[0]
    rows = np.frombuffer(cast(bytes, plane), kind).reshape(frame.height, -1)
    rows = rows[::-1] if plane.line_size < 0 else rows
    return rows[:, : frame.width].astype(kind.newbyteorder("="), copy=False)


def _luma(frame: VideoFrame, *, limited: bool) -> np.ndarray:
    extra = frame.format.components[0].bits - 8
    black, white = (16 << extra, 235 << extra) if limited else (0, (256 << extra) - 1)
    return _stretched(_first_plane(frame), black, white)


def _samples_16(frame: VideoFrame) -> np.ndarray:
    if frame.format.name.startswith(("gray16", "yuv")):
        return _first_plane(frame)
    return frame.to_ndarray(format="rgb48le")


def _stretched(samples: np.ndarray, black: int, white: int) -> np.ndarray:
    gain = 255 / (white - black)
    return cv2.addWeighted(samples, gain, samples, 0, -black * gain, dtype=cv2.CV_8U)
