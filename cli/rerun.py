"""`lidwatch rerun`"""

from pathlib import Path

import click

from ..core.analysis import rerun
from ..core.batch import Summary
from ..core.errors import LidwatchError
from ..core.review.folder import find_review
from ..core.review.review import Review
from .terminal import PATH, run


@click.command("rerun")
@click.argument("path", type=PATH, metavar="REVIEW")
def command(path: Path) -> None:
    """Run the classifiers again on stored signals, keeping every correction."""
    with Review.open(find_review(path)) as review:
        if review.read_only:
            raise LidwatchError(f"{review.folder}: cannot re-run: {review.read_only_reason}")
        run(rerun(review.folder))
        review.reload()
        click.echo(Summary.of(review))
