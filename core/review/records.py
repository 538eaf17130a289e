"""The records that an edit stores besides labels, verdicts on events, ratings and notes.

A record replaces the one with the same `key`. These classes are also the stored format: their tags
and field names are its keys.
"""

from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from ..attachments import AttachmentChange
from ..events import EventStatus
from ..signals import Interval

RecordKey = tuple[str | int, ...]
RATING_INTERVAL_RANGE_S = 10, 3600


class _Record(Struct, frozen=True, tag_field="type"):
    """A record of the whole drive, of which a review has at most one."""

    @property
    def key(self) -> RecordKey:
        return (str(self.__struct_config__.tag),)


class FramesRecord(_Record, frozen=True):
    """A record about a range of frames."""

    first: int
    last: int

    @property
    def key(self) -> RecordKey:
        return *super().key, self.first, self.last

    @property
    def interval(self) -> Interval:
        return self.first, self.last


class Clock(_Record, frozen=True, tag="clock"):
    """The date and time of frame 0, as a reviewer confirmed or corrected it."""

    start: Annotated[datetime, Meta(tz=False)] | None
    """None goes back to the recording's own."""

    def __post_init__(self) -> None:
        if self.start and self.start.year == datetime.max.year:
            raise ValueError(f"{self.start} is too late a clock time")


class Conclusion(_Record, frozen=True, tag="conclusion"):
    """What the analyst concludes about the drive."""

    text: str
    who: str


class RatingInterval(_Record, frozen=True, tag="rating_interval"):
    """The length of the periods in which ORS is rated."""

    seconds: Annotated[float, Meta(ge=RATING_INTERVAL_RANGE_S[0], le=RATING_INTERVAL_RANGE_S[1])]


class AttachmentStep(_Record, frozen=True, tag="attachments"):
    """One change to the attachments. The steps in force add up to the list of them."""

    number: int
    change: AttachmentChange

    @property
    def key(self) -> RecordKey:
        return *super().key, self.number


class WarningVerdict(FramesRecord, frozen=True, tag="warning_verdict"):
    """The verdict on a warning that no event explains."""

    status: EventStatus
    reason: str = ""


class GapVerdict(FramesRecord, frozen=True, tag="gap_verdict"):
    """The reviewer has looked at where frames are missing, between these two."""


class SecondVerdict(FramesRecord, frozen=True, tag="second_verdict"):
    """A second reviewer's blind verdict on whether a closure is a microsleep."""

    is_microsleep: bool
    reason: str = ""


class Settlement(FramesRecord, frozen=True, tag="settlement"):
    """A closure on which two reviewers differed, with what each said before it was settled."""

    first_said: bool | None
    """Whether they called it a microsleep. None if they had given no verdict."""
    second_said: bool


Record = (
    Clock
    | Conclusion
    | RatingInterval
    | AttachmentStep
    | WarningVerdict
    | GapVerdict
    | SecondVerdict
    | Settlement
)
