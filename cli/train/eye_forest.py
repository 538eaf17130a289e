"""`lidwatch train eye-forest`"""

from pathlib import Path

import click

from ..options.training import eye_forest_options
from ..terminal import PATH, ask_before_replacing, run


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
    from ...core.training.eye_forest.search import Budget
    from ...core.training.eye_forest.study import load_labelled, train

    ask_before_replacing([out], overwrite)
    labelled = run(load_labelled(data, work))
    run(train(labelled, Budget(trials, most_trees), seed, credit)).save(out)
    click.echo(out)
