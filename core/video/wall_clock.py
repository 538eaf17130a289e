"""The date and time of day of a first frame. It is the camera's own, so it has no time zone."""

from collections.abc import Mapping
from contextlib import suppress
from datetime import datetime

from ..errors import LidwatchError

YEARS = range(1990, 2200)
"""A camera whose clock was never set writes 1904 or 1970."""
TAGS = "com.apple.quicktime.creationdate", "creation_time"


def clock_named(text: str) -> datetime:
    with suppress(ValueError):
        clock = datetime.fromisoformat(text.strip())
        if ":" in text and clock.year in YEARS:
            return clock.replace(tzinfo=None)
    raise LidwatchError(f"{text[:40]!r} is not a date and time such as 2024-03-31 14:05:30")


def clock_in(tags: Mapping[str, str]) -> datetime | None:
    for tag in TAGS:
        with suppress(LidwatchError):
            return clock_named(tags.get(tag, ""))
    return None
