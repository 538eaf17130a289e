"""Decoding towards a frame, one frame at a time."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

from av.video.frame import VideoFrame

from .clock import REORDER_FRAMES
from .index import FrameIndex
from .packets import Decoded, PacketDecoder

KEYFRAMES_TO_TRY = 3

Step = tuple[int, VideoFrame | None]
"""A frame's number, and its picture unless it is damaged."""


class FrameDecoder:
    def __init__(self, path: Path, index: FrameIndex) -> None:
        self._path, self._index = path, index
        self._packets = PacketDecoder(path, index.packets, threads=True)
        self._steps: Iterator[Step] = iter(())
        self._next: int | None = None
        self._target = 0

    def close(self) -> None:
        self._steps, self._next = iter(()), None
        self._packets.close()

    def frame(self, number: int) -> VideoFrame | None:
        while True:
            reached, frame = self.step_towards(number)
            if reached == number:
                return frame

    def step_towards(self, number: int) -> Step:
        """The next frame on the shortest way to `number`, which is never passed."""
        if not 0 <= number < len(self._index.sources):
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

    def _seek(self, number: int) -> Iterator[Step]:
        """With intra refresh, pictures begin only some way after a keyframe: try earlier ones."""
        index = self._index
        keyframe = index.keyframe_for(number)
        for _ in range(KEYFRAMES_TO_TRY):
            if not keyframe:
                break
            decoded = self._packets.decode(index.first_packet_for(keyframe))
            head: list[Decoded] = []
            for item in decoded:
                head.append(item)
                first = int(index.frame_of[item.packet])
                if item.frame and keyframe <= first <= number:
                    return self._in_place(chain(head, decoded), first)
                if first > number and (item.frame or first > number + REORDER_FRAMES):
                    break
            keyframe = index.keyframe_for(keyframe - 1)
        return self._in_place(self._packets.decode(index.first_packet_for(keyframe)), keyframe)

    def _in_place(self, decoded: Iterator[Decoded], start: int) -> Iterator[Step]:
        """Every frame from `start` on. Ends early only if a packet is refused under threads.

        What follows a damaged packet is built on it, so it is withheld up to the next keyframe.
        """
        index = self._index
        first_damaged: dict[int, int] = {}

        def damage(number: int) -> None:
            keyframe, packet = index.keyframe_for(number), int(index.sources[number])
            first_damaged[keyframe] = min(packet, first_damaged.get(keyframe, packet))

        expected = start
        for item in decoded:
            if item.frame is None and self._packets.threads:
                return
            number = int(index.frame_of[item.packet])
            if number >= 0 and (item.frame is None or item.frame.is_corrupt):
                damage(number)
            if item.frame is None or number < expected:
                continue
            for missing in range(expected, number):
                damage(missing)
                yield missing, None
            limit = first_damaged.get(index.keyframe_for(number)) if first_damaged else None
            sound = number not in index.damaged and (limit is None or item.packet < limit)
            yield number, item.frame if sound else None
            expected = number + 1
        for missing in range(expected, len(index.sources)):
            yield missing, None
