"""`lidwatch analyze`"""

from collections.abc import Sequence
from pathlib import Path

import click
from joblib import Parallel, delayed

from ..core.batch import Summary, analyse_file
from ..core.errors import LidwatchError
from .terminal import PATH, out_option, run, warn


@click.command("analyze")
@click.argument("inputs", type=PATH, nargs=-1, required=True)
@out_option
@click.option("--jobs", type=click.IntRange(1), default=1, help="Recordings to analyse at once.")
@click.pass_context
def command(context: click.Context, inputs: Sequence[Path], out: Path | None, jobs: int) -> None:
    """Analyse recordings into review folders.

    An unfinished analysis resumes, a finished one is kept, and corrections are never touched.
    """
    inputs = list(dict.fromkeys(inputs))
    jobs = min(jobs, len(inputs))
    work = (delayed(_attempt)(path, out, quiet=jobs > 1) for path in inputs)
    failed = False
    for path, result in zip(inputs, Parallel(jobs, return_as="generator")(work), strict=True):
        if isinstance(result, Summary):
            warn(path, result.notices)
            click.echo(result)
        else:
            click.echo(f"Error: {result}", err=True)
            failed = True
    if failed:
        context.exit(1)


def _attempt(path: Path, out: Path | None, quiet: bool) -> Summary | LidwatchError:
    try:
        return run(analyse_file(path, out), quiet)
    except LidwatchError as error:
        return error
    except KeyboardInterrupt:
        warn(path, ["Stopped. What was analysed is kept, and the same command resumes."])
        raise
