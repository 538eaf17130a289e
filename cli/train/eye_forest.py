"""`lidwatch train eye-forest`: fit the eye-state forest to reviewed drives or labelled blinks."""

from pathlib import Path
from typing import Any

import click

from ...core.training.eye_options import EyeForestOptions
from ..options.eye_training import eye_forest_options, find_blink_set, train_on_reviews
from ..terminal import ask_before_replacing, run_with_progress


@click.command("eye-forest")
@eye_forest_options
@click.option("--credit", default="", help="Whose blink set it is, and its terms, for the card.")
@click.option("--published", is_flag=True, help="Fit the published three-frame forest.")
def command(
    paths: tuple[Path, ...],
    out: Path | None,
    overwrite: bool,
    reviews: bool,
    work: Path | None,
    credit: str,
    published: bool,
    **values: Any,
) -> None:
    """Fit the eye-state forest to labelled frames, and test it on each driver left out.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    Or PATHS is a blink set, a folder of videos with clips.csv and blinks.csv, and --out is the
    model file to write.
    """
    options = EyeForestOptions(jobs=1, **values)
    if published and options.trials:
        raise click.UsageError("Give --published or --trials, not both.")
    if not (data := find_blink_set(paths, reviews, "credit")):
        train_on_reviews(paths, options, out, overwrite)
        return
    if not out:
        raise click.UsageError(
            f"{data} is a blink set: give --out FILE, or --reviews to learn from its reviews."
        )
    from ...core.training.eye_forest import SearchBudget, load_blink_dataset, train_eye_forest

    ask_before_replacing([out], overwrite)
    dataset = run_with_progress(load_blink_dataset(data, work))
    budget = SearchBudget(options.search_trials, options.most_trees)
    run_with_progress(train_eye_forest(dataset, budget, options.seed, credit, published)).save(out)
    click.echo(out)
