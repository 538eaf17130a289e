"""Finding packets that a demuxer skipped, without a word, on its way through damage."""

from pathlib import Path

import numpy as np
from av.video.stream import VideoStream

from .packets import ABSENT, BROKEN, GONE, NEAR_GAP, PACKET, PacketTable
from .truncation import TRANSPORT_PACKET_SIZES

AVI_CHUNK_HEADER_BYTES = 8
SKIP_INTERVALS = 1.5
SKIPS_TO_INSPECT = 200
INSPECTED_BYTES = 1 << 22
SYNC_BYTE = 0x47
UNIT_START = 0x40


def with_skipped_chunks(packets: PacketTable, stream: VideoStream) -> PacketTable:
    """An AVI is timed by counting chunks, so put back those that only its index still knows."""
    entries = [
        (entry.pos + AVI_CHUNK_HEADER_BYTES, entry.size, ABSENT, entry.timestamp, GONE)
        for entry in stream.index_entries
        if entry.size
    ]
    whole = np.sort(np.array(entries, PACKET), order="pos")
    whole = whole[whole["pos"] <= packets["pos"][-1]]
    found = np.isin(whole["pos"], packets["pos"])
    if found.all() or found.sum() != len(packets):
        return packets
    whole["flags"][found] = packets["flags"]
    return whole


def has_lost_packets(path: Path, container_format: str, packets: PacketTable) -> bool:
    flags = packets["flags"]
    if (flags & (BROKEN | GONE)).any() or flags[-1] & NEAR_GAP:
        return True
    # A variable rate skips time and padding skips bytes; only damage skips both.
    if container_format == "matroska":
        return bool((flags & NEAR_GAP).any()) and len(_skips(np.sort(packets["pts"]))) > 0
    if container_format == "mpegts":
        with path.open("rb") as file:
            for before in _skips(packets["dts"])[:SKIPS_TO_INSPECT]:
                start, end = packets["pos"][before : before + 2].tolist()
                file.seek(start)
                if 0 < end - start < INSPECTED_BYTES and _is_torn(file.read(end - start + 8)):
                    return True
    return False


def _skips(stamps: np.ndarray) -> np.ndarray:
    steps = np.diff(stamps)
    return np.flatnonzero(steps > SKIP_INTERVALS * np.median(steps)) if len(steps) else steps


def _is_torn(stretch: bytes) -> bool:
    """Whether the bytes from one picture to the next lose sync or count, or start a third."""
    for size in TRANSPORT_PACKET_SIZES:
        start = 4 if size == 192 else 0  # Camcorders put a time before each packet.
        sync, high, low, control = (
            np.frombuffer(stretch, np.uint8)[start + byte :: size].astype(int) for byte in range(4)
        )
        if len(sync) == len(control) > 1 and (sync == SYNC_BYTE).all():
            stream = (high & 0x1F) << 8 | low
            video = stream == stream[0]
            miscounted = (np.diff(control[video] & 0x0F) % 16 > 1).any()
            return bool(miscounted or np.count_nonzero(high[video] & UNIT_START) > 2)
    return True
