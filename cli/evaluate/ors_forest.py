"""`lidwatch evaluate ors-forest`"""

from typing import Any

import click

from ...core.model_store.trees import MAX_TREES
from ...core.training.sleepiness.forest.options import Options
from ..options.training import runs_study, target_options


@click.command("ors-forest", context_settings={"show_default": True})
@target_options
@click.option("--trials", type=click.IntRange(1), default=Options.trials, help="For each search.")
@click.option(
    "--most-trees",
    type=click.IntRange(1, MAX_TREES),
    default=Options.most_trees,
    help="The largest forest that a search may try.",
)
@click.option(
    "--repeats", type=click.IntRange(1), default=Options.repeats, help="Fits behind each score."
)
@runs_study("ors-forest-study")
def command(**chosen: Any) -> Options:
    """Run the full nested study of the sleepiness forest, and keep the ensemble of method B.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    If it is stopped, the same command takes up where it was.
    """
    return Options(full=True, **chosen)
