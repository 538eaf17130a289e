"""`lidwatch evaluate`: the commands that repeat a published experiment, one in each module."""

from ..lazy_group import LazyGroup

command = LazyGroup(
    "evaluate",
    help="Evaluate a method on labelled data.",
    package=__name__,
    names=("eye-forest", "svm", "adaboost", "lstm", "tcn", "ors-forest", "patches", "impairment"),
)
