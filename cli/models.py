"""`lidwatch models`: manage the model store, and choose a review's predictors."""

from collections.abc import Sequence
from pathlib import Path

import click

from ..core.review import ORS_ESTIMATE, LoadedModel, ModelStore, Review
from ..core.utils import LidwatchError, make_printable
from .terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress, warn

reviews_argument = click.argument("reviews", type=PATH, nargs=-1, required=True)


@click.group("models")
def command() -> None:
    """List, use, import, export and remove eye classifiers and predictors."""


@command.command("list")
def list_() -> None:
    """List every model on this machine, with its key and purpose."""
    entries = [ORS_ESTIMATE, *ModelStore().entries()]
    entries.sort(key=lambda entry: entry.target is not None)
    width = max(len(entry.key) for entry in entries)
    roles = max(len(entry.role) for entry in entries)
    for entry in entries:
        about = f"{entry.role:{roles}}  {entry.card.name}"
        about = f"unusable: {entry.error}" if entry.error else about
        click.echo(f"{entry.key:{width}}  {entry.source:8}  {_printable(about)}")


@command.command()
@click.argument("key")
@reviews_argument
def use(key: str, reviews: Sequence[Path]) -> None:
    """Choose a predictor for reviews, or folders of them. One of ORS replaces the estimate."""
    if key == ORS_ESTIMATE.key:
        for folder in _find_reviews(reviews):
            with Review.open(folder) as review:
                review.drop_predictor()
            click.echo(_printable(f"{folder}: ORS by the estimate"))
        return
    model = LoadedModel.load(key)
    for folder in _find_reviews(reviews):
        with Review.open(folder) as review:
            review.use_predictor(model)
            review.state.check_predictors()
            warn(folder, map(_printable, review.state.notices))
        click.echo(_printable(f"{folder}: {model.ref.target.name} by {model.ref.name}"))
    click.echo(_printable(model.verdict))


@command.command()
@click.argument("target")
@reviews_argument
def drop(target: str, reviews: Sequence[Path]) -> None:
    """Stop predicting TARGET in reviews. For ORS, go back to the estimate."""
    for folder in _find_reviews(reviews):
        with Review.open(folder) as review:
            named = [
                each.ref
                for each in review.state.predictions
                if target.casefold() in (each.target.name.casefold(), each.ref.key)
            ]
            for chosen in named:
                review.drop_predictor(chosen.column)
                click.echo(_printable(f"{folder}: no longer uses {chosen.name}"))
            if not named:
                warn(folder, [f"It has no predictor of {target}."])


@command.command()
@click.argument("key")
def show(key: str) -> None:
    """Print a model's card."""
    entry = ModelStore().entry(key)
    if entry.error:
        raise LidwatchError(entry.error)
    click.echo(_printable(entry.description))


@command.command("import")
@click.argument("file", type=PATH)
def import_(file: Path) -> None:
    """Check a model file, copy it into the store, and print its key."""
    click.echo(ModelStore().import_file(file))


@command.command()
@click.argument("key")
@click.argument("file", type=PATH)
@overwrite_option
def export(key: str, file: Path, overwrite: bool) -> None:
    """Write a model to a file that holds data only."""
    ask_before_replacing([file], overwrite)
    ModelStore().export(key, file)
    click.echo(file)


@command.command()
@click.argument("key")
@click.confirmation_option(prompt="Remove this model for good?", help="Remove without asking.")
def remove(key: str) -> None:
    """Delete one of your models. Its eye states stay in reviews; its predictions do not."""
    ModelStore().remove(key)


def _find_reviews(paths: Sequence[Path]) -> list[Path]:
    from ..core.training.experiment.drives import find_review_folders

    return run_with_progress(find_review_folders(paths))


def _printable(text: str) -> str:
    """Remove control characters, so that an untrusted card cannot command the terminal."""
    return "\n".join(map(make_printable, text.split("\n")))
