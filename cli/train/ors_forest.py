"""`lidwatch train ors-forest`: fit the sleepiness forest to rated drives."""

from typing import Any

import click

from ...core.training.sleepiness import WINDOWS_S
from ...core.training.sleepiness.forest import ForestOptions
from ..options.training import experiment_command, target_options


@click.command("ors-forest")
@target_options
@click.option(
    "--window",
    "window_s",
    type=click.Choice(WINDOWS_S),
    default=ForestOptions.window_s,
    show_default=True,
    help="How many seconds each prediction looks back over.",
)
@experiment_command("ors-forest-report")
def command(**values: Any) -> ForestOptions:
    """Fit the sleepiness forest to rated drives, and test it on each driver left out.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    """
    return ForestOptions(**values)
