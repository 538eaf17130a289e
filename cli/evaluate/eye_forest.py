"""`lidwatch evaluate eye-forest`: cross-validate the eye-state forest on labelled frames."""

from pathlib import Path
from typing import Any

import click

from ...core.training.eye_options import EyeForestOptions
from ..options.eye_training import eye_forest_options, find_blink_set, train_on_reviews
from ..terminal import PATH, ask_before_replacing, run_with_progress


@click.command("eye-forest")
@eye_forest_options
@click.option("--plot", type=PATH, metavar="PNG", help="Write a blink set's learning curve here.")
def command(
    paths: tuple[Path, ...],
    out: Path | None,
    overwrite: bool,
    reviews: bool,
    work: Path | None,
    plot: Path | None,
    **values: Any,
) -> None:
    """Evaluate the eye-state forest across drivers, within each, and on ever fewer frames.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    Or PATHS is a blink set, a folder of videos with clips.csv and blinks.csv, whose tables are
    printed.
    """
    options = EyeForestOptions(full=True, jobs=1, **values)
    if not (data := find_blink_set(paths, reviews, "plot")):
        train_on_reviews(paths, options, out, overwrite)
        return
    if out:
        raise click.UsageError("--out is for --reviews.")
    from ...core.training.eye_forest import (
        SearchBudget,
        evaluate_eye_forest,
        format_eye_forest_report,
        load_blink_dataset,
        plot_learning_curve,
    )

    ask_before_replacing([plot] if plot else [], overwrite)
    dataset = run_with_progress(load_blink_dataset(data, work))
    budget = SearchBudget(options.search_trials, options.most_trees)
    result = run_with_progress(evaluate_eye_forest(dataset, budget, options.seed))
    click.echo(format_eye_forest_report(result))
    if plot:
        plot_learning_curve(result, plot)
