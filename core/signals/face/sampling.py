"""Look at a few frames from all over a recording, on several threads."""

from collections import deque
from collections.abc import Callable, Generator, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import cycle
from typing import TypeVar

from ...video import Recording
from ..picture_measures import read_lit_frame
from .square import GreyImage

MAX_THREADS = 4
"""More would take longer to load their nets than they save."""

Finder = TypeVar("Finder")
Found = TypeVar("Found")


def look_at_frames(
    recording: Recording,
    frames: Iterable[int],
    new_finder: Callable[[], Finder],
    look: Callable[[Finder, GreyImage], Found],
    workers: int = 1,
) -> Generator[tuple[int, Found], None, None]:
    """Yield each frame's number with what `look` finds in it, in order.

    Nets are not thread-safe, so each worker has a finder of its own.
    """
    count = min(workers, MAX_THREADS)
    started = deque[tuple[int, Future[Found]]]()
    with recording.luma_reader() as reader, ThreadPoolExecutor(count, "Sampling") as threads:
        finders = cycle(new_finder() for _ in range(count))
        for frame in frames:
            image = read_lit_frame(reader.frames(frame))
            started.append((frame, threads.submit(look, next(finders), image)))
            if len(started) == count:
                earliest, found = started.popleft()
                yield earliest, found.result()
        yield from ((frame, found.result()) for frame, found in started)
