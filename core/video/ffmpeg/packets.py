"""List the video packets of a file in stored order, and decode from any of them."""

from array import array
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.container import InputContainer
from av.error import FFmpegError
from av.packet import Packet
from av.video.frame import VideoFrame
from av.video.stream import VideoStream
from numpy.typing import NDArray

from ...utils import Job, LidwatchError, Progress, wrap_os_error
from ..times import MAX_FRAMES
from .container import BARE_FORMATS, container_format_name, open_container

NO_TIMESTAMP = np.iinfo(np.int64).min
BYTE_STREAMS = {"mpegts", "mpeg", *BARE_FORMATS}
"""Formats with no index, in which seeking by byte is more reliable than seeking by time."""
LEAD_BYTES = 4096
"""How far before a packet to seek, so that the demuxer can find its sync."""
MATROSKA_OVERHEAD_BYTES = 256
SHORTFALL_S = 0.5
"""Packets that end this long before the declared duration show that the scan stopped early."""
REPORT_EVERY = 2000
PACKET = np.dtype([(name, np.int64) for name in ("pos", "size", "pts", "dts", "flags")])
# The bits of a packet's flags.
KEY = 1  # A keyframe.
HIDDEN = 2  # Cut by an edit list.
BROKEN = 4  # Incomplete.
MISSING = 8  # Listed in the index, but not found.
NEAR_GAP = 16  # Next to bytes that the demuxer skipped.

PacketTable = NDArray[np.void]
"""One `PACKET` row for each video packet: byte offset, size, timestamps in ticks, and flags."""


def list_packets(path: Path, container: InputContainer, stream: VideoStream) -> Job[PacketTable]:
    """Scan the file without decoding it, and return one row for each video packet."""
    rows = array("q")
    kind = container_format_name(container)
    # Matroska's streams fill the file, so bytes that none of them accounts for were skipped.
    gapless = kind == "matroska"
    end, end_s, gap = 0, 0.0, False
    for count, packet in enumerate(_demux(container, None if gapless else stream), 1):
        pos, size = packet.pos or 0, packet.size
        if not count % REPORT_EVERY:
            if len(rows) * rows.itemsize > MAX_FRAMES * PACKET.itemsize:
                raise LidwatchError(f"{path}: a video may have {MAX_FRAMES:,} frames at most")
            percent = 100 * pos // max(container.size or 0, pos, 1)
            yield Progress(f"Reading {path.name}", percent, 100)
        if gapless:
            gap |= end > 0 and pos - end > MATROSKA_OVERHEAD_BYTES
            end = max(end, pos) + size
            ticks = (packet.pts or 0) + (packet.duration or 0)
            end_s = max(end_s, ticks * float(packet.time_base))
        if packet.stream_index == stream.index:
            flags = _packet_flags(packet) | (NEAR_GAP if gap else 0)
            rows.extend((pos, size, _timestamp(packet.pts), _timestamp(packet.dts), flags))
            gap = False
    packets = np.frombuffer(rows, PACKET)
    if gapless:
        stopped_early = (container.duration or 0) / av.time_base - end_s > SHORTFALL_S
    elif kind == "mov":
        stopped_early = len(packets) < sum(entry.size > 0 for entry in stream.index_entries)
    else:
        stopped_early = False
    if stopped_early:
        packets["flags"][-1:] |= NEAR_GAP
    return packets


@dataclass(frozen=True)
class DecodedPacket:
    """A decoded frame, with the number of the packet that it came from."""

    packet: int
    frame: VideoFrame | None
    """None if the packet could not be decoded."""


class PacketDecoder:
    """Decodes from any packet, and reports which packet each frame came from.

    Timestamps can be missing, repeated or wrong, so the codec is given packet numbers instead.
    """

    def __init__(
        self, path: Path, packets: PacketTable, stream: int, *, threads: bool = False
    ) -> None:
        """Open a video stream. With `threads`, errors are reported late and may lose frames."""
        self.threads = threads
        self._path, self._packets, self._stream_number = path, packets, stream
        self._open()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._container.close()

    def decode(self, first: int = 0) -> Iterator[DecodedPacket]:
        """Yield frames in display order from packet `first`. A new call ends the last."""
        with wrap_os_error(self._path, "read"):
            for number, packet in self._number_packets(first):
                packet.pts, packet.dts = number, None
                yield from self._feed(number, packet)
            yield from self._feed(len(self._packets) - 1, None)

    def _feed(self, number: int, packet: Packet | None) -> list[DecodedPacket]:
        try:
            frames = self._stream.codec_context.decode(packet)
        except FFmpegError:
            return [DecodedPacket(number, None)]
        return [
            DecodedPacket(number if frame.pts is None else frame.pts, frame) for frame in frames
        ]

    def _open(self) -> None:
        self._container, self._stream = open_container(self._path, self._stream_number)
        self._format = container_format_name(self._container)
        self._stream.codec_context.thread_type = "AUTO"
        self._stream.codec_context.thread_count = 0 if self.threads else 1
        self._at_start = True

    def _number_packets(self, first: int) -> Iterator[tuple[int, Packet]]:
        number = first
        for packet in self._seek(first) or self._scan_to(first):
            if number == len(self._packets):
                return
            if not self._matches(packet, number):
                # Near damage, a demuxer may split the bytes differently after a seek.
                same = (self._packets["pos"] == packet.pos) & (self._packets["size"] == packet.size)
                if not same[number:].any():
                    continue
                number += int(same[number:].argmax())
            yield number, packet
            number += 1

    def _seek(self, number: int) -> Iterator[Packet] | None:
        """Return the packets from `number` on, or None if seeking cannot reach it."""
        pos, _, pts, dts, _ = self._packets[number].item()
        if number == 0 or pos == 0:
            return None
        self._at_start = False
        by_byte = self._format in BYTE_STREAMS
        for offset in (max(pos - LEAD_BYTES, 0),) if by_byte else (pts, dts):
            if offset == NO_TIMESTAMP:
                continue
            with suppress(FFmpegError):
                self._container.seek(offset, stream=self._stream, unsupported_byte_offset=by_byte)
                packets = _demux(self._container, self._stream)
                for packet in packets:
                    if self._matches(packet, number):
                        return chain([packet], packets)
                    if (packet.pos or 0) > pos:
                        break
        return None

    def _scan_to(self, number: int) -> Iterator[Packet]:
        """Return the packets from `number` on, by counting from the start of the file."""
        if not self._at_start:
            self.close()
            self._open()
        self._at_start = False
        packets = _demux(self._container, self._stream)
        missing = self._packets["flags"] & MISSING != 0
        packet = next(islice(packets, number - int(missing[:number].sum()), None), None)
        number += int(missing[number:].argmin())
        if packet is None or not self._matches(packet, number):
            raise LidwatchError(f"{self._path}: the file has changed since it was opened")
        return chain([packet], packets)

    def _matches(self, packet: Packet, number: int) -> bool:
        pos, size, pts, _, _ = self._packets[number].item()
        if self._format == "mov" and _timestamp(packet.pts) != pts:
            return False  # An edit list can play the same bytes twice.
        return packet.size == size and (packet.pos or 0) == pos


def _demux(container: InputContainer, stream: VideoStream | None) -> Iterator[Packet]:
    """Yield the packets that hold data, stopping where the file can no longer be parsed."""
    try:
        for packet in container.demux(stream) if stream else container.demux():
            if packet.size:
                yield packet
    except FFmpegError as error:
        if isinstance(error, OSError):
            raise


def _packet_flags(packet: Packet) -> int:
    return (
        (KEY if packet.is_keyframe else 0)
        | (HIDDEN if packet.is_discard else 0)
        | (BROKEN if packet.is_corrupt else 0)
    )


def _timestamp(stamp: int | None) -> int:
    return NO_TIMESTAMP if stamp is None else stamp
