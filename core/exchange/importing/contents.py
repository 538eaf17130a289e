"""What a file says, before it is laid against a recording."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from ...errors import LidwatchError, explained
from ...events.events import Kind, Status
from ...review.ratings import Scale

STATES_TIER = "eyes_state"
NOTES_TIER = "notes"
LARGEST_DOCUMENT_MB = 200


class Frames(NamedTuple):
    first: int
    last: int


class Seconds(NamedTuple):
    """A point has no length."""

    start: float
    end: float


Extent = Frames | Seconds


class Label(NamedTuple):
    where: str
    """Its place in the file, as in "row 12"."""
    tier: str
    text: str
    extent: Extent


class Remark(NamedTuple):
    """A note that is not yet the review's."""

    where: str
    text: str
    extent: Extent
    who: str = ""
    tier: str | None = None
    """If it has one, it is imported only with that tier."""


class EventRow(NamedTuple):
    where: str
    kind: Kind
    extent: Extent
    seconds: Seconds | None
    """What the row gives beside its frames."""
    status: Status
    reason: str | None
    note: str


class Moment(NamedTuple):
    """A time as it is written, with each thing that it may mean."""

    text: str
    elapsed_s: float | None = None
    of_day_s: float | None = None
    dated: datetime | None = None


class RatingRow(NamedTuple):
    where: str
    scale: Scale
    value: int
    start: Moment | int | None
    end: Moment | int | None
    """Both may be times or frames, and one may be missing."""


@dataclass
class Contents:
    path: Path
    labels: list[Label] = field(default_factory=list)
    events: list[EventRow] = field(default_factory=list)
    ratings: list[RatingRow] = field(default_factory=list)
    notes: list[Remark] = field(default_factory=list)
    numbered: bool = False
    """Its labels are from a sheet of frames, in which numbers stand for states."""
    fingerprint: str | None = None
    """Of the footage, in our own exports."""
    last_frame_at: tuple[int, float] | None = None
    """A frame and its time, in a sheet that gives both."""

    def tiers(self) -> dict[str, Counter[str]]:
        """How often each tier holds each label."""
        tiers: dict[str, Counter[str]] = {}
        for label in self.labels:
            tiers.setdefault(label.tier, Counter())[label.text] += 1
        return tiers

    @property
    def in_frames(self) -> bool:
        """Whether it places anything by frame number."""
        return any(isinstance(place, Frames | int) for place in self._places())

    @property
    def in_time(self) -> bool:
        return any(isinstance(place, Seconds | Moment) for place in self._places())

    @property
    def by_clock(self) -> bool:
        """Whether any of its times may be a clock time."""
        moments = [place for place in self._places() if isinstance(place, Moment)]
        return any(moment.dated or moment.of_day_s is not None for moment in moments)

    def _places(self) -> list[Extent | Moment | int | None]:
        extents = [part.extent for part in (*self.labels, *self.events, *self.notes)]
        return extents + [side for row in self.ratings for side in (row.start, row.end)]

    def refusal(self, where: str, cause: str) -> LidwatchError:
        return LidwatchError(f"{self.path}: {where}: {cause}")


def document_bytes(path: Path) -> bytes:
    """For the formats that are parsed whole."""
    with explained(path, "read"):
        if path.stat().st_size > LARGEST_DOCUMENT_MB * 10**6:
            raise LidwatchError(f"{path}: larger than the limit of {LARGEST_DOCUMENT_MB} MB")
        return path.read_bytes()
