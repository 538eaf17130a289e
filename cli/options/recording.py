"""Options that say what a recording's own files do not."""

from datetime import datetime

import click

from ...core.errors import LidwatchError
from ...core.sources.stills import RATES
from ...core.video.wall_clock import clock_named


def _clock(_context: click.Context, _option: click.Parameter, text: str | None) -> datetime | None:
    try:
        return None if text is None else clock_named(text)
    except LidwatchError as error:
        raise click.BadParameter(str(error)) from error


fps_option = click.option(
    "--fps",
    type=click.FloatRange(*RATES),
    metavar="RATE",
    help="The frame rate of a folder of frames with no timestamps. The review remembers it.",
)
clock_option = click.option(
    "--clock",
    metavar="WHEN",
    callback=_clock,
    help="The date and time of the first frame, as in 2024-03-31T14:05:30.",
)
