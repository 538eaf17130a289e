"""Cache decoded frames around the playhead, so that stepping backwards is fast too."""

from av.video.frame import VideoFrame

from .images import ImageArray, ImageConverter
from .recording import DecodedFrame, Recording

BUDGET_BYTES = 360_000_000
SHARED_BUDGET_BYTES, BYTES_PER_FRAME, MIN_BUDGET_BYTES = 680_000_000, 335, 100_000_000
"""A review needs `BYTES_PER_FRAME`, so for a very long one the cache shrinks to stay under 1 GB."""
MAX_CACHED_FRAMES = 1200
MIN_CACHED_FRAMES = 4
READ_AHEAD_FRAMES = 30
TRAIL_WEIGHT = 8
"""In reverse, frames behind the playhead count as this many times further, so are dropped first."""


class FrameCache:
    """RGB images by frame number, for playback. Not thread-safe.

    Frames are cached as decoded, which takes half the memory of RGB.
    """

    def __init__(self, recording: Recording, budget_bytes: int = BUDGET_BYTES) -> None:
        self._count = len(recording.times)
        self._decoder = recording.decoder()
        self._convert = ImageConverter(recording.display, grey=False)
        available_bytes = max(SHARED_BUDGET_BYTES - BYTES_PER_FRAME * self._count, MIN_BUDGET_BYTES)
        self._budget_bytes = min(budget_bytes, available_bytes)
        self._capacity = MAX_CACHED_FRAMES
        self._frames: dict[int, VideoFrame | None] = {}
        self._playhead, self._direction = 0, 1
        self._goal: int | None = None

    def __contains__(self, number: int) -> bool:
        """Return whether `frame` would answer without decoding."""
        return number in self._frames

    def close(self) -> None:
        self._frames.clear()
        self._decoder.close()

    def frame(self, number: int) -> ImageArray:
        """Move the playhead to a frame and return its image, shape (height, width, 3)."""
        self._move(number, number - self._playhead)
        while number not in self._frames:
            self._goal = None
            self._step_towards(number)
        return self._convert(self._frames[number])

    def prefetch(self, number: int, direction: int) -> bool:
        """Decode one frame ahead of `number` in `direction`. Returns False if none is needed."""
        self._move(number, direction)
        # Going back means decoding from a keyframe, so wait until half the cache is free.
        reach = self._capacity // 2
        if self._direction > 0:
            reach = min(reach, READ_AHEAD_FRAMES)
        if self._goal is None or not 0 <= (self._goal - number) * self._direction <= reach:
            coming = range(number, number + reach * self._direction, self._direction)
            missing = (n for n in coming if 0 <= n < self._count and n not in self._frames)
            self._goal = next(missing, None)
        if self._goal is None:
            return False
        reached, _ = self._step_towards(self._goal)
        if reached == self._goal:
            self._goal = None
        return True

    def approach(self, number: int) -> ImageArray | None:
        """Decode at most one frame towards `number`, and return its image once reached.

        The playhead does not move.
        """
        if number in self._frames:
            return self._convert(self._frames[number])
        reached, frame = self._step_towards(number)
        return self._convert(frame) if reached == number else None

    def _move(self, number: int, direction: int) -> None:
        self._playhead = number
        if direction:
            self._direction = 1 if direction > 0 else -1

    def _step_towards(self, number: int) -> DecodedFrame:
        reached, frame = self._decoder.step_towards(number)
        self._store(reached, frame)
        return reached, frame

    def _store(self, number: int, frame: VideoFrame | None) -> None:
        self._frames[number] = frame
        if frame is not None:
            fitting = self._budget_bytes // sum(plane.buffer_size for plane in frame.planes)
            self._capacity = max(min(self._capacity, fitting), MIN_CACHED_FRAMES)
        while len(self._frames) > self._capacity:
            del self._frames[max(min(self._frames), max(self._frames), key=self._distance)]

    def _distance(self, number: int) -> int:
        ahead = (number - self._playhead) * self._direction
        if ahead >= 0:
            return ahead
        # Going forwards, the frames behind are what a step back needs, and are slow to decode.
        return -ahead * (TRAIL_WEIGHT if self._direction < 0 else 1)
