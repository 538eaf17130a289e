"""The options of `lidwatch export` for clips, stills and plots."""

import math
from collections.abc import Callable
from typing import Any, TypeVar

import click

from ...core.events import EventStatus
from ...core.exchange.clips import LEAD_S, NOT_REJECTED, EventFilter
from ...core.eyes import EventKind
from ..terminal import PATH

Command = TypeVar("Command", bound=Callable[..., Any])

SECONDS = click.FloatRange(0)
FRAME_RANGE: dict[str, Any] = {"type": (int, int), "metavar": "FIRST LAST"}
# fmt: off
OPTIONS = (
    click.option("--clips", type=PATH, metavar="DIR",
                 help="An MP4 for each microsleep not rejected; possible ones need --kind."),
    click.option("--kind", "kinds", type=click.Choice([kind.value for kind in EventKind]),
                 multiple=True, help="Cut clips of this kind of event instead. May be repeated."),
    click.option("--status", "statuses", type=click.Choice([s.value for s in EventStatus]),
                 multiple=True, help="Only events with this status. May be repeated."),
    click.option("--min-length", type=SECONDS, metavar="S", help="Only events this long or more."),
    click.option("--max-length", type=SECONDS, metavar="S", help="Only events this long or less."),
    click.option("--range", "ranges", **FRAME_RANGE, multiple=True,
                 help="Cut a clip of these frames instead. May be repeated."),
    click.option("--lead-in", type=SECONDS, default=LEAD_S, help="Seconds before each event."),
    click.option("--lead-out", type=SECONDS, default=LEAD_S, help="Seconds after each event."),
    click.option("--reel", is_flag=True, help="Join the clips into one MP4."),
    click.option("--still", "stills", type=(int, PATH), metavar="FRAME DIR", multiple=True,
                 help="A PNG of this frame. May be repeated."),
    click.option("--burn-in", is_flag=True,
                 help="Put time, eye state and the EAR trace under clips and stills."),
    click.option("--mask", is_flag=True,
                 help="Black out all but the driver's eyes in clips and stills."),
    click.option("--plots", type=PATH, metavar="FILE", help="A PNG of the plots."),
    click.option("--plots-range", **FRAME_RANGE, help="Plot these frames, not the whole drive."),
)
# fmt: on


def clip_options(command: Command) -> Command:
    """Add the options for clips, stills and plots to a command."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def make_event_filter(
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    min_length: float | None,
    max_length: float | None,
) -> EventFilter:
    """Build the filter for `--kind`, `--status` and the lengths, which are in seconds."""
    shortest_s, longest_s = min_length or 0, math.inf if max_length is None else max_length
    if not shortest_s <= longest_s:
        raise click.UsageError("--min-length must be no more than --max-length.")
    named = [EventKind(kind) for kind in kinds] or [EventKind.MICROSLEEP]
    return EventFilter(
        named, [EventStatus(s) for s in statuses] or NOT_REJECTED, shortest_s, longest_s
    )
