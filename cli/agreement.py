"""`lidwatch agreement`"""

from pathlib import Path

import click

from ..core.review.agreement.comparison import ReviewerComparison
from ..core.review.agreement.summary import format_agreement
from ..core.review.blind import is_blind_folder, prepare_blind_review
from ..core.review.review import Review
from ..core.review.storage.folder import find_review
from ..core.utils.errors import LidwatchError
from .terminal import PATH, warn


@click.command("agreement")
@click.argument("path", type=PATH, metavar="REVIEW")
@click.option("--prepare", is_flag=True, help="Only make and name the folder for labelling blind.")
def command(path: Path, prepare: bool) -> None:
    """Compare a review with the blind labels of a second reviewer."""
    folder = find_review(path)
    if is_blind_folder(folder.resolve()):
        raise LidwatchError(f"{path}: holds the blind labels; give the review folder above it")
    with Review.open(folder, read_only=True) as review:
        if prepare:
            click.echo(prepare_blind_review(review))
        else:
            text = format_agreement(ReviewerComparison(review))
            warn(folder, review.notices)
            click.echo(f"{folder}{' (synthetic)' if review.synthetic else ''}\n\n{text}")
