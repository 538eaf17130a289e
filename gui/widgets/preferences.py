"""Read and write the user's preferences, which belong to no review."""

import json
from typing import TypeVar

from PySide6.QtCore import QSettings

from ...core.review.storage import reviewer_name

Value = TypeVar("Value")
CLOCK_KEY = "clock_time"


def read_preference(key: str, default: Value) -> Value:
    """Return a preference, or `default` if it is missing, damaged or of another type."""
    try:
        value = json.loads(str(_open_settings().value(key, "")))
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default


def write_preference(key: str, value: object) -> None:
    """Store a value that JSON can hold."""
    # Stored as JSON, because PySide would pickle what Qt has no type for.
    _open_settings().setValue(key, json.dumps(value))


def read_reviewer_name() -> str:
    """Return the name that edits are logged under: the one typed, or the login name."""
    return reviewer_name()


def prefers_clock_time() -> bool:
    """Return whether the user has switched from elapsed time to clock time."""
    return read_preference(CLOCK_KEY, False)


def _open_settings() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "lidwatch", "window")
