"""What is remembered between runs for the person, not for a review."""

import json
from typing import TypeVar

from PySide6.QtCore import QSettings

from ..core.review.storage.log import login_name

Value = TypeVar("Value")
NAME_KEY = "reviewer"


def recall(key: str, default: Value) -> Value:
    """The default also stands in for a value that is damaged or of another type."""
    try:
        value = json.loads(str(_store().value(key, "")))
    except ValueError:
        return default
    return value if isinstance(value, type(default)) else default


def remember(key: str, value: object) -> None:
    # As JSON, because PySide would pickle what Qt has no type for.
    _store().setValue(key, json.dumps(value))


def reviewer_name() -> str:
    return recall(NAME_KEY, "") or login_name()


def _store() -> QSettings:
    return QSettings(QSettings.Format.IniFormat, QSettings.Scope.UserScope, "lidwatch", "window")
