"""Detect packets that FFmpeg's demuxers skip silently when they meet damage in a file."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np
from av.video.stream import VideoStream

from .packets import BROKEN, MISSING, NEAR_GAP, NO_TIMESTAMP, PACKET, PacketTable
from .truncation import TRANSPORT_PACKET_SIZES

AVI_CHUNK_HEADER_BYTES = 8
AVI_CHUNK_NAME = re.compile(rb"[0-9A-Za-z_ ]{4}")
JUMP_INTERVALS = 1.5
"""A step between timestamps of over this many frame intervals may hide lost frames."""
MAX_JUMPS_INSPECTED = 200
MAX_BYTES_INSPECTED = 1 << 22
TS_SYNC_BYTE = 0x47
TS_UNIT_START = 0x40


def has_lost_packets(path: Path, container_format: str, packets: PacketTable) -> bool:
    """Return whether damage to the container has cost any video packets."""
    flags = packets["flags"]
    if (flags & (BROKEN | MISSING)).any() or flags[-1] & NEAR_GAP:
        return True
    # A variable rate skips time and padding skips bytes; only damage skips both.
    if container_format == "matroska":
        return bool((flags & NEAR_GAP).any()) and len(_find_jumps(np.sort(packets["pts"]))) > 0
    if container_format == "mpegts":
        with path.open("rb") as file:
            for before in _find_jumps(packets["dts"])[:MAX_JUMPS_INSPECTED]:
                start, end = packets["pos"][before : before + 2].tolist()
                file.seek(start)
                size = end - start
                if 0 < size < MAX_BYTES_INSPECTED and _is_discontinuous(file.read(size + 8)):
                    return True
    return False


def restore_skipped_chunks(packets: PacketTable, stream: VideoStream) -> PacketTable:
    """Add the packets that only an AVI's index still lists, since AVI times frames by counting."""
    entries = [
        (entry.pos + AVI_CHUNK_HEADER_BYTES, entry.size, NO_TIMESTAMP, entry.timestamp, MISSING)
        for entry in stream.index_entries
        if entry.size
    ]
    indexed = np.sort(np.array(entries, PACKET), order="pos")
    indexed = indexed[indexed["pos"] <= packets["pos"][-1]]
    found = np.isin(indexed["pos"], packets["pos"])
    if found.all() or found.sum() != len(packets):
        return packets
    indexed["flags"][found] = packets["flags"]
    return indexed


def find_uncounted_loss(path: Path, packets: PacketTable, last_indexed_pos: int) -> int | None:
    """Return the first packet after a loss of unknown length in an AVI that lacks a full index."""
    if last_indexed_pos + AVI_CHUNK_HEADER_BYTES >= packets["pos"][-1]:
        return None
    # In an intact AVI, valid chunks lead from each frame exactly to the next.
    starts = packets["pos"] - AVI_CHUNK_HEADER_BYTES
    ends = packets["pos"] + packets["size"] + packets["size"] % 2
    with path.open("rb") as file:
        for before in (ends[:-1] != starts[1:]).nonzero()[0].tolist():
            start = starts.item(before + 1)
            reached = _skip_chunks(file, ends.item(before), start)
            # One byte is allowed, because some cameras do not pad a chunk of odd size.
            if abs(reached - start) > 1 and not packets["flags"][before] & MISSING:
                return before + 1
    return None


def _skip_chunks(file: BinaryIO, offset: int, stop: int) -> int:
    """Follow valid AVI chunks from `offset` towards `stop`, and return the offset reached."""
    while offset < stop:
        file.seek(offset)
        name, size = file.read(4), int.from_bytes(file.read(4), "little")
        if not AVI_CHUNK_NAME.fullmatch(name):
            break
        offset += AVI_CHUNK_HEADER_BYTES + (4 if name in (b"RIFF", b"LIST") else size + size % 2)
    return offset


def _find_jumps(stamps: np.ndarray) -> np.ndarray:
    steps = np.diff(stamps)
    return np.flatnonzero(steps > JUMP_INTERVALS * np.median(steps)) if len(steps) else steps


def _is_discontinuous(data: bytes) -> bool:
    """Check MPEG-TS bytes between two frames for lost sync, a skipped count or a third frame."""
    for size in TRANSPORT_PACKET_SIZES:
        start = 4 if size == 192 else 0  # Camcorders put a time before each packet.
        sync, high, low, control = (
            np.frombuffer(data, np.uint8)[start + byte :: size].astype(int) for byte in range(4)
        )
        if len(sync) == len(control) > 1 and (sync == TS_SYNC_BYTE).all():
            stream = (high & 0x1F) << 8 | low
            video = stream == stream[0]
            miscounted = (np.diff(control[video] & 0x0F) % 16 > 1).any()
            return bool(miscounted or np.count_nonzero(high[video] & TS_UNIT_START) > 2)
    return True
