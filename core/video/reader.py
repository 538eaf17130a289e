"""Pictures by frame number."""

from collections.abc import Callable, Iterator
from typing import Self

from av.video.frame import VideoFrame

from .decoder import Decoder
from .pictures import Picture


class FrameReader:
    """For one thread. A frame that cannot be decoded keeps its number and is all black."""

    def __init__(
        self, decoder: Decoder, count: int, convert: Callable[[VideoFrame | None], Picture]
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

    def frame(self, number: int) -> Picture:
        return self._convert(self._decoder.frame(number))

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Picture]:
        """From `start` up to, but not including, `stop`."""
        stop = self._count if stop is None else min(stop, self._count)
        return map(self.frame, range(start, stop))
