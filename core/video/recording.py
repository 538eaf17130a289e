"""The interface to a recording of any kind: its times, its size and its frame readers."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from av.video.frame import VideoFrame
from numpy.typing import NDArray

from ..utils import format_timecode
from .images import DisplayFormat, ImageArray, ImageConverter, LumaConverter
from .times import FrameTimes

DecodedFrame = tuple[int, VideoFrame | None]
"""A frame's number, and its pixels unless it is damaged."""


class Seam(NamedTuple):
    """Where one part of a joined drive takes over from the one before."""

    frame: int
    """The first frame that the next part shows."""
    name: str
    """That part's file name."""
    gap_s: float
    overlap_s: float

    @property
    def text(self) -> str:
        if self.gap_s:
            return f"{self.name} starts after a gap of {format_timecode(self.gap_s)}"
        if self.overlap_s:
            return f"{self.name} starts; the {self.overlap_s:.2f} s that it repeats are used once"
        return f"{self.name} starts"


class SideCamera(NamedTuple):
    """Another camera that was recorded with the driver's, in the same file or in its own."""

    name: str
    path: Path
    stream: int | None
    offset_s: float
    """The drive's time at that camera's first frame."""


class Decoder(ABC):
    """Decodes a recording one frame at a time, so a seek can be interrupted. Not thread-safe."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def step_towards(self, number: int) -> DecodedFrame:
        """Decode the next frame on the shortest way to frame `number`, never going past it."""

    def frame(self, number: int) -> VideoFrame | None:
        """Decode up to frame `number` and return it, or None if it is damaged."""
        while True:
            reached, frame = self.step_towards(number)
            if reached == number:
                return frame


class FrameReader:
    """Reads images by frame number. A damaged frame is all black. Not thread-safe."""

    def __init__(
        self, decoder: Decoder, count: int, convert: Callable[[VideoFrame | None], ImageArray]
    ) -> None:
        self._count = count
        self._decoder = decoder
        self._convert = convert

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._decoder.close()

    def frame(self, number: int) -> ImageArray:
        return self._convert(self._decoder.frame(number))

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[ImageArray]:
        """Yield the images from frame `start` up to, but not including, `stop`."""
        stop = self._count if stop is None else min(stop, self._count)
        return map(self.frame, range(start, stop))


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording(ABC):
    """Indexed footage. It holds no open file, so threads and processes can share it."""

    path: Path
    times: FrameTimes
    synthetic: bool
    """Whether Lidwatch drew it."""
    warnings: tuple[str, ...]
    """Sentences for the user about damage or uncertain times."""
    fingerprint: str
    """A hash of the content, which identifies the recording after it is moved or renamed."""
    display: DisplayFormat
    clock_start: datetime | None = None
    """The camera's date and time at the first frame."""
    clock_from_name: bool = False
    """Whether that came from the file's name, where cameras write the local time of the start."""
    fps: float | None = None
    """The frame rate that the user gave for frames that have no times."""
    has_own_times: bool = True
    """False if the frames are only spaced evenly, at `fps` or at the rate that a stream states."""
    ratings: tuple[tuple[str, int, int, int], ...] = ()
    """Sleepiness ratings from the metadata, each as (scale, first frame, last frame, value)."""
    driver_id: str = ""
    """The driver's id from the metadata."""
    stream: int = 0
    """Which of the file's `stream_count` video streams this is, from 0."""
    stream_count: int = 1
    lead_in_s: float = 0.0
    """The time from the container's start, where media players count from, to the first frame."""
    rotation: int = 0
    """Degrees clockwise by which `display` turns the picture, beyond what the file asks for."""
    side_cameras: tuple[SideCamera, ...] = ()
    seams: tuple[Seam, ...] = ()

    @abstractmethod
    def decoder(self, threads: bool = True) -> Decoder:
        """Open a decoder. With `threads`, a video's frames come sooner but use more CPU in all."""

    @property
    def keyframes(self) -> NDArray[np.integer]:
        """The numbers of the frames that can be read without decoding others."""
        return np.arange(len(self.times))

    @property
    def width(self) -> int:
        return self.display.size[0]

    @property
    def height(self) -> int:
        return self.display.size[1]

    def rotated(self, degrees: int) -> Self:
        """Return the recording with this `rotation`, in place of the one that it has."""
        if degrees == self.rotation:
            return self
        return replace(self, display=self.display.turned(degrees - self.rotation), rotation=degrees)

    def reader(self, grey: bool = False) -> FrameReader:
        """Open a reader of (height, width, 3) RGB images, or (height, width) full-range grey."""
        convert = ImageConverter(self.display, grey=grey)
        return FrameReader(self.decoder(), len(self.times), convert)

    def luma_reader(self) -> FrameReader:
        """Open the cheapest reader of (height, width) grey images. They must not be modified."""
        convert = LumaConverter(self.display)
        return FrameReader(self.decoder(threads=False), len(self.times), convert)
