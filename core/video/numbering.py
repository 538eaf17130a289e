"""Finding where frames were lost from a file whose frames are numbered and timed by counting."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .gaps import AVI_CHUNK_HEADER_BYTES
from .packets import GONE, PacketTable

CHUNK_NAME = re.compile(rb"[0-9A-Za-z_ ]{4}")
START_CODE = re.compile(b"\0\0\1")
HEAD_BYTES, UNIT_BYTES = 4096, 600
SLICE, IDR_SLICE, SEQUENCE = 1, 5, 7
BASIC_PROFILES = 66, 77, 88


def first_loss(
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
        if abs(at - start) > 1 and not packets["flags"][before] & GONE:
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
