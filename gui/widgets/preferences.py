"""Read and write the user's preferences, which belong to no review."""

import json
import os
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

from ...core.review.storage import reviewer_name

Value = TypeVar("Value")
CLOCK_KEY = "clock_time"


def read_preference(key: str, default: Value) -> Value:
    """Return a preference, or `default` if it is missing, damaged or of another type."""
    try:
        value = _read_all(_locate_file()).get(key)
    except OSError:
        return default
    return value if isinstance(value, type(default)) else default


def write_preference(key: str, value: object) -> None:
    """Store a value that JSON can hold. If that fails, the window goes on without it."""
    # QSettings waits for the disk to flush, at times for 200 ms, and holds up every thread.
    path = _locate_file()
    with suppress(OSError):
        text = json.dumps(_read_all(path) | {key: value})
        path.parent.mkdir(parents=True, exist_ok=True)
        partial = path.with_suffix(f".{os.getpid()}.partial")
        partial.write_text(text, encoding="ascii")
        partial.replace(path)


def read_reviewer_name() -> str:
    """Return the name that edits are logged under: the one typed, or the login name."""
    return reviewer_name()


def prefers_clock_time() -> bool:
    """Return whether the user has switched from elapsed time to clock time."""
    return read_preference(CLOCK_KEY, False)


def _locate_file() -> Path:
    """Return the path of window.json, in the folder that Qt keeps a user's settings in."""
    scope = QSettings.Format.IniFormat, QSettings.Scope.UserScope
    return Path(QSettings(*scope, "lidwatch", "window").fileName()).with_suffix(".json")


def _read_all(path: Path) -> dict[str, object]:
    """Return the stored preferences. Until there are any, they are those of a window.ini."""
    try:
        stored = json.loads(path.read_bytes())
    except FileNotFoundError:
        stored, older = {}, QSettings(str(path.with_suffix(".ini")), QSettings.Format.IniFormat)
        for key in older.allKeys():
            with suppress(ValueError):
                stored[key] = json.loads(str(older.value(key)))
    except ValueError:
        return {}
    return stored if isinstance(stored, dict) else {}
