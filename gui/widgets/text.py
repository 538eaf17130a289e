"""Wording that several panels share, and labels that never read their text as markup."""

import math

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel

from ...core.eyes.states import Interval

NO_VALUE = "\N{EN DASH}"


def make_label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    """`role` picks a style from theme.qss."""
    widget = QLabel()
    widget.setTextFormat(Qt.TextFormat.PlainText)
    widget.setText(text)
    widget.setProperty("role", role)
    widget.setWordWrap(wrap)
    return widget


def format_confidence(confidence: float) -> str:
    """Never rounded up to a certainty."""
    return NO_VALUE if math.isnan(confidence) else f"{min(confidence, 0.99):.0%}"


def format_frames(span: Interval) -> str:
    first, last = span
    return f"frame {first}" if first == last else f"frames {first} to {last}"


def short_time(time_s: float, decimals: int = 0) -> str:
    """As in 2:03 or 1:02:03.4, with hours only where there are some."""
    minutes, seconds = divmod(round(time_s, decimals), 60)
    hours, minutes = divmod(int(minutes), 60)
    ending = f"{seconds:0{2 + bool(decimals) + decimals}.{decimals}f}"
    return f"{hours}:{minutes:02}:{ending}" if hours else f"{minutes}:{ending}"


def format_duration_ms(duration_ms: float) -> str:
    return f"{duration_ms:.0f} ms" if duration_ms < 999.5 else f"{duration_ms / 1000:.2f} s"
