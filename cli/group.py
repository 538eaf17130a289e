"""`lidwatch group`: join a dash camera's many short files into drives."""

import sys
from pathlib import Path

import click

from ..core.study import BREAK_S, find_camera_files, join_groups
from ..core.utils import LidwatchError, format_count
from .options.recording import fps_option
from .terminal import PATH, out_option, run_with_progress


@click.command("group")
@click.argument("folder", type=PATH)
@click.option("--yes", is_flag=True, help="Join them without asking.")
@click.option(
    "--break",
    "break_min",
    type=click.FloatRange(0, min_open=True),
    default=BREAK_S // 60,
    metavar="MINUTES",
    help="A stop of this long ends a drive.",
)
@click.option(
    "--driver-camera", metavar="NAME", help="The camera that faces the driver, as listed."
)
@out_option
@fps_option
@click.pass_context
def command(
    context: click.Context,
    folder: Path,
    yes: bool,
    break_min: float,
    driver_camera: str | None,
    out: Path | None,
    fps: float | None,
) -> None:
    """Group a dash camera's files into drives, by name and time.

    It lists the drives and asks, then writes a small .drive file for each. No video is changed.
    Other cameras are attached beside the driver's, and the parts' analysis and verdicts are kept.
    'lidwatch analyze FOLDER' and the window then see the drives in place of their parts.
    """
    grouping = run_with_progress(find_camera_files(folder, fps))
    lens = driver_camera and grouping.find_lens(driver_camera)
    if not (groups := grouping.split(60 * break_min, lens)):
        click.echo(f"{folder}: no files that are still apart have times that follow each other")
        return
    click.echo("\n".join(map(str, groups)))
    drives = format_count(len(groups), "drive")
    if not (yes or sys.stdin.isatty()):
        raise LidwatchError(f"{folder}: nothing was joined; add --yes to make {drives}")
    if not yes:
        click.confirm(f"Join the files into {drives}?", default=True, abort=True)
    joined = run_with_progress(join_groups(groups, out, fps))
    for path in joined.drives:
        click.echo(path)
    for problem in joined.problems:
        click.echo(f"Error: {problem}", err=True)
    if joined.problems:
        context.exit(1)
