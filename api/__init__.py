"""Lidwatch from Python: analyse a recording, open its review, and get arrays and tables."""

from ..core.eyes import EyeState
from ..core.utils import LidwatchError
from .review import Review, analyse, open_review

__all__ = ["EyeState", "LidwatchError", "Review", "analyse", "open_review"]
