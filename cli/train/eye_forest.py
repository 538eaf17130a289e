"""`lidwatch train eye-forest`"""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import click

from ...core.model_store.trees import MAX_TREES
from ..terminal import PATH, ask_before_replacing, overwrite_option, run

if TYPE_CHECKING:
    from ...core.training.eye_forest.fit import Labelled


def study_options(function: Callable[..., None]) -> Callable[..., None]:
    """What training and evaluating share."""
    for option in (
        overwrite_option,
        click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0),
        click.option(
            "--most-trees",
            type=click.IntRange(1, MAX_TREES),
            default=40,
            show_default=True,
            help="The largest forest that the search may try.",
        ),
        click.option(
            "--trials",
            type=click.IntRange(0),
            default=0,
            help="Search this many settings with Optuna. Without it, the shipped ones are used.",
        ),
        click.option("--work", type=PATH, metavar="DIR", help="Keep the clips' analyses here."),
        click.argument("data", type=PATH),
    ):
        function = option(function)
    return function


def load(data: Path, work: Path | None) -> "Labelled":
    from ...core.training.eye_forest.study import load_labelled

    with TemporaryDirectory() as scratch:
        return run(load_labelled(data, work or Path(scratch)))


@click.command("eye-forest")
@click.option("--out", type=PATH, metavar="FILE", required=True, help="The model file to write.")
@click.option("--credit", default="", help="Whose data it is, and its terms, for the card.")
@study_options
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
    from ...core.training.eye_forest.study import train

    ask_before_replacing([out], overwrite)
    run(train(load(data, work), Budget(trials, most_trees), seed, credit)).save(out)
    click.echo(out)
