"""Progress bars, prompts, warnings and the options that several commands share."""

import sys
from collections.abc import Iterable
from pathlib import Path

import click
from tqdm import tqdm

from ..core.utils import Job, LidwatchError, Progress, Result, finish, wrap_os_error

PATH = click.Path(path_type=Path, readable=False)
"""Unchecked, since the core explains a bad path better."""
WITH_TIME_LEFT = "{l_bar}{bar}| {n:,}/{total:,}, {remaining} left"

out_option = click.option(
    "--out", type=PATH, metavar="DIR", help="Keep reviews here, not beside their recordings."
)
classifier_option = click.option(
    "--classifier", metavar="KEY", help="One of 'lidwatch models list'. The review remembers it."
)
scheduler_option = click.option(
    "--scheduler", metavar="ADDRESS", help="Work on this Dask cluster, as in tcp://HOST:8786."
)
overwrite_option = click.option("--overwrite", is_flag=True, help="Replace files without asking.")


def run_with_progress(job: Job[Result], quiet: bool = False) -> Result:
    """Run a job under a progress bar, which only a terminal shows."""
    # Unsmoothed, the time left follows the mean speed, and does not jump about.
    with tqdm(disable=quiet or None, leave=False, unit="", smoothing=0, miniters=0) as bar:
        stage = None

        def show(progress: Progress) -> None:
            nonlocal stage
            if (progress.task, progress.total) != stage:
                stage = progress.task, progress.total
                bar.set_description(progress.task, refresh=False)
                bar.bar_format = WITH_TIME_LEFT if progress.total else None
                bar.initial = 0
                bar.reset(progress.total)
                bar.initial = bar.n = progress.done  # What was resumed says nothing of the speed.
            bar.update(progress.done - bar.n)

        return finish(job, show)


def ask_before_replacing(paths: Iterable[Path], overwrite: bool) -> None:
    """Ask before replacing existing files, or refuse if there is no terminal to ask in."""
    existing = []
    for path in paths:
        with wrap_os_error(path, "write"):
            if path.exists():
                existing.append(path)
    if overwrite or not existing:
        return
    more = f" (and {len(existing) - 1} more)" if len(existing) > 1 else ""
    if not sys.stdin.isatty():
        raise LidwatchError(f"{existing[0]}{more}: already exists; use --overwrite to replace")
    click.confirm(f"Replace {existing[0]}{more}?", abort=True)


def warn(subject: object, notices: Iterable[str]) -> None:
    """Print each notice to standard error, after the name of its subject."""
    for notice in notices:
        click.echo(f"{subject}: {notice}", err=True)
