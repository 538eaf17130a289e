"""Read and write review.sqlite: the recording's description, and the append-only log of changes."""

import json
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any, NamedTuple, Self

import numpy as np
from msgspec import Meta, convert

from ...signals import validate_frame_times
from ...utils import MALFORMED, LidwatchError, sanitise_message
from ...video import FrameTimes
from .database import connect, create_file, create_schema, is_empty, migrate

LOG_FILE = "review.sqlite"
_APPEND = "INSERT INTO log SELECT ?, ?, ?, ?, ? WHERE ifnull((SELECT max(number) FROM log), 0) = ?"
_READING = "read the review"


class LogAction(StrEnum):
    """What a log entry does. The values are stored."""

    EDIT = "edit"
    UNDO = "undo"
    REDO = "redo"
    DEFINE = "define"
    """Sets the definitions of a microsleep and of PERCLOS."""
    CONFIGURE = "configure"
    """Sets the analysis settings."""
    LOCATE = "locate"
    """Gives the recording's new path."""
    TRIM = "trim"
    CLOCK = "clock"
    """Sets the clock time, in format 1. Since then an edit does."""
    IDENTIFY = "identify"
    """Sets the driver id."""
    PREDICT = "predict"
    """Starts or stops using a trained model."""


class LogEntry(NamedTuple):
    """One change to a review."""

    number: int
    """From 1, with no gaps."""
    time: str
    """ISO 8601, with the UTC offset."""
    who: str
    action: LogAction
    details: dict[str, Any]


@dataclass(frozen=True)
class RecordingInfo:
    """What a review knows about its recording without opening it. The fields are stored keys."""

    path: str
    """Relative to the review's folder, with forward slashes."""
    fingerprint: Annotated[str, Meta(pattern=r"^[\w-]*\Z")]  # Exported files are named after it.
    synthetic: bool
    warnings: list[str]
    has_video: bool = True
    fps: Annotated[float, Meta(gt=0, le=sys.float_info.max)] | None = None
    """The frame rate that the user gave for it."""
    clock_start: str | None = None
    """The date and time of frame 0 as the recording gives it, in ISO 8601."""
    stream: Annotated[int, Meta(ge=0)] = 0
    """Which of the file's video streams shows the driver, from 0."""
    lead_in_s: Annotated[float, Meta(ge=-1e9, le=1e9)] | None = None
    """The seconds from the container's start to its first picture. Format 1 did not store them."""

    @classmethod
    def from_json(cls, data: object) -> Self:
        """Read what `dataclasses.asdict` wrote. Raise `ValueError` for anything else."""
        info = convert(data, cls)
        check_stored_path(info.path)
        if info.clock_start is None:
            return info
        return replace(info, clock_start=parse_clock(info.clock_start).isoformat())

    @property
    def start_time(self) -> datetime | None:
        """`clock_start`, parsed."""
        return datetime.fromisoformat(self.clock_start) if self.clock_start else None

    @property
    def stated_fps(self) -> dict[str, float]:
        """`fps` under the recording's fingerprint, or nothing if no rate was given."""
        return {self.fingerprint: self.fps} if self.fps else {}


class ReviewLog:
    """A folder's review.sqlite.

    Each call opens the file anew, so any thread may make it, and a lost share is noticed.
    """

    def __init__(self, folder: Path) -> None:
        self.path = folder / LOG_FILE

    def create(self, info: RecordingInfo, times: FrameTimes) -> bool:
        """Create the file with an empty log. Return False if another program did so first."""
        try:
            validate_frame_times(times.starts.astype(np.float64))
        except ValueError as error:
            raise LidwatchError(f"{self.path}: cannot create the review: {error}") from error
        create_file(self.path)
        with connect(self.path, "create the review") as database:
            database.execute("BEGIN EXCLUSIVE")
            if not is_empty(database):
                return False
            create_schema(database)
            row = json.dumps(asdict(info)), times.starts.astype("<f8").tobytes()
            database.execute("INSERT INTO recording VALUES (?, ?)", row)
            database.execute("COMMIT")
            return True

    def recording_info(self) -> RecordingInfo | None:
        """Read the recording's description, with its latest path.

        Return None if there is no review here, or its creation never finished.
        """
        if not self.path.is_file():
            return None
        with connect(self.path, _READING) as database, self.decoding():
            if is_empty(database):
                return None
            info = json.loads(database.execute("SELECT about FROM recording").fetchone()[0])
            last_move = "SELECT details FROM log WHERE action = ? ORDER BY number DESC LIMIT 1"
            for (details,) in database.execute(last_move, [LogAction.LOCATE]).fetchall():
                info["path"] = json.loads(details)["path"]
            return RecordingInfo.from_json(info)

    def times(self) -> FrameTimes:
        """Read the recording's frame times."""
        with connect(self.path, _READING) as database, self.decoding():
            (blob,) = database.execute("SELECT times FROM recording").fetchone()
            return validate_frame_times(np.frombuffer(blob, "<f8"))

    def entries(self) -> Iterator[LogEntry]:
        """Yield the entries in order, decoding one at a time to save memory."""
        query = "SELECT number, time, who, action, details FROM log ORDER BY number"
        with connect(self.path, _READING) as database:
            rows = database.execute(query).fetchall()
        with self.decoding():
            for expected, (number, time, who, action, details) in enumerate(rows, 1):
                if number != expected:
                    raise ValueError(f"entry {expected} of its log is missing")
                parse_clock(time)
                yield convert((number, time, str(who), action, json.loads(details)), LogEntry)

    def last_entry(self) -> list[Any]:
        """Return the number and time of the last entry, or an empty list if there is none."""
        query = "SELECT number, time FROM log ORDER BY number DESC LIMIT 1"
        with connect(self.path, _READING) as database:
            return list(database.execute(query).fetchone() or ())

    def append(self, number: int, who: str, action: LogAction, details: dict[str, Any]) -> LogEntry:
        """Add an entry, which is on disk when this returns. `number` must be the next one.

        A review of an earlier format is migrated in the same transaction, and at no other time.
        """
        now = datetime.now().astimezone().isoformat(timespec="milliseconds")
        row = number, now, who, action, json.dumps(details)
        with connect(self.path, "store the change") as database:
            database.execute("BEGIN IMMEDIATE")
            if stored := database.execute(_APPEND, (*row, number - 1)).rowcount:
                migrate(self.path, database)
                database.execute("COMMIT")
        if not stored:
            cause = "another program has changed the review; open it again"
            raise LidwatchError(f"{self.path}: cannot store the change: {cause}")
        return LogEntry(number, now, who, action, details)

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Report malformed data inside the block as damage to this file."""
        try:
            yield
        except MALFORMED as error:
            cause = sanitise_message(str(error))
            raise LidwatchError(f"{self.path}: the review is damaged: {cause}") from error


def active_edits(entries: Iterable[LogEntry]) -> list[LogEntry]:
    """Return the entries of the edits that are not undone, oldest first."""
    done, undone = [], []
    for entry in entries:
        match entry.action:
            case LogAction.EDIT:
                done.append(entry)
            case LogAction.UNDO:
                undone.append(done.pop())
            case LogAction.REDO:
                done.append(undone.pop())
    return done


def parse_clock(text: str) -> datetime:
    """Parse a stored clock time. Raise `ValueError` if it leaves no room for the drive."""
    start = datetime.fromisoformat(text)
    if start.year == datetime.max.year:
        raise ValueError(f"{text} is too late a clock time")
    return start.replace(tzinfo=None)


def check_stored_path(path: str) -> None:
    """Raise `ValueError` if stored text cannot be a path on this system."""
    if b"\0" in os.fsencode(path):
        raise ValueError("a stored path holds a null character")
