"""What a file says, before it is laid against a recording."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from operator import index
from pathlib import Path
from typing import Any, NamedTuple

from ...events.events import EventKind, EventStatus
from ...sleepiness.ratings import RatingScale
from ...utils.errors import LidwatchError, wrap_os_error
from ...utils.untrusted import regular_file_size, sanitise_message

STATES_TIER = "eyes_state"
NOTES_TIER = "notes"
MAX_DOCUMENT_MB = 200


class FileFrames(NamedTuple):
    first: int
    last: int


class FileSeconds(NamedTuple):
    """A point has no length."""

    start: float
    end: float


Extent = FileFrames | FileSeconds


class ImportedLabel(NamedTuple):
    where: str
    """Its place in the file, as in "row 12"."""
    tier: str
    text: str
    extent: Extent


class ImportedNote(NamedTuple):
    """A note that is not yet the review's."""

    where: str
    text: str
    extent: Extent
    who: str = ""
    tier: str | None = None
    """If it has one, it is imported only with that tier."""


class ImportedEvent(NamedTuple):
    where: str
    kind: EventKind
    extent: Extent
    seconds: FileSeconds | None
    """What the row gives beside its frames."""
    status: EventStatus
    reason: str | None
    note: str


class WrittenTime(NamedTuple):
    """A time as it is written, with each thing that it may mean."""

    text: str
    elapsed_s: float | None = None
    time_of_day_s: float | None = None
    date_time: datetime | None = None
    unitless: bool = False
    """A number with no unit, such as 23.59, which is seconds unless there is cause for doubt."""


class ImportedRating(NamedTuple):
    where: str
    scale: RatingScale
    value: int
    start: WrittenTime | int | None
    end: WrittenTime | int | None
    """Both may be times or frames, and one may be missing."""
    note: str = ""


@dataclass
class FileContents:
    path: Path
    labels: list[ImportedLabel] = field(default_factory=list)
    events: list[ImportedEvent] = field(default_factory=list)
    ratings: list[ImportedRating] = field(default_factory=list)
    notes: list[ImportedNote] = field(default_factory=list)
    numeric_states: bool = False
    """Its labels are from a sheet of frames, in which numbers stand for states."""
    fingerprint: str | None = None
    """Of the footage, in our own exports."""
    provenance_source: str = "its header"
    """Where the fingerprint was found."""
    frame_times: list[tuple[int, float]] = field(default_factory=list)
    """Some frames and their times, in a sheet that gives both."""
    trim_range: Extent | None = None
    """If the drive was trimmed when the file was exported. It says nothing of the rest."""
    trimmed: list[FileFrames] = field(default_factory=list)
    """The frames that a sheet marks as trimmed off."""
    ignored: list[str] = field(default_factory=list)
    """What was passed over in reading, as sentences for the preview."""

    def load_provenance(self, provenance: dict[str, Any], where: str) -> None:
        recording = provenance.get("recording", {})
        self.fingerprint, self.provenance_source = recording.get("fingerprint"), where
        if kept := provenance.get("review", {}).get("frames_kept"):
            frames = FileFrames(*map(index, kept))
            if frames != (0, int(recording.get("frames", 0)) - 1):
                self.trim_range = frames

    def count_labels(self) -> dict[str, Counter[str]]:
        """How often each tier holds each label."""
        tiers: dict[str, Counter[str]] = {}
        for label in self.labels:
            tiers.setdefault(label.tier, Counter())[label.text] += 1
        return tiers

    @property
    def uses_frames(self) -> bool:
        """Whether it places anything by frame number."""
        return any(isinstance(place, FileFrames | int) for place in self._list_positions())

    @property
    def uses_times(self) -> bool:
        return any(isinstance(place, FileSeconds | WrittenTime) for place in self._list_positions())

    @property
    def may_use_clock(self) -> bool:
        """Whether any of its times may be a clock time."""
        moments = [place for place in self._list_positions() if isinstance(place, WrittenTime)]
        return any(moment.date_time or moment.time_of_day_s is not None for moment in moments)

    def _list_positions(self) -> list[Extent | WrittenTime | int | None]:
        extents = [part.extent for part in (*self.labels, *self.events, *self.notes)]
        return extents + [side for row in self.ratings for side in (row.start, row.end)]

    def make_error(self, where: str, cause: str) -> LidwatchError:
        return LidwatchError(f"{self.path}: " + sanitise_message(f"{where}: {cause}"))


def read_document(path: Path) -> bytes:
    """For the formats that are parsed whole."""
    with wrap_os_error(path, "read"):
        if regular_file_size(path) > MAX_DOCUMENT_MB * 10**6:
            raise LidwatchError(f"{path}: larger than the limit of {MAX_DOCUMENT_MB} MB")
        return path.read_bytes()
