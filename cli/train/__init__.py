"""`lidwatch train`"""

from ..on_demand import OnDemand

command = OnDemand(
    "train",
    help="Fit a model.",
    package=__name__,
    names=(
        "eye-net",
        "eye-forest",
        "lstm",
        "tcn",
        "ors-forest",
        "patches",
        "impairment",
        "corrections",
    ),
)
