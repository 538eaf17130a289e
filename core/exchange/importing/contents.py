"""What an imported file contains, in its own frames and times, before they are located."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, NamedTuple

from ...events import EventStatus
from ...eyes import EventKind
from ...sleepiness import RatingScale
from ...utils import LidwatchError, regular_file_size, sanitise_message, wrap_os_error

MAX_DOCUMENT_MB = 200


class FileFrames(NamedTuple):
    """A range of frames as a file gives it, both ends included."""

    first: int
    last: int


class FileSeconds(NamedTuple):
    """A range of time in seconds as a file gives it. A point has `start == end`."""

    start: float
    end: float


Extent = FileFrames | FileSeconds


class ImportedLabel(NamedTuple):
    """A text over a range of a tier, which may stand for an eye state."""

    where: str
    """Its place in the file, for messages, as in "row 12"."""
    tier: str
    text: str
    extent: Extent


class ImportedNote(NamedTuple):
    """A note in an imported file."""

    where: str
    text: str
    extent: Extent
    who: str = ""
    tier: str | None = None
    """If set, the note is imported only when this tier is."""


class ImportedEvent(NamedTuple):
    """A row of an imported table of events."""

    where: str
    kind: EventKind
    extent: Extent
    seconds: FileSeconds | None
    """The row's times, even if `extent` holds its frames."""
    status: EventStatus
    reason: str | None
    """The reason for a rejection, or None if the table has no such column."""
    note: str


class WrittenTime(NamedTuple):
    """A time as a file writes it, with each thing that it could mean."""

    text: str
    elapsed_s: float | None = None
    time_of_day_s: float | None = None
    date_time: datetime | None = None
    unitless: bool = False
    """A number with no unit, such as 23.59: seconds, unless a clock time fits as well."""
    swapped_date_time: datetime | None = None
    """If the day or the month could be first: `date_time` with the month first."""


class ImportedRating(NamedTuple):
    """An ORS or KSS rating in an imported file."""

    where: str
    scale: RatingScale
    value: int
    start: WrittenTime | int | None
    end: WrittenTime | int | None
    """`start` and `end` are times or frame numbers, and one of them may be missing."""
    note: str = ""


class LinkedMedium(NamedTuple):
    """A recording that a file names, and what to add to the file's positions to get its own."""

    name: str
    offset_s: float = 0.0
    frame_offset: int = 0
    follows_on: bool = False
    """Whether it is a later part of a recording, and not another camera."""


class RatingOwners(NamedTuple):
    """A log's column of drivers, recordings or sessions."""

    column: str
    are_drivers: bool
    by_place: dict[str, str]
    """The name for each rating's `where`."""
    may_follow_on: bool = False
    """Whether they are sessions, which could also be the parts of one recording."""


@dataclass
class FileContents:
    """Everything that was read from a file to import."""

    path: Path
    labels: list[ImportedLabel] = field(default_factory=list)
    events: list[ImportedEvent] = field(default_factory=list)
    ratings: list[ImportedRating] = field(default_factory=list)
    notes: list[ImportedNote] = field(default_factory=list)
    numeric_states: bool = False
    """Whether the labels come from a table of frames, in which numbers stand for states."""
    fingerprint: str | None = None
    """The fingerprint of the recording, if the file is one of our exports."""
    provenance_source: str = "its header"
    """Where the fingerprint was found."""
    frame_times: list[tuple[int, float]] = field(default_factory=list)
    """A sample of (frame, seconds), from a table that gives both."""
    trim_range: Extent | None = None
    """The trim range when the file was exported, if any. It has no data outside it."""
    trimmed: list[FileFrames] = field(default_factory=list)
    """The frames that a table of frames marks as trimmed off."""
    ignored: list[str] = field(default_factory=list)
    """Warnings about what was skipped in reading, as sentences for the preview."""
    media: list[LinkedMedium] = field(default_factory=list)
    counts_from_container: bool = False
    """Whether its times are a media player's, whose 0 may be before the first picture."""
    label_parts: dict[str, tuple[str, ...]] = field(default_factory=dict)
    """For each label that BORIS gave modifiers: the behaviour, and then the modifiers."""
    rating_owners: list[RatingOwners] = field(default_factory=list)
    tier_warnings: dict[str, str] = field(default_factory=dict)
    tier_errors: dict[str, tuple[str, str]] = field(default_factory=dict)
    """A place and a cause for each tier that cannot be imported. The other tiers still can."""

    def load_provenance(self, provenance: dict[str, Any], where: str) -> None:
        """Take the fingerprint and the trim range from an export's provenance, found in `where`."""
        recording = provenance.get("recording", {})
        self.fingerprint, self.provenance_source = recording.get("fingerprint"), where
        if trim_range := provenance.get("review", {}).get("frames_kept"):
            frames = FileFrames(*map(index, trim_range))
            if frames != (0, int(recording.get("frames", 0)) - 1):
                self.trim_range = frames

    def count_labels(self) -> dict[str, Counter[str]]:
        """Return how often each label occurs, for each tier."""
        tiers: dict[str, Counter[str]] = {}
        for label in self.labels:
            tiers.setdefault(label.tier, Counter())[label.text] += 1
        return tiers

    @property
    def uses_frames(self) -> bool:
        """Whether anything in the file is located by frame number."""
        return any(isinstance(position, FileFrames | int) for position in self._list_positions())

    @property
    def uses_times(self) -> bool:
        """Whether anything in the file is located by time."""
        return any(
            isinstance(position, FileSeconds | WrittenTime) for position in self._list_positions()
        )

    @property
    def may_use_clock(self) -> bool:
        """Whether any of its times may be a clock time."""
        times = [
            position for position in self._list_positions() if isinstance(position, WrittenTime)
        ]
        return any(time.date_time or time.time_of_day_s is not None for time in times)

    def _list_positions(self) -> list[Extent | WrittenTime | int | None]:
        extents = [item.extent for item in (*self.labels, *self.events, *self.notes)]
        return extents + [side for row in self.ratings for side in (row.start, row.end)]

    def make_error(self, where: str, cause: str) -> LidwatchError:
        """Return an error that names the file, the place in it and the cause."""
        return LidwatchError(f"{self.path}: " + sanitise_message(f"{where}: {cause}"))


def read_document(path: Path) -> bytes:
    """Return the bytes of a file that is parsed whole. Raise if it is too large."""
    with wrap_os_error(path, "read"):
        if regular_file_size(path) > MAX_DOCUMENT_MB * 10**6:
            raise LidwatchError(f"{path}: larger than the limit of {MAX_DOCUMENT_MB} MB")
        return path.read_bytes()
