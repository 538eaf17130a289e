"""A place in a recording, as someone types it."""

import re

from ..errors import LidwatchError
from .times import FrameTimes, timecode

FRAME = re.compile(r"\d{1,12}", re.ASCII)
TIME = re.compile(r"(?:(?:(\d{1,4}):)?(\d{1,6}):)?(\d{1,8}(?:\.\d*)?)\s*s?", re.ASCII)
SHOWN_ROUNDING_S = 0.0005
"""A timecode is shown to the millisecond, and typing it must lead back to its frame."""


def frame_named(text: str, times: FrameTimes) -> int:
    """A whole number is a frame; 75.5, 75s, 1:15 and 0:01:15.5 are times."""
    text = text.strip()
    if FRAME.fullmatch(text):
        if int(text) >= len(times):
            raise LidwatchError(f"There is no frame {text}: the last is {len(times) - 1}")
        return int(text)
    if not (time := TIME.fullmatch(text)):
        raise LidwatchError("Type a frame, such as 1500, or a time, such as 1:15 or 75.5")
    hours, minutes, seconds = (float(part or 0) for part in time.groups())
    time_s = 3600 * hours + 60 * minutes + seconds
    if time_s > times.duration + SHOWN_ROUNDING_S:
        raise LidwatchError(f"There is no {text}: the recording ends at {timecode(times.duration)}")
    return times.frame_at(time_s + SHOWN_ROUNDING_S)


def span_named(start: str, end: str, times: FrameTimes) -> tuple[int, int]:
    """The first and the last frame. A blank stands for that end of the recording."""
    first = frame_named(start, times) if start else 0
    last = frame_named(end, times) if end else len(times) - 1
    if first > last:
        raise LidwatchError(f"The start, frame {first}, is after the end, frame {last}")
    return first, last
