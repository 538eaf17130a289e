"""Correct the clock times of a camera's drives by what was seen to be wrong in one of them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import Self

from ..review import Review, ReviewState
from ..utils import Job, LidwatchError
from ..video import Recording
from ..video.sources import JoinedDrive
from .cameras import change_drives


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


def correct_clocks(
    state: ReviewState,
    recordings: Sequence[Path],
    who: str,
    correction: ClockCorrection,
    replaces: Sequence[ClockCorrection] = (),
) -> Job[list[str]]:
    """Confirm the corrected clock of other recordings, and say which were left out, and why.

    A time that is confirmed already is kept, unless one of the corrections in `replaces` gave it.
    """

    def correct(review: Review, recording: Recording) -> None:
        confirmed = review.state.confirmed_clock_start
        if confirmed not in (None, *(c.find_start(recording) for c in (correction, *replaces))):
            raise LidwatchError(f"{recording.path.name}: keeps its confirmed time, {confirmed}")
        correction.apply(review, recording)

    return (yield from change_drives(state, recordings, who, correct))
