"""`lidwatch train ors-forest`"""

from functools import partial
from pathlib import Path
from typing import Any

import click

from ...core.training.sleepiness.forest.options import WINDOWS_S, Options
from ..options.training import run_study, study_options, target_options


@click.command("ors-forest")
@target_options
@click.option(
    "--window",
    type=click.Choice([str(length) for length in WINDOWS_S]),
    default=str(Options.window_s),
    show_default=True,
    help="The seconds that a figure looks back over.",
)
@study_options
def command(
    paths: tuple[Path, ...],
    out: Path | None,
    overwrite: bool,
    scheduler: str | None,
    window: str,
    **chosen: Any,
) -> None:
    """Fit the sleepiness forest to rated drives, and test it on each driver left out.

    PATHS are reviews, recordings, or folders that hold them. Each needs a driver id.
    """
    from ...core.training.sleepiness.forest.study import study

    options = Options(window_s=int(window), **chosen)
    run_study(partial(study, paths, options), out, overwrite, "ors-forest-report", scheduler)
