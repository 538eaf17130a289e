"""`lidwatch evaluate ors-forest`: run the nested search for the sleepiness forest."""

from typing import Any

import click

from ...core.training.sleepiness.forest import ForestOptions
from ...core.utils import MAX_TREES
from ..options.training import experiment_command, target_options


@click.command("ors-forest", context_settings={"show_default": True})
@target_options
@click.option(
    "--trials",
    type=click.IntRange(1),
    default=ForestOptions.trials,
    help="The number of trials in each search.",
)
@click.option(
    "--most-trees",
    type=click.IntRange(1, MAX_TREES),
    default=ForestOptions.most_trees,
    help="The largest forest that a search may try.",
)
@click.option(
    "--repeats",
    type=click.IntRange(1),
    default=ForestOptions.repeats,
    help="How many fits each score is the mean of.",
)
@experiment_command("ors-forest-study")
def command(**values: Any) -> ForestOptions:
    """Run the nested search for the sleepiness forest, and store the ensemble of method B.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    If it is stopped, the same command resumes it.
    """
    return ForestOptions(full=True, **values)
