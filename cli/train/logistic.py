"""`lidwatch train logistic`: fit a logistic regression on the lids' motion to rated drives."""

from typing import Any

import click

from ...core.training.sleepiness.logistic import LogisticOptions
from ..options.training import experiment_command, target_options, window_option


@click.command("logistic")
@target_options
@window_option(LogisticOptions.window_s)
@experiment_command("logistic-report")
def command(**values: Any) -> LogisticOptions:
    """Fit a logistic regression to rated drives, and test it on each driver left out.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    """
    return LogisticOptions(**values)
