"""The table of presentation times. A frame is its position in this table.

A place in a recording, as someone types it.

The date and time of day of a first frame. It is the camera's own, so it has no time zone.
"""

import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from ..utils.errors import LidwatchError

HOLE_S = 0.5
HOLE_INTERVALS = 3
DEFAULT_INTERVAL_S = 1 / 30
MAX_FRAMES, MAX_DURATION_S = 5_000_000, 7 * 24 * 3600
"""Of one recording. A wrong number in a file must not fill the memory."""


@dataclass(frozen=True, eq=False)
class FrameTimes:
    starts: NDArray[np.float64]
    """Seconds at which each frame begins, rising strictly from 0."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def interval(self) -> float:
        """The usual time from one frame to the next."""
        return float(np.median(np.diff(self.starts))) if len(self) > 1 else DEFAULT_INTERVAL_S

    @property
    def duration(self) -> float:
        return float(self.starts[-1]) + self.interval

    @cached_property
    def hole_after(self) -> NDArray[np.bool_]:
        """Frames followed by so long a gap that nobody can say what the eyes did in it."""
        gaps = np.diff(self.starts, append=self.duration)
        return gaps > max(HOLE_S, HOLE_INTERVALS * self.interval) + 1e-6

    @cached_property
    def before_holes(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.hole_after)

    @cached_property
    def ends(self) -> NDArray[np.float64]:
        """When each frame ends: as the next begins or, before a hole, after the usual interval."""
        following = np.append(self.starts[1:], self.duration)
        return np.where(self.hole_after, self.starts + self.interval, following)

    @cached_property
    def durations(self) -> NDArray[np.float64]:
        return self.ends - self.starts

    def frame_at(self, time_s: float) -> int:
        """The frame on screen at a time; the first or the last beyond the ends."""
        return max(int(np.searchsorted(self.starts, time_s + 1e-6, side="right")) - 1, 0)


def format_timecode(time_s: float) -> str:
    """Hours, minutes, seconds and milliseconds, as in 01:02:03.456."""
    seconds, milliseconds = divmod(round(time_s * 1000), 1000)
    return f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}.{milliseconds:03}"


TYPED_FRAME = re.compile(r"\d{1,12}", re.ASCII)
TYPED_TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,6}):)?(\d{1,8}(?:\.\d*)?)\s*s?", re.ASCII)
SHOWN_ROUNDING_S = 0.0005
"""A timecode is shown to the millisecond, and typing it must lead back to its frame."""


def parse_position(text: str, times: FrameTimes) -> int:
    """A whole number is a frame; 75.5, 75s, 1:15 and 0:01:15.5 are times."""
    text = text.strip()
    if TYPED_FRAME.fullmatch(text):
        if int(text) >= len(times):
            raise LidwatchError(f"There is no frame {text}: the last is {len(times) - 1}")
        return int(text)
    if not (time := TYPED_TIME.fullmatch(text)):
        raise LidwatchError("Type a frame, such as 1500, or a time, such as 1:15 or 75.5")
    hours, minutes, seconds = (float(part or 0) for part in time.groups())
    time_s = 3600 * hours + 60 * minutes + seconds
    if time_s > times.duration + SHOWN_ROUNDING_S:
        raise LidwatchError(
            f"There is no {text}: the recording ends at {format_timecode(times.duration)}"
        )
    return times.frame_at(time_s + SHOWN_ROUNDING_S)


def parse_frame_range(start: str, end: str, times: FrameTimes) -> tuple[int, int]:
    """The first and the last frame. A blank stands for that end of the recording."""
    first = parse_position(start, times) if start else 0
    last = parse_position(end, times) if end else len(times) - 1
    if first > last:
        raise LidwatchError(f"The start, frame {first}, is after the end, frame {last}")
    return first, last


PLAUSIBLE_YEARS = range(1990, 2200)
"""A camera whose clock was never set writes 1904 or 1970."""
CLOCK_TAGS = "com.apple.quicktime.creationdate", "creation_time"


def parse_start_clock(text: str) -> datetime:
    with suppress(ValueError):
        clock = datetime.fromisoformat(text.strip())
        if ":" in text and clock.year in PLAUSIBLE_YEARS:
            return clock.replace(tzinfo=None)
    raise LidwatchError(f"{text[:40]!r} is not a date and time such as 2024-03-31 14:05:30")


def read_start_clock(tags: Mapping[str, str]) -> datetime | None:
    for tag in CLOCK_TAGS:
        with suppress(LidwatchError):
            return parse_start_clock(tags.get(tag, ""))
    return None
