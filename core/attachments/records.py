"""What a review's log stores about attachments. The structs' field names are the stored keys."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from pathlib import PurePosixPath
from typing import Annotated, Any, Self

import msgspec
from msgspec import Meta, Struct

MAX_CAMERAS = 3
MAX_DRIFT = 0.05
"""Two clocks that differ by more than this share were marked at different moments."""
MAX_TOLERANCE_S, MAX_SPEED_KMH = 600, 300
ZONE_STEP_S = 900
"""Every time zone is a whole number of these from UTC."""

_Seconds = Annotated[float, Meta(ge=-1e13, le=1e13)]
_Tolerance = Annotated[float, Meta(ge=0, le=MAX_TOLERANCE_S)]
_Pixels = Annotated[int, Meta(ge=0, lt=1 << 16)]
_Frame = Annotated[int, Meta(ge=0, lt=1 << 31)]
_LocalTime = Annotated[datetime, Meta(tz=False)]

Tile = tuple[_Pixels, _Pixels, _Pixels, _Pixels]
"""A part of a picture: x, y, width and height."""


class AttachmentKind(StrEnum):
    CAMERA = "camera"
    SIGNALS = "signals"
    WARNINGS = "warnings"


class AlignedBy(StrEnum):
    """What an attachment's place on the drive's clock rests on."""

    START = "start"
    """Nothing: its time 0 is taken to be the drive's first frame."""
    RECORDER = "recorder"
    CLOCKS = "clocks"
    OFFSET = "offset"
    MARKS = "marks"
    BLINKS = "blinks"
    SOUND = "sound"


class Alignment(Struct, frozen=True, omit_defaults=True):
    """Maps a file's own times to the drive's: `offset_s + rate * time`."""

    by: AlignedBy = AlignedBy.START
    offset_s: _Seconds = 0.0
    rate: Annotated[float, Meta(ge=1 - MAX_DRIFT, le=1 + MAX_DRIFT)] = 1.0
    drive_clock: _LocalTime | None = None
    """The drive's clock time at frame 0, if the offset was worked out from it."""
    zoned: bool = False
    """Whether the file's clock names its time zone."""

    def to_drive(self, file_s: Any) -> Any:
        """Convert one or many of the file's times to the drive's."""
        return self.offset_s + self.rate * file_s

    def to_file(self, drive_s: Any) -> Any:
        """Convert one or many of the drive's times to the file's."""
        return (drive_s - self.offset_s) / self.rate

    def following(self, clock_start: datetime | None) -> "Alignment":
        """Return the alignment after a correction of the drive's clock."""
        if not (self.drive_clock and clock_start) or clock_start == self.drive_clock:
            return self
        moved_s = (self.drive_clock - clock_start).total_seconds()
        if self.zoned:  # Putting the drive in another time zone does not move such a file.
            moved_s -= ZONE_STEP_S * round(moved_s / ZONE_STEP_S)
        return msgspec.structs.replace(
            self, offset_s=self.offset_s + moved_s, drive_clock=clock_start
        )


class ReadOptions(Struct, frozen=True, omit_defaults=True):
    """Which part of a file is attached, and how it is read."""

    stream: Annotated[int, Meta(ge=0, lt=1000)] | None = None
    tile: Tile | None = None
    fps: Annotated[float, Meta(gt=0, le=10_000)] | None = None
    time_column: str = ""
    time_unit: str = ""
    utc_offset_h: Annotated[float, Meta(ge=-14, le=14)] | None = None
    """The time zone of the drive's clock."""
    columns: tuple[str, ...] = ()
    """The signals to take. Empty means all."""


class ChannelInfo(Struct, frozen=True):
    """One attached signal."""

    name: str
    """As the file has it."""
    label: str
    """The name without its unit."""
    unit: str
    low: float
    high: float


class Attachment(Struct, frozen=True, omit_defaults=True):
    """One attached file. Its times are the file's own."""

    id: Annotated[str, Meta(pattern=r"\A[0-9a-f]{16}\Z")]
    kind: AttachmentKind
    name: str
    """Unique in the review."""
    path: str
    """Relative to the review folder."""
    fingerprint: str
    alignment: Alignment = Alignment()
    options: ReadOptions = ReadOptions()
    span_s: tuple[_Seconds, _Seconds] | None = None
    """The first and last time in the file. None for an empty log."""
    kept_s: tuple[_Seconds, _Seconds] | None = None
    """The part that the review has a copy of, if that is not the whole."""
    channels: tuple[ChannelInfo, ...] = ()
    store: Annotated[str, Meta(pattern=r"\A[0-9a-f]{0,16}\Z")] = ""
    """Names the files in the review folder that hold the signals."""
    warnings: tuple[tuple[_Seconds, _Seconds, str], ...] = ()
    """The start, end and type of each."""
    logged_frames: tuple[tuple[_Frame, _Frame], ...] = ()
    """The first and last frame of each part of a joined drive that a warning log came with.

    Empty if it is the whole drive's log.
    """
    remarks: tuple[str, ...] = ()
    """Sentences about what was passed over or taken for granted in reading it."""

    @property
    def file_name(self) -> str:
        return PurePosixPath(self.path).name


class AttachmentRules(Struct, frozen=True, omit_defaults=True):
    """How warnings and speed bear on a drive's figures."""

    early_s: _Tolerance = 0.0
    """How long before a microsleep's start a warning answers it."""
    late_s: _Tolerance = 2.0
    """How long after its end."""
    in_time_s: _Tolerance | None = None
    """The longest delay that is in time. None means until the microsleep ends."""
    warning_types: tuple[str, ...] = ()
    """The types that count. Empty means all."""
    min_speed_kmh: Annotated[float, Meta(ge=0, le=MAX_SPEED_KMH)] = 0.0
    """Time below this speed is left out of the figures."""
    speed_channel: str = ""
    """The signal that is the vehicle's speed. Empty leaves it to names and units."""
    speed_unit: str = ""
    """That signal's unit, if the file gives none."""


class AttachmentChange(Struct, frozen=True, omit_defaults=True):
    """One entry of the log."""

    text: str
    """The line in the review's history."""
    put: Attachment | None = None
    """Added, or put in the place of the one with its id."""
    remove: str = ""
    """An id."""
    rules: AttachmentRules | None = None

    def to_json(self) -> dict[str, Any]:
        return msgspec.to_builtins(self)

    @classmethod
    def from_json(cls, details: object) -> Self:
        """Read what `to_json` wrote. Raise `ValueError` for anything else."""
        return msgspec.convert(details, cls)


@dataclass(frozen=True)
class AttachmentList:
    """A review's attachments and rules after some changes."""

    items: tuple[Attachment, ...] = ()
    rules: AttachmentRules = field(default_factory=AttachmentRules)

    def apply(self, change: AttachmentChange) -> "AttachmentList":
        by_id = {each.id: each for each in self.items if each.id != change.remove}
        if change.put:
            by_id[change.put.id] = change.put
        rules = change.rules or self.rules
        return AttachmentList(tuple(by_id.values()), rules)
