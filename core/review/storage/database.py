"""Connect safely to review.sqlite, which may be damaged, newer or from an untrusted source."""

import os
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...utils import LidwatchError, NewerFormatError, is_irregular, wrap_os_error

FORMAT_VERSION = 2
"""Format 2 adds records and tags to edits. Every entry of format 1 is valid in it."""
APPLICATION_ID = int.from_bytes(b"Lidw")
TABLES = (
    "CREATE TABLE recording (about TEXT NOT NULL, times BLOB NOT NULL)",
    "CREATE TABLE log (number INTEGER PRIMARY KEY, time TEXT NOT NULL, who TEXT NOT NULL,"
    " action TEXT NOT NULL, details TEXT NOT NULL)",
)
SQLITE_MODE = 0o644
JOURNAL_MAGIC = bytes.fromhex("d9d505f920a163d7")

_CAUSES = {
    sqlite3.SQLITE_FULL: "the disk is full",
    sqlite3.SQLITE_IOERR: "the disk is full, failing or out of reach",
    sqlite3.SQLITE_READONLY: "the file or its folder is read-only",
    sqlite3.SQLITE_CANTOPEN: "its folder is gone, full or does not allow it",
    sqlite3.SQLITE_BUSY: "another program is holding the file",
    sqlite3.SQLITE_CORRUPT: "the file is damaged",
    sqlite3.SQLITE_NOTADB: "the file is damaged",
}


@contextmanager
def connect(path: Path, action: str) -> Iterator[sqlite3.Connection]:
    """Connect to a review of a known format, or to an empty file.

    An SQLite error in the block becomes "PATH: cannot ACTION: cause".
    """
    # Readers ask for "rw" too: SQLite settles for less on a protected file, and only so can
    # it roll back the half-written change of a program that was killed.
    try:
        _check_files(path)
        with _open(path, "mode=rw") as database:
            database.execute("PRAGMA synchronous = EXTRA")
            database.execute("PRAGMA fullfsync = ON")  # On macOS, fsync alone can lose a write.
            _check_contents(path, database)
            yield database
    except (sqlite3.Error, UnicodeDecodeError) as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        cause = _CAUSES.get(code, _CAUSES[sqlite3.SQLITE_CORRUPT])
        raise LidwatchError(f"{path}: cannot {action}: {cause}") from error


def is_empty(database: sqlite3.Connection) -> bool:
    """Return whether the database has no tables."""
    return not database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0]


def create_schema(database: sqlite3.Connection) -> None:
    """Create the tables, and mark the file as a review of the current format."""
    database.execute(f"PRAGMA application_id = {APPLICATION_ID}")
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    for table in TABLES:
        database.execute(table)


def create_file(path: Path) -> None:
    """Create an empty file, if there is none, with the permissions that the umask allows.

    SQLite would make it 0644, which shuts out colleagues. Its journal takes after this file.
    """
    with wrap_os_error(path, "create the review"), suppress(FileExistsError):
        path.touch(exist_ok=False)


def migrate(path: Path, database: sqlite3.Connection) -> None:
    """Bring a review to the current format, so that no earlier Lidwatch misreads a new entry."""
    if database.execute("PRAGMA user_version").fetchone()[0] == FORMAT_VERSION:
        return
    database.execute(f"PRAGMA user_version = {FORMAT_VERSION}")
    # Format 1 was 0644 whatever the umask. Its folder shows what that allowed the group.
    with suppress(OSError):
        if stat.S_IMODE(path.stat().st_mode) == SQLITE_MODE:
            path.chmod(SQLITE_MODE | path.parent.stat().st_mode & stat.S_IWGRP)


def _open(path: Path, options: str) -> closing[sqlite3.Connection]:
    # The empty authority keeps the server of a Windows share in the path.
    address = path.absolute().as_uri().removeprefix("file:")
    uri = f"file:{'' if address.startswith('///') else '//'}{address}?{options}"
    return closing(sqlite3.connect(uri, uri=True, isolation_level=None))


def _check_files(path: Path) -> None:
    """Check the database file and its journals, before SQLite acts on them."""
    names = (f"{path}-{ending}" for ending in ("journal", "wal", "shm"))
    beside = [Path(name) for name in names if os.path.lexists(name)]
    for each in (path, *beside):
        if is_irregular(each):
            raise LidwatchError(
                f"{each}: is a link or a special file, which no review holds; remove it"
            )
    if not beside:
        return
    # A newer program's unfinished change is left for that program to roll back.
    with suppress(sqlite3.Error), _open(path, "mode=ro&immutable=1") as untouched:
        _check_version(path, untouched)
    # A journal that ends with these bytes names another file, which a rollback would delete.
    journal = Path(f"{path}-journal")
    with wrap_os_error(journal, "read"), suppress(FileNotFoundError), journal.open("rb") as file:
        file.seek(max(file.seek(0, os.SEEK_END) - len(JOURNAL_MAGIC), 0))
        if file.read(len(JOURNAL_MAGIC)) == JOURNAL_MAGIC:
            raise LidwatchError(f"{journal}: was not written by Lidwatch; move it away")


def _check_version(path: Path, database: sqlite3.Connection) -> None:
    (version,) = database.execute("PRAGMA user_version").fetchone()
    if version > FORMAT_VERSION and _is_lidwatch_file(database):
        raise NewerFormatError(path, version)


def _is_lidwatch_file(database: sqlite3.Connection) -> bool:
    return database.execute("PRAGMA application_id").fetchone()[0] == APPLICATION_ID


def _check_contents(path: Path, database: sqlite3.Connection) -> None:
    """Refuse any other schema: a view, trigger or computed column could hang or drop an edit."""
    _check_version(path, database)
    schema = database.execute("SELECT sql FROM sqlite_master LIMIT 3").fetchall()
    if schema and not _is_lidwatch_file(database):
        raise LidwatchError(f"{path}: not a Lidwatch review")
    if schema and sorted(" ".join(str(sql).split()) for (sql,) in schema) != sorted(TABLES):
        raise LidwatchError(f"{path}: the review is damaged: its tables have been altered")
