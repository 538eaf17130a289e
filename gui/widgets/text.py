"""Format values for display, and make labels that show their text literally."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from ...core.signals import Interval
from ...core.utils import format_timecode

NO_VALUE = "\N{EN DASH}"


def make_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """Return a label that never reads its text as markup. `role` picks a style in theme.qss."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


def format_confidence(confidence: float) -> str:
    """Format a probability as a percentage, which is never rounded up to 100%."""
    return NO_VALUE if math.isnan(confidence) else f"{min(confidence, 0.99):.0%}"


def format_frames(interval: Interval) -> str:
    """Format an inclusive range of frames as "frame 3" or "frames 3 to 9"."""
    first, last = interval
    return f"frame {first}" if first == last else f"frames {first} to {last}"


def format_time_range(start_s: float, end_s: float) -> str:
    """Format two times to the second, as in "1:30 to 2:30"."""
    return " to ".join(format_timecode(time_s, 0, short=True) for time_s in (start_s, end_s))


def format_duration_ms(duration_ms: float) -> str:
    """Format a duration as "250 ms" or, from one second up, "1.25 s"."""
    return f"{duration_ms:.0f} ms" if duration_ms < 999.5 else f"{duration_ms / 1000:.2f} s"
