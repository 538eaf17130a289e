"""`lidwatch evaluate`: score a stored model, or repeat a published experiment."""

from ..lazy_group import LazyGroup

command = LazyGroup(
    "evaluate",
    help="Evaluate a stored model, or a method, on labelled data.",
    package=__name__,
    names=(
        "model",
        "eye-forest",
        "svm",
        "adaboost",
        "lstm",
        "tcn",
        "ors-forest",
        "patches",
        "impairment",
    ),
)
