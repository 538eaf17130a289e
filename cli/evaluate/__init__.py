"""`lidwatch evaluate`"""

from ..on_demand import OnDemand

command = OnDemand(
    "evaluate",
    help="Score a way of classifying on labelled data.",
    package=__name__,
    names=("eye-forest", "lstm", "tcn", "ors-forest", "patches", "impairment"),
)
