"""The presentation time of every frame, and parsing of the positions and dates that users type."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial

import numpy as np
from numpy.typing import NDArray

from ..utils import LidwatchError, format_timecode

HOLE_S = 0.5
HOLE_INTERVALS = 3
"""A gap between frames is a hole if it is over both `HOLE_S` and this many frame intervals."""
DEFAULT_INTERVAL_S = 1 / 30
"""The length of a frame where nothing else gives one, as for a single image."""
MAX_FRAMES, MAX_DURATION_S = 5_000_000, 7 * 24 * 3600
"""Limits for one recording, so that a wrong number in a file cannot exhaust the memory."""
TYPED_FRAME = re.compile(r"\d{1,12}", re.ASCII)
TYPED_TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,6}):)?(\d{1,8}(?:\.\d*)?)\s*s?", re.ASCII)
TIMECODE_ROUNDING_S = 0.0005
"""Timecodes are shown rounded to milliseconds, and typing one must lead back to its frame."""
PLAUSIBLE_YEARS = range(1990, 2200)
"""A camera whose clock was never set writes 1904 or 1970."""
CLOCK_TAGS = "com.apple.quicktime.creationdate", "creation_time"


@dataclass(frozen=True, eq=False)
class FrameTimes:
    """The table of presentation times. A frame's number is its index in this table."""

    starts: NDArray[np.float64]
    """The start of each frame in seconds, shape (frames,), rising strictly from 0."""

    def __len__(self) -> int:
        return len(self.starts)

    @cached_property
    def interval(self) -> float:
        """The median time from one frame to the next, in seconds."""
        return float(np.median(np.diff(self.starts))) if len(self) > 1 else DEFAULT_INTERVAL_S

    @property
    def duration(self) -> float:
        """The time at which the last frame ends, in seconds."""
        return float(self.starts[-1]) + self.interval

    @cached_property
    def hole_after(self) -> NDArray[np.bool_]:
        """A mask of the frames before a hole: a gap too long to tell what the eyes did."""
        gaps = np.diff(self.starts, append=self.duration)
        return gaps > max(HOLE_S, HOLE_INTERVALS * self.interval) + 1e-6

    @cached_property
    def before_holes(self) -> NDArray[np.intp]:
        """The numbers of the frames that are followed by a hole."""
        return np.flatnonzero(self.hole_after)

    @cached_property
    def ends(self) -> NDArray[np.float64]:
        """Each frame's end in seconds: the next start or, before a hole, one interval on."""
        following = np.append(self.starts[1:], self.duration)
        return np.where(self.hole_after, self.starts + self.interval, following)

    @cached_property
    def durations(self) -> NDArray[np.float64]:
        """Each frame's length in seconds, not counting holes."""
        return self.ends - self.starts

    def frame_at(self, time_s: float) -> int:
        """Return the frame shown at `time_s`, clamped to the first and the last."""
        return max(int(np.searchsorted(self.starts, time_s + 1e-6, side="right")) - 1, 0)


def parse_position(text: str, times: FrameTimes) -> int:
    """Return the frame for typed text: a frame number, or a time (75.5, 75s, 1:15)."""
    text = text.strip()
    if TYPED_FRAME.fullmatch(text):
        if int(text) >= len(times):
            raise LidwatchError(f"There is no frame {text}: the last is {len(times) - 1}")
        return int(text)
    if not (time := TYPED_TIME.fullmatch(text)):
        raise LidwatchError("Type a frame, such as 1500, or a time, such as 1:15 or 75.5")
    hours, minutes, seconds = (float(part or 0) for part in time.groups())
    time_s = 3600 * hours + 60 * minutes + seconds
    if time_s > times.duration + TIMECODE_ROUNDING_S:
        raise LidwatchError(
            f"There is no {text}: the recording ends at {format_timecode(times.duration)}"
        )
    return times.frame_at(time_s + TIMECODE_ROUNDING_S)


def parse_frame_range(
    start: str, end: str, times: FrameTimes, parse: Callable[[str], int] | None = None
) -> tuple[int, int]:
    """Return the first and last frame for two positions. Blank means that end.

    `parse` reads a position, in place of `parse_position`.
    """
    parse = parse or partial(parse_position, times=times)
    first = parse(start) if start else 0
    last = parse(end) if end else len(times) - 1
    if first > last:
        raise LidwatchError(f"The start, frame {first}, is after the end, frame {last}")
    return first, last


def parse_start_clock(text: str) -> datetime:
    """Parse the camera's date and time at the first frame. Any time zone is dropped."""
    with suppress(ValueError):
        clock = datetime.fromisoformat(text.strip())
        if ":" in text and clock.year in PLAUSIBLE_YEARS:
            return clock.replace(tzinfo=None)
    raise LidwatchError(f"{text[:40]!r} is not a date and time such as 2024-03-31 14:05:30")


def read_start_clock(tags: Mapping[str, str]) -> datetime | None:
    """Return the date and time in a file's metadata tags, if they have a plausible one."""
    for tag in CLOCK_TAGS:
        with suppress(LidwatchError):
            return parse_start_clock(tags.get(tag, ""))
    return None
