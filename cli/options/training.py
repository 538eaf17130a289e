"""What the commands of `lidwatch train` and `lidwatch evaluate` share."""

from collections.abc import Callable, Sequence
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Any

import click

from ...core.training.experiment.base import REPORT_NAME, find_output_folder
from ...core.training.registry import ExperimentOptions, run_experiment
from ...core.utils.executors.factory import connected
from ...core.utils.trees import MAX_TREES
from ..terminal import (
    PATH,
    ask_before_replacing,
    overwrite_option,
    run_with_progress,
    scheduler_option,
)

Command = Callable[..., None]
SEEDS = click.IntRange(0, 2**32 - 1)


def _jobs(_: click.Context, __: click.Parameter, jobs: int | None) -> int:
    return jobs or -1


def _combine(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(function: Command) -> Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


_experiment_options = _combine(
    click.argument("paths", type=PATH, nargs=-1, required=True),
    click.option("--out", type=PATH, metavar="DIR", help="For the report. Default: a new folder."),
    click.option("--name", default="", help="What the model is called."),
    click.option("--seed", type=SEEDS, default=0, metavar="N"),
    click.option(
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        callback=_jobs,
        help="Fits at once. Default: one for each core.",
    ),
    scheduler_option,
    overwrite_option,
)

target_options = _combine(
    click.option(
        "--target",
        type=click.Choice(["ORS", "KSS"], case_sensitive=False),
        default="ORS",
        show_default=True,
        help="The ratings to learn.",
    ),
    click.option(
        "--labels",
        type=PATH,
        metavar="TABLE",
        help="Learn this table's value for each whole drive, in place of ratings.",
    ),
)

eye_forest_options = _combine(
    click.argument("data", type=PATH),
    click.option("--work", type=PATH, metavar="DIR", help="Keep the clips' analyses here."),
    click.option(
        "--trials",
        type=click.IntRange(0),
        default=0,
        help="Search this many settings with Optuna. Without it, the shipped ones are used.",
    ),
    click.option(
        "--most-trees",
        type=click.IntRange(1, MAX_TREES),
        default=40,
        show_default=True,
        help="The largest forest that the search may try.",
    ),
    click.option("--seed", type=SEEDS, default=0),
    overwrite_option,
)

rounds_option = click.option(
    "--rounds", type=click.IntRange(2, 20_000), default=2000, show_default=True, help="Of AdaBoost."
)


def experiment_command(
    default_folder: str, needs: Sequence[str] = ()
) -> Callable[[Callable[..., ExperimentOptions]], Command]:
    """Turn a function that gives a study's options into a command that runs the study.

    It is given `name`, `seed` and `jobs` beside its own. `needs` are modules for a cluster to have.
    """

    def decorate(options_of: Callable[..., ExperimentOptions]) -> Command:
        @_experiment_options
        @wraps(options_of)
        def command(
            paths: tuple[Path, ...],
            out: Path | None,
            overwrite: bool,
            scheduler: str | None,
            **chosen: Any,
        ) -> None:
            from ...core.utils.executors.parallel import fitting_on

            options = options_of(**chosen)
            names = (f"{default_folder}-{n}" if n > 1 else default_folder for n in count(1))
            out = out or find_output_folder(map(Path, names))
            ask_before_replacing([out / REPORT_NAME], overwrite)
            with connected(scheduler, needs) as cluster, fitting_on(cluster):
                outcome = run_with_progress(run_experiment(paths, options, out))
            click.echo(f"{outcome.headline}\nReport: {outcome.report}")
            if outcome.key:
                click.echo(f"Model: {outcome.key}")

        return command

    return decorate
