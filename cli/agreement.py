"""`lidwatch agreement`"""

from pathlib import Path

import click

from ..core.agreement.blind import is_blind_folder, prepare_blind
from ..core.agreement.comparison import Comparison
from ..core.agreement.report import report
from ..core.errors import LidwatchError
from ..core.review.review import Review
from ..core.review.storage.folder import find_review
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
            click.echo(prepare_blind(review))
        else:
            text = report(Comparison(review))
            warn(folder, review.notices)
            click.echo(f"{folder}{' (synthetic)' if review.synthetic else ''}\n\n{text}")
