"""`lidwatch rerun`: classify a review's stored signals again, or undo the last re-run."""

from pathlib import Path

import click

from ..core.study import rerun_review, revert_rerun
from .terminal import PATH, classifier_option, run_with_progress


@click.command("rerun")
@click.argument("path", type=PATH, metavar="REVIEW")
@classifier_option
@click.option("--back", is_flag=True, help="Undo the last re-run, or measuring again.")
def command(path: Path, classifier: str | None, back: bool) -> None:
    """Run the classifiers again on stored signals, keeping every correction."""
    if back and classifier:
        raise click.UsageError("Give --back or --classifier, not both.")
    click.echo(revert_rerun(path) if back else run_with_progress(rerun_review(path, classifier)))
