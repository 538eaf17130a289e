"""`lidwatch train eye-forest`: fit the eye-state forest to labelled blinks."""

from pathlib import Path

import click

from ..options.training import eye_forest_options
from ..terminal import PATH, ask_before_replacing, run_with_progress


@click.command("eye-forest")
@click.option("--out", type=PATH, metavar="FILE", required=True, help="The model file to write.")
@click.option("--credit", default="", help="Whose data it is, and its terms, for the card.")
@eye_forest_options
def command(
    data: Path,
    out: Path,
    credit: str,
    work: Path | None,
    trials: int,
    most_trees: int,
    seed: int,
    overwrite: bool,
) -> None:
    """Fit the eye-state forest to the labelled blinks in the folder DATA."""
    from ...core.training.eye_forest import SearchBudget, load_blink_dataset, train_eye_forest

    ask_before_replacing([out], overwrite)
    dataset = run_with_progress(load_blink_dataset(data, work))
    budget = SearchBudget(trials, most_trees)
    run_with_progress(train_eye_forest(dataset, budget, seed, credit)).save(out)
    click.echo(out)
