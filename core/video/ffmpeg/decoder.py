"""Seek to a frame of a video file by its number, and withhold frames that depend on damage."""

from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from ..recording import DecodedFrame, Decoder
from .index import REORDER_FRAMES, FrameIndex
from .packets import DecodedPacket, PacketDecoder

KEYFRAMES_TO_TRY = 3


class VideoDecoder(Decoder):
    """Decodes a video file's frames exactly, using its `FrameIndex`. Not thread-safe."""

    def __init__(self, path: Path, index: FrameIndex, threads: bool = True) -> None:
        self._path, self._index = path, index
        self._packets = PacketDecoder(path, index.packets, index.stream, threads=threads)
        self._steps: Iterator[DecodedFrame] = iter(())
        self._next: int | None = None
        self._target = 0

    def close(self) -> None:
        self._steps, self._next = iter(()), None
        self._packets.close()

    def step_towards(self, number: int) -> DecodedFrame:
        if not 0 <= number < len(self._index.packet_of):
            raise IndexError(f"no frame {number} in {self._path}")
        position, self._next = self._next, None  # After an error, the next call seeks afresh.
        on_the_way = (
            position is not None
            and position <= number
            and (number == self._target or self._index.keyframe_for(number) <= position)
        )
        if not on_the_way:
            self._steps = self._seek(number)
        self._target = number
        step = next(self._steps, None)
        if step is None:
            # Threads hide which packet failed, so a damaged file is read without them.
            self._packets.close()
            self._packets = PacketDecoder(self._path, self._index.packets, self._index.stream)
            return self.step_towards(number)
        self._next = step[0] + 1
        return step

    def _seek(self, number: int) -> Iterator[DecodedFrame]:
        """Start decoding at a keyframe before frame `number`.

        With intra refresh, frames appear only some way after a keyframe, so earlier ones are tried.
        """
        index = self._index
        keyframe = index.keyframe_for(number)
        for _ in range(KEYFRAMES_TO_TRY):
            if not keyframe:
                break
            decoded = self._packets.decode(index.first_packet_for(keyframe))
            head: list[DecodedPacket] = []
            for item in decoded:
                head.append(item)
                first = int(index.frame_of[item.packet])
                if item.frame and keyframe <= first <= number:
                    return self._yield_in_order(chain(head, decoded), first)
                if first > number and (item.frame or first > number + REORDER_FRAMES):
                    break
            keyframe = index.keyframe_for(keyframe - 1)
        return self._yield_in_order(
            self._packets.decode(index.first_packet_for(keyframe)), keyframe
        )

    def _yield_in_order(
        self, decoded: Iterator[DecodedPacket], start: int
    ) -> Iterator[DecodedFrame]:
        """Yield every frame from `start` on. Ends early only on an error under threads.

        Packets after a damaged one depend on it, so their frames are withheld up to the next
        keyframe. A B-frame therefore waits until the later frames that it depends on have been
        decoded.
        """
        index = self._index
        damage = _DamageTracker(index)
        waiting: deque[DecodedFrame] = deque()
        expected = start
        for item in decoded:
            if item.frame is None and self._packets.threads:
                return
            number = int(index.frame_of[item.packet])
            if number >= 0 and (item.frame is None or item.frame.is_corrupt):
                damage.add(number)
            if item.frame is None or number < expected:
                continue
            for missing in range(expected, number):
                damage.add(missing)
                waiting.append((missing, None))
            waiting.append((number, item.frame))
            expected = number + 1
            while waiting and index.last_reference[waiting[0][0]] < expected:
                yield damage.withhold_if_damaged(waiting.popleft())
        for missing in range(expected, len(index.packet_of)):
            damage.add(missing)
            waiting.append((missing, None))
        yield from map(damage.withhold_if_damaged, waiting)


class _DamageTracker:
    """Tracks the first damaged packet in each group of pictures."""

    def __init__(self, index: FrameIndex) -> None:
        self._index = index
        self._first: dict[int, int] = {}

    def add(self, number: int) -> None:
        index, packet = self._index, int(self._index.packet_of[number])
        # In an open group, the frames shown just before a keyframe depend on it too.
        for keyframe in {index.keyframe_for(number), index.keyframe_for(max(number - 1, 0))}:
            self._first[keyframe] = min(packet, self._first.get(keyframe, packet))

    def withhold_if_damaged(self, step: DecodedFrame) -> DecodedFrame:
        """Return the frame, without its pixels if it depends on a damaged packet."""
        index, number = self._index, step[0]
        first = self._first.get(index.keyframe_for(number)) if self._first else None
        damaged = number in index.damaged or (
            first is not None and index.packet_of[number] >= first
        )
        return (number, None) if damaged else step
