"""Options for a recording's frame rate and clock time, where its files do not give them."""

from datetime import datetime

import click

from ...core.utils import LidwatchError
from ...core.video import parse_start_clock
from ...core.video.sources import FPS_RANGE


def _parse_clock(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> datetime | None:
    try:
        return None if text is None else parse_start_clock(text)
    except LidwatchError as error:
        raise click.BadParameter(str(error)) from error


fps_option = click.option(
    "--fps",
    type=click.FloatRange(*FPS_RANGE),
    metavar="RATE",
    help="The frame rate of a folder of frames with no timestamps. The review remembers it.",
)
clock_option = click.option(
    "--clock",
    metavar="WHEN",
    callback=_parse_clock,
    help="The date and time of the first frame, as in 2024-03-31T14:05:30.",
)
