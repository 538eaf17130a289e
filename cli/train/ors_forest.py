"""`lidwatch train ors-forest`: fit the sleepiness forest to rated drives."""

from typing import Any

import click

from ...core.training.sleepiness.forest import ForestOptions
from ..options.training import experiment_command, target_options, window_option


@click.command("ors-forest")
@target_options
@window_option(ForestOptions.window_s)
@experiment_command("ors-forest-report")
def command(**values: Any) -> ForestOptions:
    """Fit the sleepiness forest to rated drives, and test it on each driver left out.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    """
    return ForestOptions(**values)
