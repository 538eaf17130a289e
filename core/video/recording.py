"""Pictures by frame number.

A recording, opened: its table of times, its shape, and what is wrong with it.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Self

import numpy as np
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ..utils.errors import LidwatchError, wrap_os_error
from ..utils.jobs import Job, finish
from ..utils.untrusted import regular_file_size
from .ffmpeg.container import container_format_name, open_container
from .ffmpeg.decoder import Decoder, VideoDecoder
from .ffmpeg.index import (
    FrameIndex,
    index_frames,
    is_last_packet_complete,
    presentation_timestamps,
    start_times,
)
from .ffmpeg.lost_packets import find_uncounted_loss, has_lost_packets, restore_skipped_chunks
from .ffmpeg.packets import BYTE_STREAMS, PacketDecoder, list_packets
from .ffmpeg.truncation import is_truncated
from .images import DisplayFormat, ImageArray, ImageConverter, LumaConverter
from .times import DEFAULT_INTERVAL_S, MAX_DURATION_S, FrameTimes, format_timecode, read_start_clock
from .writer import SYNTHETIC_MARK


class FrameReader:
    """For one thread. A frame that cannot be decoded keeps its number and is all black."""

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
        """From `start` up to, but not including, `stop`."""
        stop = self._count if stop is None else min(stop, self._count)
        return map(self.frame, range(start, stop))


FINGERPRINT_BLOCKS = 16
FINGERPRINT_BLOCK_BYTES = 1 << 16
SAMPLED_KEYFRAMES = 9


@dataclass(frozen=True, eq=False, kw_only=True)
class Recording(ABC):
    """Holds no open file, so threads and processes can share it."""

    path: Path
    times: FrameTimes
    synthetic: bool
    warnings: tuple[str, ...]
    fingerprint: str
    display: DisplayFormat
    clock_start: datetime | None = None
    fps: float | None = None
    """The frame rate that was stated for frames with no times of their own."""
    ratings: tuple[tuple[str, int, int, int], ...] = ()
    """Those that came with the frames, each as scale, first frame, last frame and value."""
    driver_id: str = ""
    """The one that came with the frames."""

    @abstractmethod
    def decoder(self, threads: bool = True) -> Decoder:
        """With `threads` a video's frame comes sooner, for more work in all."""

    @property
    def keyframes(self) -> NDArray[np.integer]:
        """The frames that can be read without decoding others."""
        return np.arange(len(self.times))

    @property
    def width(self) -> int:
        return self.display.size[0]

    @property
    def height(self) -> int:
        return self.display.size[1]

    def reader(self, grey: bool = False) -> FrameReader:
        """Gives (height, width, 3) RGB, or with `grey` (height, width) full-range luma."""
        convert = ImageConverter(self.display, grey=grey)
        return FrameReader(self.decoder(), len(self.times), convert)

    def luma_reader(self) -> FrameReader:
        """Gives grey for the least work in all. Its pictures must not be drawn on."""
        convert = LumaConverter(self.display)
        return FrameReader(self.decoder(threads=False), len(self.times), convert)


@dataclass(frozen=True, eq=False, kw_only=True)
class VideoFile(Recording):
    index: FrameIndex = field(repr=False)
    index_cached: bool = False
    """The index was read from a review folder, and not from the file."""

    def decoder(self, threads: bool = True) -> Decoder:
        return VideoDecoder(self.path, self.index, threads)

    @property
    def keyframes(self) -> NDArray[np.integer]:
        return self.index.keyframes


def load_video(path: Path) -> VideoFile:
    """Reads through the whole video file, so call it off the interface thread."""
    return finish(read_video(Path(path)))


def read_video(path: Path) -> Job[VideoFile]:
    no_frames = LidwatchError(f"{path}: no frame of it can be decoded")
    container, stream = open_container(path)
    with container, wrap_os_error(path, "read"):
        kind = container_format_name(container)
        indexed_to = stream.index_entries[-1].pos if len(stream.index_entries) else 0
        packets = yield from list_packets(path, container, stream)
        if not len(packets):
            raise no_frames
        if kind == "avi":
            packets = restore_skipped_chunks(packets, stream)
        cut_short = is_truncated(path, kind)
        if len(packets) > 1 and not is_last_packet_complete(
            path, packets, by_decoding=kind in BYTE_STREAMS
        ):
            packets, cut_short = packets[:-1], True

        tick_s = float(stream.time_base or 1)
        stamps = presentation_timestamps(packets, tick_s)
        index = yield from index_frames(path, stream, kind, packets, stamps)
        with PacketDecoder(path, packets) as decoder:
            first = next((item.frame for item in decoder.decode() if item.frame), None)
        if first is None or not len(index.packet_of):
            raise no_frames
        damaged = bool(index.damaged) or (not cut_short and has_lost_packets(path, kind, packets))
        aspect = float(stream.sample_aspect_ratio or 1)
        times = FrameTimes(start_times(stamps[index.packet_of], tick_s, _nominal_interval(stream)))
        if not times.duration <= MAX_DURATION_S:
            raise LidwatchError(f"{path}: is damaged: its timestamps span over a week")
        loss = find_uncounted_loss(path, kind, packets, indexed_to)
        shifted = None if loss is None else min(int((index.packet_of < loss).sum()), len(times) - 1)
        return VideoFile(
            path=path.absolute(),
            times=times,
            synthetic=container.metadata.get("comment") == SYNTHETIC_MARK,
            warnings=tuple(_warnings(times, cut_short, damaged, shifted)),
            fingerprint=fingerprint_file(path),
            index=index,
            display=DisplayFormat.from_frames(first, aspect, _sample_frames(path, index)),
            clock_start=read_start_clock(container.metadata),
        )


def fingerprint_file(path: Path) -> str:
    """A hash of the file's size and of blocks spread evenly from its first byte to its last."""
    size = regular_file_size(path)
    with wrap_os_error(path, "read"), path.open("rb") as file:
        digest = hashlib.sha256(str(size).encode())
        last = max(size - FINGERPRINT_BLOCK_BYTES, 0)
        for block in range(FINGERPRINT_BLOCKS):
            file.seek(last * block // (FINGERPRINT_BLOCKS - 1))
            digest.update(file.read(FINGERPRINT_BLOCK_BYTES))
    return digest.hexdigest()[:32]


def _nominal_interval(stream: VideoStream) -> float:
    rate = stream.codec_context.framerate or stream.guessed_rate
    return 1 / float(rate) if rate else DEFAULT_INTERVAL_S


def _sample_frames(path: Path, index: FrameIndex) -> Iterator[VideoFrame]:
    spread = np.linspace(0, len(index.keyframes) - 1, SAMPLED_KEYFRAMES).round().astype(int)
    with closing(VideoDecoder(path, index)) as decoder:
        yield from filter(None, map(decoder.frame, np.unique(index.keyframes[spread]).tolist()))


def _warnings(
    times: FrameTimes, cut_short: bool, damaged: bool, shifted: int | None
) -> Iterator[str]:
    if cut_short:
        yield (
            f"The file is cut short: it has {len(times):,} frames, "
            f"and ends at {format_timecode(times.duration)}."
        )
    if shifted is not None:
        yield (
            f"The file is damaged: frames are missing near {format_timecode(times.starts[shifted])}, and"
            f" it does not say how many. From about frame {shifted:,}, numbers and times are"
            " too low."
        )
    elif damaged:
        yield "The file is damaged: some frames are missing, or cannot be decoded and are black."
