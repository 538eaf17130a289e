"""`lidwatch evaluate eye-forest`"""

from pathlib import Path

import click

from ..options.training import eye_forest_options
from ..terminal import PATH, ask_before_replacing, run


@click.command("eye-forest")
@click.option("--plot", type=PATH, metavar="PNG", help="Draw score against amount of data.")
@eye_forest_options
def command(
    data: Path,
    plot: Path | None,
    work: Path | None,
    trials: int,
    most_trees: int,
    seed: int,
    overwrite: bool,
) -> None:
    """Study the eye-state forest on the labelled blinks in the folder DATA."""
    from ...core.training.eye_forest.report import describe, plot_curve
    from ...core.training.eye_forest.search import Budget
    from ...core.training.eye_forest.study import load_labelled, study

    ask_before_replacing([plot] if plot else [], overwrite)
    labelled = run(load_labelled(data, work))
    result = run(study(labelled, Budget(trials, most_trees), seed))
    click.echo(describe(result))
    if plot:
        plot_curve(result, plot)
