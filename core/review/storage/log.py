"""review.sqlite: which recording a review is of, and a log that is only ever added to."""

import getpass
import json
import math
import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from ...signals.store import validate_frame_times
from ...utils.errors import MALFORMED, LidwatchError
from ...utils.untrusted import sanitise_message
from ...video.times import FrameTimes
from .database import connect, create_schema, is_empty

LOG_FILE = "review.sqlite"
_APPEND = "INSERT INTO log SELECT ?, ?, ?, ?, ? WHERE ifnull((SELECT max(number) FROM log), 0) = ?"


class LogAction(StrEnum):
    EDIT = "edit"
    UNDO = "undo"
    REDO = "redo"
    DEFINE = "define"
    CONFIGURE = "configure"
    LOCATE = "locate"
    TRIM = "trim"
    CLOCK = "clock"
    IDENTIFY = "identify"
    PREDICT = "predict"


class LogEntry(NamedTuple):
    number: int
    time: str
    who: str
    action: LogAction
    details: dict[str, Any]


@dataclass(frozen=True)
class RecordingInfo:
    """What a review knows of its recording without opening it."""

    path: str
    """From the review's folder, with forward slashes."""
    fingerprint: str
    synthetic: bool
    warnings: list[str]
    has_video: bool = True
    fps: float | None = None
    """The frame rate that was stated for it."""
    clock_start: str | None = None
    """As the recording gives it, in ISO 8601."""

    @classmethod
    def from_json(cls, about: dict[str, Any]) -> Self:
        """Raises one of `MALFORMED` if it is not as Lidwatch writes it."""
        warnings = [str(warning) for warning in about["warnings"]]
        fps, clock = about.get("fps"), about.get("clock_start")
        if b"\0" in os.fsencode(about["path"]):
            raise ValueError("the recording's path is no path")
        # Exported files are named after it.
        if not re.fullmatch(r"[\w-]*", about["fingerprint"]):
            raise ValueError("the recording's fingerprint is no fingerprint")
        if fps is not None and not 0 < fps < math.inf:
            raise ValueError(f"{fps} is no frame rate")
        return cls(
            str(about["path"]),
            str(about["fingerprint"]),
            bool(about["synthetic"]),
            warnings,
            bool(about.get("has_video", True)),
            None if fps is None else float(fps),
            None if clock is None else parse_clock(clock).isoformat(),
        )

    @property
    def stated_fps(self) -> dict[str, float]:
        """The stated frame rate, under the fingerprint of the frames that it holds for."""
        return {self.fingerprint: self.fps} if self.fps else {}


class ReviewLog:
    """Each call opens the file anew, so any thread may make it and a lost share is noticed."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / LOG_FILE

    def create(self, about: RecordingInfo, times: FrameTimes) -> bool:
        """False if another program got there first."""
        try:
            validate_frame_times(times.starts.astype(np.float64))
        except ValueError as error:
            raise LidwatchError(f"{self.path}: cannot create the review: {error}") from error
        with self._connected("create the review", mode="rwc") as database:
            database.execute("BEGIN EXCLUSIVE")
            if not is_empty(database):
                return False
            create_schema(database)
            row = json.dumps(asdict(about)), times.starts.astype("<f8").tobytes()
            database.execute("INSERT INTO recording VALUES (?, ?)", row)
            database.execute("COMMIT")
            return True

    def recording_info(self) -> RecordingInfo | None:
        """None if there is no review here, or its creation never finished."""
        if not self.path.is_file():
            return None
        with self._connected("read the review") as database, self.decoding():
            if is_empty(database):
                return None
            about = json.loads(database.execute("SELECT about FROM recording").fetchone()[0])
            moves = "SELECT details FROM log WHERE action = ? ORDER BY number DESC LIMIT 1"
            for (details,) in database.execute(moves, [LogAction.LOCATE]).fetchall():
                about["path"] = json.loads(details)["path"]
            return RecordingInfo.from_json(about)

    def times(self) -> FrameTimes:
        with self._connected("read the review") as database, self.decoding():
            (blob,) = database.execute("SELECT times FROM recording").fetchone()
            return validate_frame_times(np.frombuffer(blob, "<f8"))

    def entries(self) -> Iterator[LogEntry]:
        """Decoded one at a time, so that a long log is never all in memory as objects."""
        query = "SELECT number, time, who, action, details FROM log ORDER BY number"
        with self._connected("read the review") as database:
            rows = database.execute(query).fetchall()
        with self.decoding():
            for expected, (number, time, who, action, details) in enumerate(rows, 1):
                if number != expected:
                    raise ValueError(f"entry {expected} of its log is missing")
                parse_clock(time)
                if not isinstance(decoded := json.loads(details), dict):
                    raise TypeError(f"entry {number} of its log has no details")
                yield LogEntry(number, time, str(who), LogAction(action), decoded)

    def last_entry(self) -> list[Any]:
        """The number and the time of the last entry, if there is one."""
        query = "SELECT number, time FROM log ORDER BY number DESC LIMIT 1"
        with self._connected("read the review") as database:
            return list(database.execute(query).fetchone() or ())

    def append(self, number: int, who: str, action: LogAction, details: dict[str, Any]) -> LogEntry:
        """On disk when this returns. Nothing is stored unless the number is the next."""
        now = datetime.now().astimezone().isoformat(timespec="milliseconds")
        row = number, now, who, action, json.dumps(details)
        with self._connected("store the change") as database:
            stored = database.execute(_APPEND, (*row, number - 1)).rowcount
        if not stored:
            cause = "another program has changed the review; open it again"
            raise LidwatchError(f"{self.path}: cannot store the change: {cause}")
        return LogEntry(number, now, who, action, details)

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Blame the file for whatever cannot be made sense of inside the block."""
        try:
            yield
        except MALFORMED as error:
            cause = sanitise_message(str(error))
            raise LidwatchError(f"{self.path}: the review is damaged: {cause}") from error

    def _connected(
        self, doing: str, mode: str = "rw"
    ) -> AbstractContextManager[sqlite3.Connection]:
        return connect(self.path, doing, mode)


def active_edits(entries: Iterable[LogEntry]) -> list[LogEntry]:
    """The entries of the edits that are not undone, oldest first."""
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
    """A stored clock time, with room in the calendar for the rest of the drive."""
    start = datetime.fromisoformat(text)
    if start.year == datetime.max.year:
        raise ValueError(f"{text} is too late a clock time")
    return start.replace(tzinfo=None)


def login_name() -> str:
    with suppress(OSError, KeyError):  # An account can be nameless, as in a container.
        return getpass.getuser()
    return "unknown"
