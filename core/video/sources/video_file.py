"""Open a single video file as a recording: index its frames and report any damage."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path

import numpy as np
from av.container import InputContainer
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, finish, format_timecode, regular_file_size, wrap_os_error
from ..ffmpeg.container import (
    BARE_FORMATS,
    container_format_name,
    list_video_streams,
    open_container,
)
from ..ffmpeg.decoder import VideoDecoder
from ..ffmpeg.index import (
    FrameIndex,
    find_clock_resets,
    index_frames,
    is_clock_wrap,
    is_last_packet_complete,
    presentation_timestamps,
    start_times,
)
from ..ffmpeg.lost_packets import find_uncounted_loss, has_lost_packets, restore_skipped_chunks
from ..ffmpeg.packets import BROKEN, BYTE_STREAMS, NO_TIMESTAMP, PacketDecoder, list_packets
from ..ffmpeg.truncation import is_truncated
from ..images import DisplayFormat
from ..recording import Decoder, Recording, SideCamera
from ..times import DEFAULT_INTERVAL_S, MAX_DURATION_S, MAX_FRAMES, FrameTimes, read_start_clock
from ..writer import SYNTHETIC_MARK
from .camera_names import parse_camera_name
from .stills import NoFrameRateError, check_image_size, constant_rate_times

FINGERPRINT_BLOCKS = 16
FINGERPRINT_BLOCK_BYTES = 1 << 16
SAMPLED_KEYFRAMES = 9
BARE_SUFFIXES = ".h264", ".264", ".h265", ".265", ".hevc", ".m2v", ".obu", ".mjpg", ".mjpeg"
BARE_STREAM = "The file is a bare stream with no times of its own."
RESET_PACKETS = 3
"""Where a camera starts again, the demuxer marks this many packets as broken, though none is."""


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


def load_video(path: Path, fps: float | None = None, stream: int = 0) -> VideoFile:
    """Run `read_video` to its end. It scans the whole file, so keep it off the interface thread."""
    return finish(read_video(Path(path), fps, stream))


def read_video(
    path: Path, fps: float | None = None, number: int = 0, rates: Mapping[str, float] | None = None
) -> Job[VideoFile]:
    """Scan the video stream of this number, and index its frames, decoding as few as possible.

    `fps`, or else the file's entry in `rates`, times a bare stream. Others keep their own times.
    """
    no_frames = LidwatchError(f"{path}: no frame of it can be decoded")
    container, stream = open_container(path, number)
    with container, wrap_os_error(path, "read"):
        if not stream.codec_context.width:  # FFmpeg keeps no size of a JPEG that is too large.
            check_image_size(path, path)
        if len(stream.index_entries) > MAX_FRAMES:
            raise LidwatchError(f"{path}: a video may have {MAX_FRAMES:,} frames at most")
        kind = container_format_name(container)
        fingerprint = fingerprint_file(path)
        fps = (fps or (rates or {}).get(fingerprint)) if kind in BARE_FORMATS else None
        # Read before the scan, which adds entries of its own.
        last_indexed_pos = stream.index_entries[-1].pos if len(stream.index_entries) else 0
        packets = yield from list_packets(path, container, stream)
        if not len(packets):
            raise no_frames
        if kind == "avi":
            packets = restore_skipped_chunks(packets, stream)
        truncated = is_truncated(path, kind)
        unindexed = kind in BYTE_STREAMS
        if len(packets) > 1 and not is_last_packet_complete(
            path, packets, number, by_decoding=unindexed
        ):
            packets, truncated = packets[:-1], True

        tick_s = float(stream.time_base or 1)
        stamps = presentation_timestamps(packets, tick_s)
        index = yield from index_frames(path, container, number, packets, stamps)
        with PacketDecoder(path, packets, number) as decoder:
            first = next((item.frame for item in decoder.decode() if item.frame), None)
        if first is None or not len(index.packet_of):
            raise no_frames
        shown = stamps[index.packet_of]
        times = _find_times(path, kind, stream, shown, fps)
        if not times.duration <= MAX_DURATION_S:
            raise LidwatchError(f"{path}: is damaged: its timestamps span over a week")

        resets = find_clock_resets(packets, tick_s).tolist()
        resets = [at for at in resets if not is_clock_wrap(packets, at, tick_s)]
        for reset in resets:
            packets["flags"][max(reset - RESET_PACKETS, 0) : reset + 1] &= ~BROKEN
        damaged = bool(index.damaged) or (not truncated and has_lost_packets(path, kind, packets))
        loss = find_uncounted_loss(path, packets, last_indexed_pos) if kind == "avi" else None
        shifted = None if loss is None else min(int((index.packet_of < loss).sum()), len(times) - 1)
        aspect = float(stream.sample_aspect_ratio or 1)
        warnings = [*_list_warnings(times, truncated, damaged, shifted)]
        if kind in BARE_FORMATS and len(times) > 1:
            warnings.insert(0, _describe_bare_stream(times, given=fps is not None))
        if resets:
            frame = min(int((index.packet_of < resets[0]).sum()), len(times) - 1)
            warnings.append(_describe_resets(times.starts[frame], len(resets)))
        clock, from_name = find_start_clock(path, container.metadata)
        streams = list_video_streams(container)
        return VideoFile(
            path=path.absolute(),
            times=times,
            synthetic=container.metadata.get("comment") == SYNTHETIC_MARK,
            warnings=tuple(warnings),
            fingerprint=fingerprint,
            index=index,
            display=DisplayFormat.from_frames(first, aspect, _sample_keyframes(path, index)),
            clock_start=clock,
            clock_from_name=from_name,
            fps=fps,
            has_own_times=kind not in BARE_FORMATS,
            stream=number,
            stream_count=len(streams),
            lead_in_s=_find_lead_in_s(container, shown[0], tick_s),
            side_cameras=_list_other_streams(path, streams, number),
        )


def find_start_clock(path: Path, tags: Mapping[str, str]) -> tuple[datetime | None, bool]:
    """Return a video's date and time, and whether its name gives it.

    The name comes first, as metadata is often in UTC. Metadata that agrees may be more precise.
    """
    named, tagged = parse_camera_name(path).clock, read_start_clock(tags)
    if named and not (tagged and tagged.replace(microsecond=0) == named):
        return named, True
    return tagged, named is not None


def doubt_assumed_rate(path: Path, times: FrameTimes, warnings: Sequence[str]) -> list[str]:
    """Return a notice for a review of a bare stream whose stored `warnings` say nothing of it.

    An earlier Lidwatch made it, and assumed the rate if the stream stated none.
    """
    if path.suffix.lower() not in BARE_SUFFIXES or any(BARE_STREAM in each for each in warnings):
        return []
    return [
        f"{BARE_STREAM} This review took it to have {1 / times.interval:.4g} fps, which may have"
        " been a guess. If the camera's rate was different, every duration is wrong: set the"
        " frame rate, which keeps the corrections."
    ]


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


def _find_times(
    path: Path, kind: str, stream: VideoStream, stamps: NDArray[np.int64], fps: float | None
) -> FrameTimes:
    """Return the frames' times, from `fps`, else their timestamps, else the stream's own rate."""
    if fps:
        return constant_rate_times(path, len(stamps), fps)
    rate = stream.codec_context.framerate
    if kind not in BARE_FORMATS:
        rate = rate or stream.guessed_rate
    elif not rate and len(stamps) > 1:  # FFmpeg would make up 25 a second.
        raise NoFrameRateError(path, "is a bare stream that does not state its frame rate")
    nominal_s = 1 / float(rate) if rate else DEFAULT_INTERVAL_S
    return FrameTimes(start_times(stamps, float(stream.time_base or 1), nominal_s))


def _find_lead_in_s(container: InputContainer, first_stamp: int, tick_s: float) -> float:
    if container.start_time is None or first_stamp == NO_TIMESTAMP:
        return 0.0
    return max(round(float(first_stamp) * tick_s - container.start_time / 1e6, 6), 0.0)


def _list_other_streams(
    path: Path, streams: list[VideoStream], number: int
) -> tuple[SideCamera, ...]:
    starts_s = [float((each.start_time or 0) * (each.time_base or 0)) for each in streams]
    return tuple(
        SideCamera(f"Stream {other + 1}", path.absolute(), other, start_s - starts_s[number])
        for other, start_s in enumerate(starts_s)
        if other != number
    )


def _sample_keyframes(path: Path, index: FrameIndex) -> Iterator[VideoFrame]:
    spread = np.linspace(0, len(index.keyframes) - 1, SAMPLED_KEYFRAMES).round().astype(int)
    with closing(VideoDecoder(path, index)) as decoder:
        yield from filter(None, map(decoder.frame, np.unique(index.keyframes[spread]).tolist()))


def _describe_bare_stream(times: FrameTimes, given: bool) -> str:
    return (
        f"{BARE_STREAM} Its frames are taken to be evenly spaced at"
        f" {'the given' if given else 'its stated'} {1 / times.interval:.4g} fps, and lost frames"
        " may go unnoticed. If the camera's rate was different, every duration is wrong."
    )


def _describe_resets(first_s: float, count: int) -> str:
    more = f", and {count - 1:,} more times" if count > 1 else ""
    return (
        f"The camera's timestamps go back at {format_timecode(first_s)}{more}. Time runs on from"
        " the frame before, so any pause there is not counted."
    )


def _list_warnings(
    times: FrameTimes, truncated: bool, damaged: bool, shifted: int | None
) -> Iterator[str]:
    """Yield a video's warnings. `shifted` is the first frame after a loss of unknown length."""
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
