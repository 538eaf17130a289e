"""Detect a video file whose end is missing, from the sizes that its container declares.

Frame counts and durations in headers are often wrong in intact files; sizes in bytes are not.
"""

import struct
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ...utils import wrap_os_error

TRANSPORT_PACKET_SIZES = (188, 192, 204)


def is_truncated(path: Path, container_format: str) -> bool:
    """Return whether the file is shorter than its container says."""
    with wrap_os_error(path, "read"), path.open("rb") as file:
        size = path.stat().st_size
        match container_format:
            case "mov":
                boxes = list(_read_mp4_boxes(file))
                if any(kind == b"moof" for kind, _ in boxes):
                    return boxes[-1][1] != size  # Fragments are found only by following the chain.
                return any(end > size for kind, end in boxes if kind in (b"mdat", b"moov"))
            case "avi":
                return _riff_end(file) > size
            case "matroska":
                return _matroska_end(file) > size
            case "mpegts":
                return all(size % packet for packet in TRANSPORT_PACKET_SIZES)
            case _:
                return False


def lacks_mp4_index(path: Path) -> bool:
    """Return whether the file is an MP4 whose index (`moov` box) is missing or cut off."""
    with wrap_os_error(path, "read"), path.open("rb") as file:
        size = path.stat().st_size
        ends = dict(_read_mp4_boxes(file))
    return b"ftyp" in ends and ends.get(b"moov", size + 1) > size


def _read_mp4_boxes(file: BinaryIO) -> Iterator[tuple[bytes, int]]:
    """Yield the type and the declared end offset of each top-level box."""
    start, file_size = 0, file.seek(0, 2)
    while start + 8 <= file_size:
        file.seek(start)
        size, kind, large_size = struct.unpack(">I4sQ", file.read(16).ljust(16, b"\0"))
        size = large_size if size == 1 else size
        if size < 8:
            return
        start += size
        yield kind, start


def _riff_end(file: BinaryIO) -> int:
    end = 0
    while (header := file.read(8)).startswith(b"RIFF"):
        end = file.tell() + int.from_bytes(header[4:], "little")
        file.seek(end + end % 2)
    return end


def _matroska_end(file: BinaryIO) -> int:
    """Return the declared end offset of the segment, or 0 if its size is unknown."""
    end = 0
    for _ in ("header", "segment"):
        file.seek(end + 4)
        lead = int.from_bytes(file.read(1))
        length = 9 - lead.bit_length()
        unknown = (1 << 7 * length) - 1
        size = int.from_bytes(bytes([lead]) + file.read(length - 1)) & unknown
        if size == unknown:
            return 0
        end = file.tell() + size
    return end
