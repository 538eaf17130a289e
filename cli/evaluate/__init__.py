"""`lidwatch evaluate`"""

from ..lazy_group import LazyGroup

command = LazyGroup(
    "evaluate",
    help="Score a way of classifying on labelled data.",
    package=__name__,
    names=("eye-forest", "lstm", "tcn", "ors-forest", "patches", "impairment"),
)
