"""Place a file on the drive's clock: by its own clock, by an offset, or by marked moments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from typing import NamedTuple

from ..utils import LidwatchError, format_timecode
from .cameras import CameraView
from .records import MAX_DRIFT, AlignedBy, Alignment, Attachment

MIN_MARK_SPACING_S = 1.0
SNAP_S = 0.5
MAX_OFFSET_S = 1e12
HOUR = timedelta(hours=1)


class NoCommonTimeError(LidwatchError):
    """A file cannot be placed on the drive by its times. It can be attached from its start."""


class Mark(NamedTuple):
    """One moment, on both clocks."""

    file_s: float
    drive_s: float


class FileClock(NamedTuple):
    """The date and time at a file's time 0, as the file writes it."""

    zero: datetime
    utc_offset: timedelta | None = None
    """None if the file names no time zone."""
    in_header: bool = False
    """Whether the times themselves are elapsed seconds, which serve without the clock."""


@dataclass(frozen=True)
class Placement:
    """All that is known about where a file belongs on a drive, before the file is read."""

    duration_s: float
    drive_clock: datetime | None = None
    clock_from_file: bool = False
    """Whether the drive's clock is a video's tag, which may be in UTC or in local time."""
    offset_s: float | None = None
    """Added to the file's times."""
    from_start: bool = False
    """Whether to ignore the file's clock, and count from its first time."""
    utc_offset_h: float | None = None
    fixed: Alignment | None = None
    """An alignment that has been settled already."""

    def __post_init__(self) -> None:
        if not abs(self.offset_s or 0) <= MAX_OFFSET_S:
            raise LidwatchError(f"An offset is a number of seconds, not {self.offset_s}")

    @property
    def clock_range(self) -> tuple[datetime, datetime] | None:
        clock = self.drive_clock
        return clock and (clock, clock + timedelta(seconds=self.duration_s))

    def list_readings(self, path: Path, clock: FileClock | None, first_s: float) -> list[Alignment]:
        """Return each way in which a file's times may lie on the drive."""
        offset_s = self.offset_s or 0.0
        by = AlignedBy.START if self.offset_s is None else AlignedBy.OFFSET
        if self.fixed:
            return [self.fixed]
        if self.from_start:
            return [Alignment(by, offset_s - first_s)]
        if clock is None or (clock.in_header and (by is AlignedBy.OFFSET or not self.drive_clock)):
            return [Alignment(by, offset_s)]
        if not self.drive_clock:
            if by is AlignedBy.OFFSET:
                return [Alignment(by, offset_s - first_s)]
            raise NoCommonTimeError(
                f"{path}: has clock times, but the drive has no clock; set the drive's clock, use"
                " --from-start, or give the drive's time at the file's first row with --offset"
            )
        zeros = [clock.zero]
        if clock.utc_offset is not None and self.utc_offset_h is not None:
            zeros = [clock.zero - clock.utc_offset + self.utc_offset_h * HOUR]
        elif clock.utc_offset and self.clock_from_file:
            zeros.append(clock.zero - clock.utc_offset)
        return [
            Alignment(
                AlignedBy.CLOCKS,
                (zero - self.drive_clock).total_seconds() + offset_s,
                drive_clock=self.drive_clock,
                zoned=clock.utc_offset is not None,
            )
            for zero in zeros
        ]

    def file_range(self, alignment: Alignment) -> tuple[float, float]:
        """Return the drive's start and end in the file's times."""
        return alignment.to_file(0.0), alignment.to_file(self.duration_s)

    def choose(
        self,
        path: Path,
        readings: Sequence[Alignment],
        span_s: tuple[float, float],
        has_time_between: Callable[[float, float], bool] = lambda *_: True,
    ) -> Alignment:
        """Return the one reading under which the file overlaps the drive, or refuse the file."""
        fitting = []
        for reading in readings:
            start_s, end_s = self.file_range(reading)
            if span_s[0] <= end_s and start_s <= span_s[1] and has_time_between(start_s, end_s):
                fitting.append(reading)
        if len(fitting) > 1:
            hours = (readings[0].offset_s - readings[1].offset_s) / 3600
            raise LidwatchError(
                f"{path}: its times could be read two ways: they name a time zone, and the drive's"
                f" clock may be in that zone or in UTC; give --utc-offset {hours:g} or 0"
            )
        if not fitting:
            cause = self._describe_miss(readings[0], span_s)
            raise NoCommonTimeError(f"{path}: does not overlap the drive: {cause}")
        return fitting[0]

    def check_zone(
        self, path: Path, clock: FileClock | None, chosen: Alignment, span_s: tuple[float, float]
    ) -> list[str]:
        """Refuse a file in UTC that fits in another time zone too, or say that UTC was assumed.

        Loggers write UTC wherever they are, so it tells nothing of the drive's own zone.
        """
        in_utc = clock and clock.utc_offset == timedelta(0) and chosen.by is AlignedBy.CLOCKS
        if not in_utc or self.fixed or self.utc_offset_h is not None:
            return []
        start_s, end_s = self.file_range(chosen)
        hour_s = HOUR.total_seconds()
        if span_s[0] <= end_s - hour_s or start_s + hour_s <= span_s[1]:
            raise LidwatchError(
                f"{path}: its times could be read two ways: they are in UTC, and overlap the drive"
                " in more than one time zone; give the hours by which the drive's clock is ahead"
                " of UTC with --utc-offset, such as 1, -5 or 0"
            )
        return ["Its times are in UTC, and the drive's clock was taken to be in UTC too."]

    def _describe_miss(self, reading: Alignment, span_s: tuple[float, float]) -> str:
        first_s, last_s = map(reading.to_drive, span_s)
        gap = "has a gap there, though it " * (first_s < 0 < self.duration_s < last_s)
        if reading.by is AlignedBy.CLOCKS and (clock := self.drive_clock):
            first, last, start, end = (
                f"{clock + timedelta(seconds=each):%Y-%m-%d %H:%M:%S}"
                for each in (first_s, last_s, 0, self.duration_s)
            )
            zone = " and its time zone (--utc-offset)" * reading.zoned
            return (
                f"it {gap}runs from {first} to {last}, and the drive from {start} to {end}; check"
                f" the drive's clock{zone}, or ignore the clocks with --from-start"
            )
        return (
            f"it {gap}runs from {first_s:,.1f} to {last_s:,.1f} s, and the drive from 0 to"
            f" {self.duration_s:,.1f} s; shift it with --offset, or start both together with"
            " --from-start"
        )


def find_marked_time(attachment: Attachment, drive_s: float, camera: CameraView | None) -> float:
    """Return the file's time of what it shows at a time of the drive: a frame, or a warning."""
    if camera and (frame := camera.frame_at(drive_s)) is not None:
        return camera.recording.times.starts.item(frame)
    file_s = attachment.alignment.to_file(drive_s)
    near = [start_s for start_s, _, _ in attachment.warnings if abs(start_s - file_s) <= SNAP_S]
    return min(near, key=lambda start_s: abs(start_s - file_s), default=file_s)


def align_by_marks(marks: Sequence[Mark]) -> Alignment:
    """Align on one marked moment, or on two, which corrects for drift."""
    if len(marks) not in (1, 2):
        raise LidwatchError("Mark one moment, or two to correct for drift")
    first, last, rate = marks[0], marks[-1], 1.0
    if len(marks) == 2:
        file_s, drive_s = last.file_s - first.file_s, last.drive_s - first.drive_s
        if min(abs(file_s), abs(drive_s)) < MIN_MARK_SPACING_S:
            raise LidwatchError("The two moments are too close; mark one near each end")
        if abs((rate := drive_s / file_s) - 1) > MAX_DRIFT:
            raise LidwatchError(
                f"The two moments are {format_timecode(abs(drive_s), 1, short=True)} apart in the"
                f" drive and {format_timecode(abs(file_s), 1, short=True)} in the file"
                f"{', in the other order' * (rate < 0)}, which is more than a clock drifts; check"
                " that each is the same moment in both"
            )
    return Alignment(AlignedBy.MARKS, first.drive_s - rate * first.file_s, rate)
