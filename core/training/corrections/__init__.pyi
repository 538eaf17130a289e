from .closure_checks import Outcome, find_outcomes
from .comparison import HEADINGS, HELD_OUT_NOTE, RetrainingComparison
from .retrain import RetrainingResult, retrain_classifier

__all__ = [
    "HEADINGS",
    "HELD_OUT_NOTE",
    "Outcome",
    "RetrainingComparison",
    "RetrainingResult",
    "find_outcomes",
    "retrain_classifier",
]
