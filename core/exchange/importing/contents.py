"""What a file says, before it is laid against a recording."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, NamedTuple

from ...errors import LidwatchError, explained
from ...events.events import Kind, Status
from ...review.ratings import Scale
from ...system.foreign import plain_file_size, quotable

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
    bare: bool = False
    """A number with no unit, such as 23.59, which is seconds unless there is cause for doubt."""


class RatingRow(NamedTuple):
    where: str
    scale: Scale
    value: int
    start: Moment | int | None
    end: Moment | int | None
    """Both may be times or frames, and one may be missing."""
    note: str = ""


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
    origin_in: str = "its header"
    """Where the fingerprint was found."""
    frame_times: list[tuple[int, float]] = field(default_factory=list)
    """Some frames and their times, in a sheet that gives both."""
    kept: Extent | None = None
    """If the drive was trimmed when the file was exported. It says nothing of the rest."""
    trimmed: list[Frames] = field(default_factory=list)
    """The frames that a sheet marks as trimmed off."""
    ignored: list[str] = field(default_factory=list)
    """What was passed over in reading, as sentences for the preview."""

    def take_origin(self, origin: dict[str, Any], where: str) -> None:
        recording = origin.get("recording", {})
        self.fingerprint, self.origin_in = recording.get("fingerprint"), where
        if kept := origin.get("review", {}).get("frames_kept"):
            frames = Frames(*map(index, kept))
            if frames != (0, int(recording.get("frames", 0)) - 1):
                self.kept = frames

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
        return LidwatchError(f"{self.path}: " + quotable(f"{where}: {cause}"))


def document_bytes(path: Path) -> bytes:
    """For the formats that are parsed whole."""
    with explained(path, "read"):
        if plain_file_size(path) > LARGEST_DOCUMENT_MB * 10**6:
            raise LidwatchError(f"{path}: larger than the limit of {LARGEST_DOCUMENT_MB} MB")
        return path.read_bytes()
