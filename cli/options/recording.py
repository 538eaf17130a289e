"""Options for a recording's frame rate and clock time, where its files do not give them."""

import re
from datetime import datetime, timedelta

import click

from ...core.utils import LidwatchError
from ...core.video import parse_start_clock
from ...core.video.sources import FPS_RANGE

CLOCK_SHIFT = re.compile(r"([-+])(\d{1,2})(?::([0-5]\d))?(?::([0-5]\d))?", re.ASCII)


def _parse_clock(
    _context: click.Context, _option: click.Parameter, text: str | None
) -> datetime | timedelta | None:
    if shift := CLOCK_SHIFT.fullmatch(text or ""):
        hours, minutes, seconds = (int(part or 0) for part in shift.groups()[1:])
        sign = -1 if shift[1] == "-" else 1
        return sign * timedelta(hours=hours, minutes=minutes, seconds=seconds)
    try:
        return None if text is None else parse_start_clock(text)
    except LidwatchError as error:
        raise click.BadParameter(str(error)) from error


fps_option = click.option(
    "--fps",
    type=click.FloatRange(*FPS_RANGE),
    metavar="RATE",
    help="The frame rate of a bare stream, or of frames with no timestamps. It is remembered.",
)
clock_option = click.option(
    "--clock",
    metavar="WHEN",
    callback=_parse_clock,
    help="Confirm the first frame's date and time, as in 2024-03-31T14:05:30. +1:00 or -5:00"
    " corrects each file's own by that many hours and minutes, and +0 confirms it as it is.",
)
