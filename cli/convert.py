"""`lidwatch convert`: write a recording as HDF5 with JSON metadata."""

from pathlib import Path

import click

from ..core.exchange.exporting import convert_recording, plan_conversion
from ..core.study import load_recording_and_review
from .options.recording import fps_option
from .terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress, warn


@click.command("convert")
@click.argument("source", type=PATH)
@click.argument("target", type=PATH)
@fps_option
@click.option("--driver-id", metavar="TEXT", help="For the metadata, instead of the review's.")
@click.option("--colour", is_flag=True, help="Store RGB, not grey.")
@overwrite_option
def command(
    source: Path,
    target: Path,
    fps: float | None,
    driver_id: str | None,
    colour: bool,
    overwrite: bool,
) -> None:
    """Write a recording as HDF5 with JSON metadata.

    SOURCE is a recording or its review. TARGET ends in .h5, and the JSON goes beside it.
    The review's trim, ratings, clock time and driver id are carried over.
    """
    recording, review = run_with_progress(load_recording_and_review(source, fps))
    paths = plan_conversion(recording, target, review)
    ask_before_replacing(paths, overwrite)
    warn(source, recording.warnings)
    run_with_progress(convert_recording(recording, target, review, driver_id, colour))
    click.echo("\n".join(map(str, paths)))
