"""`lidwatch rerun`"""

from pathlib import Path

import click

from ..core.analysis.by_path import rerun_review, take_back_rerun
from .terminal import PATH, classifier_option, run


@click.command("rerun")
@click.argument("path", type=PATH, metavar="REVIEW")
@classifier_option
@click.option("--back", is_flag=True, help="Return to the states and settings before the last one.")
def command(path: Path, classifier: str | None, back: bool) -> None:
    """Run the classifiers again on stored signals, keeping every correction."""
    if back and classifier:
        raise click.UsageError("Give --back or --classifier, not both.")
    click.echo(take_back_rerun(path) if back else run(rerun_review(path, classifier)))
