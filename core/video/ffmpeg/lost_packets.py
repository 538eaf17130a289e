"""Finding packets that a demuxer skipped, without a word, on its way through damage.

Finding where frames were lost from a file whose frames are numbered and timed by counting.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from av.video.stream import VideoStream

from .packets import BROKEN, MISSING, NEAR_GAP, NO_TIMESTAMP, PACKET, PacketTable
from .truncation import TRANSPORT_PACKET_SIZES

AVI_CHUNK_HEADER_BYTES = 8
SKIP_INTERVALS = 1.5
SKIPS_TO_INSPECT = 200
INSPECTED_BYTES = 1 << 22
SYNC_BYTE = 0x47
UNIT_START = 0x40


def restore_skipped_chunks(packets: PacketTable, stream: VideoStream) -> PacketTable:
    """An AVI is timed by counting chunks, so put back those that only its index still knows."""
    entries = [
        (entry.pos + AVI_CHUNK_HEADER_BYTES, entry.size, NO_TIMESTAMP, entry.timestamp, MISSING)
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
    if (flags & (BROKEN | MISSING)).any() or flags[-1] & NEAR_GAP:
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


CHUNK_NAME = re.compile(rb"[0-9A-Za-z_ ]{4}")
START_CODE = re.compile(b"\0\0\1")
HEAD_BYTES, UNIT_BYTES = 4096, 600
SLICE, IDR_SLICE, SEQUENCE = 1, 5, 7
BASIC_PROFILES = 66, 77, 88


def find_uncounted_loss(
    path: Path, container_format: str, packets: PacketTable, indexed_to: int
) -> int | None:
    """The first packet after a loss of unknown length. An index reaches the byte `indexed_to`."""
    with path.open("rb") as file:
        if container_format == "h264":
            return next(_skipped_numbers(file, packets), None)
        if container_format == "avi" and indexed_to + AVI_CHUNK_HEADER_BYTES < packets["pos"][-1]:
            return next(_broken_chains(file, packets), None)
    return None


def _broken_chains(file: BinaryIO, packets: PacketTable) -> Iterator[int]:
    """In a whole AVI, sound chunks lead from each picture exactly to the next."""
    starts = packets["pos"] - AVI_CHUNK_HEADER_BYTES
    ends = packets["pos"] + packets["size"] + packets["size"] % 2
    for before in (ends[:-1] != starts[1:]).nonzero()[0].tolist():
        at, start = ends.item(before), starts.item(before + 1)
        while at < start:
            file.seek(at)
            name, size = file.read(4), int.from_bytes(file.read(4), "little")
            if not CHUNK_NAME.fullmatch(name):
                break
            at += AVI_CHUNK_HEADER_BYTES + (4 if name in (b"RIFF", b"LIST") else size + size % 2)
        # Some cameras do not pad a chunk of odd size.
        if abs(at - start) > 1 and not packets["flags"][before] & MISSING:
            yield before + 1


class _Bits:
    """The start of an H.264 unit. Reading past its end raises `ValueError`."""

    def __init__(self, unit: bytes) -> None:
        plain = unit.replace(b"\0\0\3", b"\0\0")
        self._value, self._left = int.from_bytes(plain), 8 * len(plain)

    def take(self, count: int) -> int:
        self._left -= count
        taken = self._value >> self._left
        self._value -= taken << self._left
        return taken

    def golomb(self) -> int:
        zeros = self._left - self._value.bit_length()
        return self.take(2 * zeros + 1) - 1

    def skip(self, *fields: str) -> None:
        for _ in fields:
            self.golomb()


def _skipped_numbers(file: BinaryIO, packets: PacketTable) -> Iterator[int]:
    """H.264 counts its reference pictures in `frame_num`, from 0 at each IDR picture."""
    width = last = None
    for packet, row in enumerate(packets):
        file.seek(max(row["pos"], 0))
        head = file.read(min(row["size"], HEAD_BYTES))
        known, last = last, None
        with suppress(ValueError):
            for found in START_CODE.finditer(head):
                bits = _Bits(head[found.end() : found.end() + UNIT_BYTES])
                is_reference, kind = bits.take(3), bits.take(5)
                if kind == SEQUENCE:
                    width = _counter_width(bits)
                elif kind in (SLICE, IDR_SLICE) and width:
                    bits.skip("first macroblock", "slice type", "parameter set")
                    number = bits.take(width)
                    if kind == SLICE and known is not None and (number - known) % (1 << width) > 1:
                        yield packet
                    last = number if is_reference else known
                    break


def _counter_width(sequence: _Bits) -> int | None:
    """The bits of `frame_num`; None if the stream may skip numbers by design."""
    profile = sequence.take(24) >> 16
    sequence.skip("id")
    if profile not in BASIC_PROFILES:
        chroma = sequence.golomb()
        if chroma == 3 and sequence.take(1):
            return None  # Separate colour planes shift the slice's header.
        sequence.skip("luma depth", "chroma depth")
        sequence.take(1)
        for matrix in range((12 if chroma == 3 else 8) * sequence.take(1)):
            if sequence.take(1):
                _pass_matrix(sequence, 16 if matrix < 6 else 64)
    width, order = sequence.golomb() + 4, sequence.golomb()
    if order == 0:
        sequence.skip("bits of the order count")
    elif order == 1:
        sequence.take(1)
        sequence.skip("offset of others", "offset of fields")
        for _ in range(sequence.golomb()):
            sequence.skip("offset")
    sequence.skip("reference frames")
    return None if sequence.take(1) else width


def _pass_matrix(sequence: _Bits, size: int) -> None:
    scale = 8
    for _ in range(size):
        code = sequence.golomb()
        if not (scale := (scale + ((code + 1) // 2 if code % 2 else -code // 2)) % 256):
            return
