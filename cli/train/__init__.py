"""`lidwatch train`: the commands that fit a model, one in each module."""

from ..lazy_group import LazyGroup

command = LazyGroup(
    "train",
    help="Fit a model.",
    package=__name__,
    names=(
        "eye-net",
        "eye-states",
        "eye-forest",
        "svm",
        "adaboost",
        "logistic",
        "lstm",
        "tcn",
        "ors-forest",
        "patches",
        "impairment",
        "corrections",
    ),
)
