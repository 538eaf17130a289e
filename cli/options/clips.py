"""The options of `lidwatch export` for clips, stills and plots."""

import math
import re
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

from ...core.events import EventStatus
from ...core.exchange.clips import LEAD_S, NOT_REJECTED, ClipStyle, EventFilter
from ...core.eyes import EventKind
from ...core.study import ClipOptions
from ..terminal import PATH

Command = TypeVar("Command", bound=Callable[..., Any])


class KindChoice(click.Choice[str]):
    """A kind of event, or a tag as the table of events writes it: "tag:phone"."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> str:
        return value if re.fullmatch(r"tag:\S.*", value) else super().convert(value, param, ctx)


FILTER_OPTION_NAMES = "kinds", "statuses", "min_length", "max_length"
STYLE_OPTION_NAMES = "burn_in", "blur_others", "show_driver_id", "cameras"
CLIP_OPTION_NAMES = *FILTER_OPTION_NAMES, *STYLE_OPTION_NAMES, "lead_in", "lead_out", "reel"
"""The options that mean nothing without clips. `--mask` and `--key` concern any export."""
SECONDS = click.FloatRange(0)
FRAME_RANGE: dict[str, Any] = {"type": (int, int), "metavar": "FIRST LAST"}
# fmt: off
OPTIONS = (
    click.option("--clips", type=PATH, metavar="DIR",
                 help="An MP4 for each microsleep not rejected; possible ones need --kind."),
    click.option("--kind", "kinds", type=KindChoice([kind.value for kind in EventKind]),
                 multiple=True, help="Cut clips of this kind, or of tag:NAME. May be repeated."),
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
                 help="Put time, eye state, closure length and EAR under clips and stills."),
    click.option("--show-driver-id", is_flag=True, help="Burn in the driver id too."),
    click.option("--cameras", is_flag=True, help="Place the attached cameras beside the driver."),
    click.option("--blur-others", is_flag=True, help="Blur all but the driver's face."),
    click.option("--mask", is_flag=True,
                 help="Show only the driver's eyes, and use pseudonyms in every file."),
    click.option("--key", type=PATH, metavar="FILE",
                 help="Keep the key to the pseudonyms here, not beside the reviews."),
    click.option("--plots", type=PATH, metavar="FILE", help="A PNG of the plots."),
    click.option("--plots-range", **FRAME_RANGE, help="Plot these frames, not the whole drive."),
)
# fmt: on


def clip_options(command: Command) -> Command:
    """Add the options for clips, stills and plots to a command."""
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def make_clip_options(options: Mapping[str, Any]) -> ClipOptions:
    """Read the options on clips from those of the command, by name."""
    if options["key"] and not options["mask"]:
        raise click.UsageError("--key needs --mask.")
    style = ClipStyle(
        burned=options["burn_in"],
        masked=options["mask"],
        blurred=options["blur_others"],
        with_driver_id=options["show_driver_id"],
        with_cameras=options["cameras"],
    )
    event_filter = make_event_filter(*(options[name] for name in FILTER_OPTION_NAMES))
    return ClipOptions(
        event_filter, (options["lead_in"], options["lead_out"]), style, options["reel"]
    )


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
