"""What the commands of every study share."""

from collections.abc import Callable, Sequence
from itertools import count
from pathlib import Path

import click

from ...core.fleet.connecting import connected
from ...core.jobs import Job
from ...core.training.study.outcome import REPORT_NAME, Outcome
from ..terminal import PATH, ask_before_replacing, overwrite_option, run, scheduler_option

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
        help="Fits at once. Default: one for each core.",
    ),
    scheduler_option,
    overwrite_option,
)
"""Gives `paths`, `out`, `name`, `seed`, `jobs`, `scheduler` and `overwrite`."""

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
    study: Callable[[Path], Job[Outcome]],
    out: Path | None,
    overwrite: bool,
    usual_name: str,
    scheduler: str | None,
    needs: Sequence[str] = (),
) -> None:
    """Without `out`, take the first folder with no report, which is where a killed study was."""
    from ...core.training.study.parallel import fitting_on

    folders = (Path(f"{usual_name}{f'-{n}' if n > 1 else ''}") for n in count(1))
    out = out or next(folder for folder in folders if not (folder / REPORT_NAME).exists())
    ask_before_replacing([out / REPORT_NAME], overwrite)
    with connected(scheduler, needs) as cluster, fitting_on(cluster):
        outcome = run(study(out))
    click.echo(f"{outcome.headline}\nReport: {outcome.report}")
    if outcome.key:
        click.echo(f"Model: {outcome.key}")
