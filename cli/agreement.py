"""`lidwatch agreement`: compare a review with a second reviewer's blind labels."""

from pathlib import Path

import click

from ..core.review import Review, is_blind_folder, prepare_blind_review
from ..core.review.agreement import ReviewerComparison, format_agreement
from ..core.review.storage import find_review
from ..core.utils import LidwatchError
from .terminal import PATH, warn


@click.command("agreement")
@click.argument("path", type=PATH, metavar="REVIEW")
@click.option("--prepare", is_flag=True, help="Only create the folder for blind labelling.")
def command(path: Path, prepare: bool) -> None:
    """Compare a review with the blind labels of a second reviewer."""
    folder = find_review(path)
    if is_blind_folder(folder.resolve()):
        raise LidwatchError(f"{path}: holds the blind labels; give the review folder above it")
    with Review.open(folder, read_only=True) as review:
        if prepare:
            click.echo(prepare_blind_review(review.state))
        else:
            text = format_agreement(ReviewerComparison(review))
            warn(folder, review.state.notices)
            click.echo(f"{folder}{' (synthetic)' if review.state.synthetic else ''}\n\n{text}")
