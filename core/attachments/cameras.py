"""Another camera on the drive's clock: which of its frames belongs to a moment of the drive."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from ..utils import LidwatchError
from ..video import ImageArray, Recording
from .records import Alignment, Attachment, Tile

ROUNDING_S = 1e-3
"""Containers round times, some to a millisecond, so frames taken together may differ by that."""


@dataclass(frozen=True, eq=False)
class CameraView:
    """An attached camera that has been found and opened. It holds no open file."""

    id: str
    name: str
    recording: Recording
    alignment: Alignment
    tile: Tile | None = None

    @classmethod
    def of(cls, attachment: Attachment, recording: Recording) -> Self:
        return cls(
            attachment.id, attachment.name, recording, attachment.alignment, attachment.options.tile
        )

    @property
    def size(self) -> tuple[int, int]:
        """The width and height of its pictures."""
        return self.tile[2:] if self.tile else self.recording.display.size

    def frame_at(self, drive_s: float) -> int | None:
        """Return its frame at a time of the drive, or None if it was not recording then."""
        times, file_s = self.recording.times, self.alignment.to_file(drive_s) + ROUNDING_S
        frame = times.frame_at(file_s)
        return frame if 0 <= file_s < times.ends[frame] else None

    def crop(self, image: ImageArray) -> ImageArray:
        """Cut its tile out of a whole picture."""
        if self.tile is None:
            return image
        x, y, width, height = self.tile
        return np.ascontiguousarray(image[y : y + height, x : x + width])

    def reader(self) -> "CameraReader":
        return CameraReader(self)


class CameraReader:
    """Reads a camera's RGB pictures by the drive's time. Not thread-safe."""

    def __init__(self, view: CameraView) -> None:
        self._view, self._reader = view, view.recording.reader()
        self._last: tuple[int, ImageArray] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._reader.close()

    def image_at(self, drive_s: float) -> ImageArray | None:
        """Return a picture that the caller may draw on, or None if there is none then."""
        if (frame := self._view.frame_at(drive_s)) is None:
            return None
        # A slower camera is asked for a frame twice, and decoding it again would mean a seek.
        if self._last is None or self._last[0] != frame:
            self._last = frame, self._view.crop(self._reader.frame(frame))
        return self._last[1].copy()


class Cameras(NamedTuple):
    """A review's other cameras."""

    views: tuple[CameraView, ...] = ()
    problems: tuple[str, ...] = ()
    """A sentence for each camera that could not be opened."""


def parse_tile(text: str) -> Tile | None:
    """Parse X,Y,W,H as users type it. Blank text is the whole picture."""
    parts = text.replace(",", " ").split()
    if parts and not (len(parts) == 4 and all(each.isdecimal() for each in parts)):
        raise LidwatchError("A tile is four whole numbers of pixels, X,Y,W,H, as in 640,0,640,480")
    x, y, width, height = map(int, parts or [0] * 4)
    return (x, y, width, height) if parts else None
