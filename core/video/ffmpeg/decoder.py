"""Decoding towards a frame, one frame at a time."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from av.video.frame import VideoFrame

from .index import REORDER_FRAMES, FrameIndex
from .packets import DecodedPacket, PacketDecoder

KEYFRAMES_TO_TRY = 3

DecodedFrame = tuple[int, VideoFrame | None]
"""A frame's number, and its picture unless it is damaged."""


class Decoder(ABC):
    """For one thread."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def step_towards(self, number: int) -> DecodedFrame:
        """The next frame on the shortest way to `number`, which is never passed."""

    def frame(self, number: int) -> VideoFrame | None:
        while True:
            reached, frame = self.step_towards(number)
            if reached == number:
                return frame


class VideoDecoder(Decoder):
    def __init__(self, path: Path, index: FrameIndex, threads: bool = True) -> None:
        self._path, self._index = path, index
        self._packets = PacketDecoder(path, index.packets, threads=threads)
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
            # Threads blur which packet was refused, so a damaged file is read without them.
            self._packets.close()
            self._packets = PacketDecoder(self._path, self._index.packets)
            return self.step_towards(number)
        self._next = step[0] + 1
        return step

    def _seek(self, number: int) -> Iterator[DecodedFrame]:
        """With intra refresh, pictures begin only some way after a keyframe: try earlier ones."""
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
                    return self._in_place(chain(head, decoded), first)
                if first > number and (item.frame or first > number + REORDER_FRAMES):
                    break
            keyframe = index.keyframe_for(keyframe - 1)
        return self._in_place(self._packets.decode(index.first_packet_for(keyframe)), keyframe)

    def _in_place(self, decoded: Iterator[DecodedPacket], start: int) -> Iterator[DecodedFrame]:
        """Every frame from `start` on. Ends early only if a packet is refused under threads.

        What is stored after a damaged packet is built on it, so it is withheld up to the next
        keyframe. A B-frame therefore waits until the later frames that it stands on have come out.
        """
        index = self._index
        damage = _Damage(index)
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
                yield damage.screen(waiting.popleft())
        for missing in range(expected, len(index.packet_of)):
            damage.add(missing)
            waiting.append((missing, None))
        yield from map(damage.screen, waiting)


class _Damage:
    """The first damaged packet of each group of pictures."""

    def __init__(self, index: FrameIndex) -> None:
        self._index = index
        self._first: dict[int, int] = {}

    def add(self, number: int) -> None:
        index, packet = self._index, int(self._index.packet_of[number])
        # In an open group, the frames shown just before a keyframe are built on it too.
        for keyframe in {index.keyframe_for(number), index.keyframe_for(max(number - 1, 0))}:
            self._first[keyframe] = min(packet, self._first.get(keyframe, packet))

    def screen(self, step: DecodedFrame) -> DecodedFrame:
        index, number = self._index, step[0]
        first = self._first.get(index.keyframe_for(number)) if self._first else None
        spoilt = number in index.damaged or (first is not None and index.packet_of[number] >= first)
        return (number, None) if spoilt else step
