"""Simulate a full disk, a lost share and a truncated video."""

import errno
import sqlite3
from contextlib import contextmanager

import pytest


@contextmanager
def full_disk():
    """SQLite's own error for each new entry, and the system's for each new file."""
    connect = sqlite3.connect

    class Full(sqlite3.Connection):
        def execute(self, statement, *values):
            if statement.startswith("INSERT"):
                super().execute("PRAGMA max_page_count = 1")
                super().execute("INSERT INTO log VALUES (NULL, '', '', '', zeroblob(1 << 20))")
            return super().execute(statement, *values)

    def no_space(_):
        raise OSError(errno.ENOSPC, "full")

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sqlite3, "connect", lambda *a, **k: connect(*a, **k, factory=Full))
        patch.setattr("os.fsync", no_space)
        yield


@contextmanager
def away(folder):
    """Nothing may be made in its place meanwhile."""
    aside = folder.rename(folder.with_name("away"))
    yield
    assert not folder.exists()
    aside.rename(folder)


def cut_short(video):
    with video.open("r+b") as file:
        file.truncate(video.stat().st_size // 2)


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
