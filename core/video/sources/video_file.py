"""Open a single video file as a recording: index its frames and report any damage."""

import hashlib
from collections.abc import Iterator
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, finish, format_timecode, regular_file_size, wrap_os_error
from ..ffmpeg.container import BARE_FORMATS, container_format_name, open_container
from ..ffmpeg.decoder import VideoDecoder
from ..ffmpeg.index import (
    FrameIndex,
    index_frames,
    is_last_packet_complete,
    presentation_timestamps,
    start_times,
)
from ..ffmpeg.lost_packets import find_uncounted_loss, has_lost_packets, restore_skipped_chunks
from ..ffmpeg.packets import BYTE_STREAMS, PacketDecoder, list_packets
from ..ffmpeg.truncation import is_truncated
from ..images import DisplayFormat
from ..recording import Decoder, Recording
from ..times import DEFAULT_INTERVAL_S, MAX_DURATION_S, FrameTimes, read_start_clock
from ..writer import SYNTHETIC_MARK

FINGERPRINT_BLOCKS = 16
FINGERPRINT_BLOCK_BYTES = 1 << 16
SAMPLED_KEYFRAMES = 9


@dataclass(frozen=True, eq=False, kw_only=True)
class VideoFile(Recording):
    """A recording that is one video file."""

    index: FrameIndex = field(repr=False)
    index_cached: bool = False
    """Whether the index came from a review folder instead of a scan of the file."""

    def decoder(self, threads: bool = True) -> Decoder:
        return VideoDecoder(self.path, self.index, threads)

    @property
    def keyframes(self) -> NDArray[np.integer]:
        return self.index.keyframes


def load_video(path: Path) -> VideoFile:
    """Run `read_video` to its end. It scans the whole file, so keep it off the interface thread."""
    return finish(read_video(Path(path)))


def read_video(path: Path) -> Job[VideoFile]:
    """Scan a video file and index its frames, decoding as few as possible."""
    no_frames = LidwatchError(f"{path}: no frame of it can be decoded")
    container, stream = open_container(path)
    with container, wrap_os_error(path, "read"):
        kind = container_format_name(container)
        # Read before the scan, which adds entries of its own.
        last_indexed_pos = stream.index_entries[-1].pos if len(stream.index_entries) else 0
        packets = yield from list_packets(path, container, stream)
        if not len(packets):
            raise no_frames
        if kind == "avi":
            packets = restore_skipped_chunks(packets, stream)
        truncated = is_truncated(path, kind)
        unindexed = kind in BYTE_STREAMS
        if len(packets) > 1 and not is_last_packet_complete(path, packets, by_decoding=unindexed):
            packets, truncated = packets[:-1], True

        tick_s = float(stream.time_base or 1)
        stamps = presentation_timestamps(packets, tick_s)
        index = yield from index_frames(path, stream, kind, packets, stamps)
        with PacketDecoder(path, packets) as decoder:
            first = next((item.frame for item in decoder.decode() if item.frame), None)
        if first is None or not len(index.packet_of):
            raise no_frames
        times = FrameTimes(start_times(stamps[index.packet_of], tick_s, _nominal_interval(stream)))
        if not times.duration <= MAX_DURATION_S:
            raise LidwatchError(f"{path}: is damaged: its timestamps span over a week")

        damaged = bool(index.damaged) or (not truncated and has_lost_packets(path, kind, packets))
        loss = find_uncounted_loss(path, packets, last_indexed_pos) if kind == "avi" else None
        shifted = None if loss is None else min(int((index.packet_of < loss).sum()), len(times) - 1)
        aspect = float(stream.sample_aspect_ratio or 1)
        return VideoFile(
            path=path.absolute(),
            times=times,
            synthetic=container.metadata.get("comment") == SYNTHETIC_MARK,
            warnings=tuple(_list_warnings(kind, times, truncated, damaged, shifted)),
            fingerprint=fingerprint_file(path),
            index=index,
            display=DisplayFormat.from_frames(first, aspect, _sample_keyframes(path, index)),
            clock_start=read_start_clock(container.metadata),
        )


def fingerprint_file(path: Path) -> str:
    """Return a quick hash of a file, from its size and from blocks spread evenly over it."""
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


def _sample_keyframes(path: Path, index: FrameIndex) -> Iterator[VideoFrame]:
    spread = np.linspace(0, len(index.keyframes) - 1, SAMPLED_KEYFRAMES).round().astype(int)
    with closing(VideoDecoder(path, index)) as decoder:
        yield from filter(None, map(decoder.frame, np.unique(index.keyframes[spread]).tolist()))


def _list_warnings(
    kind: str, times: FrameTimes, truncated: bool, damaged: bool, shifted: int | None
) -> Iterator[str]:
    """Yield a video's warnings. `shifted` is the first frame after a loss of unknown length."""
    if kind in BARE_FORMATS and len(times) > 1:
        yield (
            "The file is a bare stream with no times of its own. Its frames are taken to be evenly"
            f" spaced at {1 / times.interval:.4g} fps, and lost frames may go unnoticed. If the"
            " camera's rate was different, every duration is wrong."
        )
    if truncated:
        yield (
            f"The file is cut short: it has {len(times):,} frames, "
            f"and ends at {format_timecode(times.duration)}."
        )
    if shifted is not None:
        timecode = format_timecode(times.starts[shifted])
        yield (
            f"The file is damaged: frames are missing near {timecode}, and it does not say how"
            f" many. From about frame {shifted:,}, numbers and times are too low."
        )
    elif damaged:
        yield "The file is damaged: some frames are missing, or cannot be decoded and are black."
