"""review.sqlite: which recording a review is of, and a log that is only ever added to."""

import getpass
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from enum import StrEnum
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from ..errors import LidwatchError
from ..video.times import FrameTimes

FILE_NAME = "review.sqlite"
FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"Lidw")

_SCHEMA = (
    f"PRAGMA application_id = {APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT_VERSION}",
    "CREATE TABLE recording (about TEXT NOT NULL, times BLOB NOT NULL)",
    """CREATE TABLE log (number INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,
        action TEXT NOT NULL, details TEXT NOT NULL)""",
)


class Action(StrEnum):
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
    action: Action
    details: dict[str, Any]


@dataclass(frozen=True)
class About:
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

    @property
    def rates(self) -> dict[str, float]:
        """The stated frame rate, under the fingerprint of the frames that it holds for."""
        return {self.fingerprint: self.fps} if self.fps else {}


class Log:
    """Each call opens the file anew, so any thread may make it and a lost share is noticed."""

    def __init__(self, folder: Path) -> None:
        self.path = folder / FILE_NAME

    def create(self, about: About, times: FrameTimes) -> bool:
        """False if another program got there first."""
        with self._connected("create the review", mode="rwc") as database:
            database.execute("BEGIN EXCLUSIVE")
            if self._is_review(database):
                return False
            for statement in _SCHEMA:
                database.execute(statement)
            row = json.dumps(asdict(about)), times.starts.astype("<f8").tobytes()
            database.execute("INSERT INTO recording VALUES (?, ?)", row)
            database.execute("COMMIT")
            return True

    def about(self) -> About | None:
        """None if there is no review here, or its creation never finished."""
        if not self.path.is_file():
            return None
        with self._connected("read the review") as database, self.decoding():
            if not self._is_review(database):
                return None
            about = json.loads(database.execute("SELECT about FROM recording").fetchone()[0])
            moves = "SELECT details FROM log WHERE action = ? ORDER BY number DESC LIMIT 1"
            for (details,) in database.execute(moves, [Action.LOCATE]).fetchall():
                about["path"] = json.loads(details)["path"]
            warnings = [str(warning) for warning in about["warnings"]]
            fps, clock = about.get("fps"), about.get("clock_start")
            return About(
                str(about["path"]),
                str(about["fingerprint"]),
                bool(about["synthetic"]),
                warnings,
                bool(about.get("has_video", True)),
                None if fps is None else float(fps),
                None if clock is None else datetime.fromisoformat(clock).isoformat(),
            )

    def times(self) -> FrameTimes:
        with self._connected("read the review") as database, self.decoding():
            (blob,) = database.execute("SELECT times FROM recording").fetchone()
            starts = np.frombuffer(blob, "<f8")
            if not (starts[0] == 0 and np.isfinite(starts[-1]) and (np.diff(starts) > 0).all()):
                raise ValueError("the frame times do not rise from 0")
            return FrameTimes(starts)

    def entries(self) -> Iterator[LogEntry]:
        """Decoded one at a time, so that a long log is never all in memory as objects."""
        query = "SELECT number, time, who, action, details FROM log ORDER BY number"
        with self._connected("read the review") as database:
            rows = database.execute(query).fetchall()
        with self.decoding():
            for number, time, who, action, details in rows:
                yield LogEntry(number, time, who, Action(action), json.loads(details))

    def append(self, number: int, who: str, action: Action, details: dict[str, Any]) -> LogEntry:
        """On disk when this returns. If someone else has taken the number, nothing is stored."""
        now = datetime.now().astimezone().isoformat(timespec="milliseconds")
        row = number, now, who, action, json.dumps(details)
        with self._connected("store the change") as database:
            database.execute("INSERT INTO log VALUES (?, ?, ?, ?, ?)", row)
        return LogEntry(number, now, who, action, details)

    @contextmanager
    def decoding(self) -> Iterator[None]:
        """Blame the file for whatever cannot be made sense of inside the block."""
        try:
            yield
        except (ValueError, TypeError, LookupError, OverflowError) as error:
            raise LidwatchError(f"{self.path}: the review is damaged: {error}") from error

    def _is_review(self, database: sqlite3.Connection) -> bool:
        if not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]:
            return False
        if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
            raise LidwatchError(f"{self.path}: not a Lidwatch review")
        (version,) = database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT_VERSION:
            raise LidwatchError(
                f"{self.path}: made by a newer Lidwatch (format {version}); upgrade to open it"
            )
        return True

    @contextmanager
    def _connected(self, doing: str, mode: str = "rw") -> Iterator[sqlite3.Connection]:
        # Readers ask for "rw" too: SQLite settles for less on a protected file, and only so can
        # it roll back the half-written change of a program that was killed.
        # The empty authority keeps the server of a Windows share in the path.
        address = self.path.absolute().as_uri().removeprefix("file:")
        uri = f"file:{'' if address.startswith('///') else '//'}{address}?mode={mode}"
        try:
            with closing(sqlite3.connect(uri, uri=True, isolation_level=None)) as database:
                database.execute("PRAGMA synchronous = EXTRA")
                yield database
        except sqlite3.IntegrityError as error:
            cause = "another program has changed the review; open it again"
            raise LidwatchError(f"{self.path}: cannot {doing}: {cause}") from error
        except sqlite3.Error as error:
            cause = _CAUSES.get(getattr(error, "sqlite_errorcode", 0) & 0xFF, error)
            raise LidwatchError(f"{self.path}: cannot {doing}: {cause}") from error


_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full or failing",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "its folder is gone or does not allow it",
    sqlite3.SQLITE_BUSY: "another program is holding the file",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_NOTADB: "the file is damaged",
}


def login_name() -> str:
    with suppress(OSError, KeyError):  # An account can be nameless, as in a container.
        return getpass.getuser()
    return "unknown"
