from .comparison import HEADINGS, HELD_OUT_NOTE, RetrainingComparison
from .retrain import RetrainingResult, retrain_classifier

__all__ = [
    "HEADINGS",
    "HELD_OUT_NOTE",
    "RetrainingComparison",
    "RetrainingResult",
    "retrain_classifier",
]
