"""`lidwatch train corrections`: retrain the eye classifier from a reviewer's corrections."""

import sys
from pathlib import Path

import click

from ...core.review import ModelStore
from ...core.training.corrections import HEADINGS, HELD_OUT_NOTE, retrain_classifier
from ..terminal import PATH, run_with_progress


@click.command("corrections")
@click.argument("paths", type=PATH, metavar="REVIEW...", nargs=-1, required=True)
@click.option("--name", default="", help="What to call the model.")
@click.option("--accept", is_flag=True, help="Keep the model unasked, if it is better and safe.")
def command(paths: tuple[Path, ...], name: str, accept: bool) -> None:
    """Retrain from the frames that were corrected or confirmed in each REVIEW."""
    retraining = run_with_progress(retrain_classifier(paths))
    comparison = retraining.comparison
    for state, *counts in (HEADINGS, *comparison.rows):
        click.echo(f"{state:<12}" + "".join(f"{count:>14}" for count in counts))
    click.echo("\n".join(["", comparison.verdict, HELD_OUT_NOTE, *comparison.remarks, ""]))
    question = "Keep the model?" if comparison.safe else "Keep it, though it may miss sleep?"
    if (accept and comparison.better) or (sys.stdin.isatty() and click.confirm(question)):
        key = ModelStore().add(retraining.to_model_file(name))
        click.echo(f"Kept. To use it: lidwatch rerun REVIEW --classifier {key}")
    else:
        click.echo(f"Not kept.{' Use --accept to keep it.' if comparison.better else ''}")
