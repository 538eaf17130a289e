"""What the commands of every study share."""

from collections.abc import Callable
from itertools import count
from pathlib import Path

import click

from ..core.jobs import Job
from ..core.training.study.outcome import REPORT_NAME, Outcome
from .terminal import PATH, ask_before_replacing, overwrite_option, run

Command = Callable[..., None]


def _jobs(_: click.Context, __: click.Parameter, jobs: int | None) -> int:
    return jobs or -1


def _all_of(*options: Callable[[Command], Command]) -> Callable[[Command], Command]:
    def decorate(function: Command) -> Command:
        for option in reversed(options):
            function = option(function)
        return function

    return decorate


study_options = _all_of(
    click.argument("paths", type=PATH, nargs=-1, required=True),
    click.option("--out", type=PATH, metavar="DIR", help="For the report. Default: a new folder."),
    click.option("--name", default="", help="What the model is called."),
    click.option("--seed", type=click.IntRange(0, 2**32 - 1), default=0, metavar="N"),
    click.option(
        "--jobs",
        type=click.IntRange(1),
        metavar="N",
        callback=_jobs,
        help="Processes. Default: one for each core.",
    ),
    overwrite_option,
)
"""Gives `paths`, `out`, `name`, `seed`, `jobs` and `overwrite`."""

target_options = _all_of(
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


def run_study(
    study: Callable[[Path], Job[Outcome]], out: Path | None, overwrite: bool, usual_name: str
) -> None:
    """Without `out`, take the first folder with no report, which is where a killed study was."""
    folders = (Path(f"{usual_name}{f'-{n}' if n > 1 else ''}") for n in count(1))
    out = out or next(folder for folder in folders if not (folder / REPORT_NAME).exists())
    ask_before_replacing([out / REPORT_NAME], overwrite)
    outcome = run(study(out))
    click.echo(f"{outcome.headline}\nReport: {outcome.report}")
    if outcome.key:
        click.echo(f"Model: {outcome.key}")
