"""Lidwatch from Python: analyse a recording, read and edit its review, and export it."""

from ..core.eyes import EyeState
from ..core.utils import LidwatchError
from .editing import Editor
from .review import Review, analyse, define_tag, open_review
from .study import Study, Validation, open_study

__all__ = [
    "Editor",
    "EyeState",
    "LidwatchError",
    "Review",
    "Study",
    "Validation",
    "analyse",
    "define_tag",
    "open_review",
    "open_study",
]
