"""Describe what is wrong with a camera's clock times, as seen in one of its drives."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Self

from ..review import Review
from ..utils import LidwatchError
from ..video import Recording
from ..video.sources import JoinedDrive


@dataclass(frozen=True)
class ClockCorrection:
    """How to get from the time that a camera's file gives to the true time of its first frame."""

    shift: timedelta = timedelta()
    """What to add, such as an hour for a file in UTC."""
    from_end: bool = False
    """Whether the file gives the time at which it ends."""

    @classmethod
    def leading_to(cls, start: datetime, recording: Recording, from_end: bool) -> Self | None:
        """Return the correction that gives `start`, or None if the recording gives no time."""
        own = cls(from_end=from_end).find_start(recording)
        return None if own is None else cls(start - own, from_end)

    def find_start(self, recording: Recording) -> datetime | None:
        """Return the corrected time of the first frame, or None if the recording gives none."""
        if self.from_end and isinstance(recording, JoinedDrive):
            recording = recording.parts[0]
        length = timedelta(seconds=round(recording.times.duration, 3) if self.from_end else 0)
        return recording.clock_start and recording.clock_start - length + self.shift

    def apply(self, review: Review, recording: Recording) -> None:
        """Confirm the corrected time as the review's clock."""
        if (start := self.find_start(recording)) is None:
            raise LidwatchError(f"{recording.path}: gives no clock time to correct; type its own")
        review.set_clock(start)
