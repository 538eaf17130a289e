"""`lidwatch evaluate eye-forest`: cross-validate the eye-state forest on labelled blinks."""

from pathlib import Path

import click

from ..options.training import eye_forest_options
from ..terminal import PATH, ask_before_replacing, run_with_progress


@click.command("eye-forest")
@click.option("--plot", type=PATH, metavar="PNG", help="Write a learning curve here.")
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
    """Evaluate the eye-state forest on the labelled blinks in the folder DATA."""
    from ...core.training.eye_forest import (
        SearchBudget,
        evaluate_eye_forest,
        format_eye_forest_report,
        load_blink_dataset,
        plot_learning_curve,
    )

    ask_before_replacing([plot] if plot else [], overwrite)
    dataset = run_with_progress(load_blink_dataset(data, work))
    result = run_with_progress(evaluate_eye_forest(dataset, SearchBudget(trials, most_trees), seed))
    click.echo(format_eye_forest_report(result))
    if plot:
        plot_learning_curve(result, plot)
