"""A review of some of a recording's frames, and where those lie in the recording."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from ..signals import Interval


class Stretch(NamedTuple):
    """Frames of an earlier review, from `first` to the next stretch, that move by `offset`."""

    first: int
    offset: int


@dataclass(frozen=True)
class EarlierReview:
    """A review of some of a recording's frames, and where those lie in the recording."""

    folder: Path
    stretches: Sequence[Stretch]
    same_times: bool = True
    """Whether its frames are as far apart as the recording's, so that its signals still hold."""

    def move(self, frame: int) -> int:
        """Return the recording's number for one of this review's frames."""
        stretch = self.stretches[bisect_right(self.stretches, frame, key=lambda s: s.first) - 1]
        return max(frame + stretch.offset, 0)

    def move_range(self, first: int, last: int) -> Interval:
        # Across an overlap that was counted twice, the end can come to lie before the start.
        return min(self.move(first), self.move(last)), self.move(last)
