"""The options and the command frame that `lidwatch train` and `lidwatch evaluate` share."""

from collections.abc import Callable
from functools import wraps
from itertools import count
from pathlib import Path
from typing import Any

import click

from ...core.training import run_experiment
from ...core.training.experiment import (
    REPORT_NAME,
    ExperimentOptions,
    ExperimentResult,
    find_output_folder,
)
from ...core.training.sleepiness import WINDOWS_S
from ..terminal import (
    PATH,
    ask_before_replacing,
    overwrite_option,
    run_with_progress,
    scheduler_option,
)

Command = Callable[..., None]
SEEDS = click.IntRange(0, 2**32 - 1)


def _default_to_all_cores(_: click.Context, __: click.Parameter, jobs: int | None) -> int:
    return jobs or -1


def combine_options(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    """Join several click decorators into one."""

    def decorate(function: Command) -> Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


report_folder_option = click.option(
    "--out", type=PATH, metavar="DIR", help="The folder for the report. Default: a new one."
)
labels_option = click.option(
    "--labels",
    type=PATH,
    metavar="TABLE",
    help="Use this table's values in place of ratings: for whole drives, for intervals (start_s,"
    " end_s) or for moments (time_s).",
)

_experiment_options = combine_options(
    click.argument("paths", type=PATH, nargs=-1, required=True),
    report_folder_option,
    click.option("--name", default="", help="The name of the model."),
    click.option("--seed", type=SEEDS, default=0, metavar="N", help="The random seed."),
    click.option(
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        callback=_default_to_all_cores,
        help="How many fits run at once. Default: one for each core.",
    ),
    scheduler_option,
    overwrite_option,
)

target_options = combine_options(
    click.option(
        "--target",
        type=click.Choice(["ORS", "KSS"], case_sensitive=False),
        default="ORS",
        show_default=True,
        help="The ratings to use.",
    ),
    labels_option,
)

rounds_option = click.option(
    "--rounds",
    type=click.IntRange(2, 20_000),
    default=2000,
    show_default=True,
    help="The number of AdaBoost rounds.",
)


def run_and_report(
    paths: tuple[Path, ...],
    options: ExperimentOptions,
    out: Path | None,
    default_folder: str,
    overwrite: bool,
    scheduler: str | None = None,
) -> ExperimentResult:
    """Run an experiment, and print its headline and where its report and its model are."""
    out = choose_report_folder(out, default_folder, overwrite)
    result = run_with_progress(run_experiment(paths, options, out, scheduler))
    click.echo(f"{result.summary}\nReport: {result.report}")
    if result.key:
        click.echo(f"Model: {result.key}")
    return result


def window_option(default_s: int) -> Callable[[Command], Command]:
    """Make the option for how far back a sleepiness model looks."""
    return click.option(
        "--window",
        "window_s",
        type=click.Choice(WINDOWS_S),
        default=default_s,
        show_default=True,
        help="How many seconds each prediction looks back over.",
    )


def choose_report_folder(out: Path | None, default_name: str, overwrite: bool) -> Path:
    """Return `out`, after asking if it holds a report, or else a new folder."""
    names = (f"{default_name}-{n}" if n > 1 else default_name for n in count(1))
    out = out or find_output_folder(map(Path, names))
    ask_before_replacing([out / REPORT_NAME], overwrite)
    return out


def experiment_command(
    default_folder: str,
) -> Callable[[Callable[..., ExperimentOptions]], Command]:
    """Turn a function that returns an experiment's options into a command that runs it.

    The function is given `name`, `seed` and `jobs` as well as its own options. Without `--out`, the
    report goes in a new folder named after `default_folder`.
    """

    def decorate(make_options: Callable[..., ExperimentOptions]) -> Command:
        @_experiment_options
        @wraps(make_options)
        def command(
            paths: tuple[Path, ...],
            out: Path | None,
            overwrite: bool,
            scheduler: str | None,
            **values: Any,
        ) -> None:
            run_and_report(paths, make_options(**values), out, default_folder, overwrite, scheduler)

        return command

    return decorate
