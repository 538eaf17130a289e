"""`lidwatch evaluate model`: score a stored model, or the ORS estimate, on new drivers."""

from pathlib import Path

import click

from ..options.training import choose_report_folder, labels_option, report_folder_option
from ..terminal import PATH, overwrite_option, run_with_progress


@click.command("model")
@click.argument("key")
@click.argument("paths", type=PATH, nargs=-1, required=True)
@click.option(
    "--target",
    type=click.Choice(["ORS", "KSS"], case_sensitive=False),
    help="The ratings to score against. Default: KSS for a model of KSS, and otherwise ORS.",
)
@labels_option
@report_folder_option
@overwrite_option
def command(
    key: str,
    paths: tuple[Path, ...],
    target: str | None,
    labels: Path | None,
    out: Path | None,
    overwrite: bool,
) -> None:
    """Score a stored sleepiness model, or the ORS estimate, on the ratings of new drivers.

    KEY is ors_estimate, or a predictor in `lidwatch models list`. PATHS are reviews, recordings,
    or folders that hold them. Each needs a driver id. Nothing is fitted or changed.
    """
    from ...core.training.sleepiness.evaluation import evaluate_model

    out = choose_report_folder(out, "evaluation", overwrite)
    result = run_with_progress(evaluate_model(key, paths, target, labels, out))
    click.echo(f"{result.summary}\nReport: {result.report}")
