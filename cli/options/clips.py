"""The options of `lidwatch export` that give pictures: clips, stills and the plots."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from ...core.clips.choice import NOT_REJECTED, Wanted, clips_of
from ...core.clips.clips import LEAD_S, Clip, ClipPlan, plan_clips, write_clips
from ...core.clips.look import Look, require_video, unmasked_in
from ...core.clips.stills import check_plots, still_path, write_plots, write_still
from ...core.events.events import Kind, Status
from ...core.exchange.exporting.origin import origin_of
from ...core.exchange.exporting.planned import Planned
from ...core.eyes.states import Span
from ...core.jobs import Job
from ...core.review.snapshot import Snapshot
from ..terminal import PATH, warn

Command = TypeVar("Command", bound=Callable[..., Any])

SECONDS = click.FloatRange(0)
SPAN: dict[str, Any] = {"type": (int, int), "metavar": "FIRST LAST"}
# fmt: off
OPTIONS = (
    click.option("--clips", type=PATH, metavar="DIR",
                 help="An MP4 for each microsleep not rejected."),
    click.option("--kind", "kinds", type=click.Choice([kind.value for kind in Kind]), multiple=True,
                 help="Cut clips of this kind of event instead. May be repeated."),
    click.option("--status", "statuses", type=click.Choice([s.value for s in Status]),
                 multiple=True, help="Only events with this status. May be repeated."),
    click.option("--min-length", type=SECONDS, metavar="S", help="Only events this long or more."),
    click.option("--max-length", type=SECONDS, metavar="S", help="Only events this long or less."),
    click.option("--range", "ranges", **SPAN, multiple=True,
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
    click.option("--plots-range", **SPAN, help="Plot these frames, not the whole drive."),
)
# fmt: on


def clip_options(command: Command) -> Command:
    for option in reversed(OPTIONS):
        command = option(command)
    return command


def wanted_events(
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    min_length: float | None,
    max_length: float | None,
) -> Wanted:
    shortest_s, longest_s = min_length or 0, math.inf if max_length is None else max_length
    if not shortest_s <= longest_s:
        raise click.UsageError("--min-length must be no more than --max-length.")
    named = [Kind(kind) for kind in kinds] or [Kind.MICROSLEEP]
    return Wanted(named, [Status(s) for s in statuses] or NOT_REJECTED, shortest_s, longest_s)


def prepare(
    review: Snapshot,
    *,
    clips: Path | None,
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    min_length: float | None,
    max_length: float | None,
    ranges: tuple[Span, ...],
    lead_in: float,
    lead_out: float,
    reel: bool,
    stills: tuple[tuple[int, Path], ...],
    burn_in: bool,
    mask: bool,
    plots: Path | None,
    plots_range: Span | None,
) -> list[Planned]:
    """Checks everything and writes nothing. Empty if no picture is asked for."""
    filtered = bool(kinds or statuses) or min_length is not None or max_length is not None
    if (filtered or ranges or reel) and not clips:
        raise click.UsageError(
            "--kind, --status, the lengths, --range and --reel need --clips DIR."
        )
    if (burn_in or mask) and not (clips or stills):
        raise click.UsageError("--burn-in and --mask need --clips DIR or --still FRAME DIR.")
    if plots_range and not plots:
        raise click.UsageError("--plots-range needs --plots FILE.")
    wanted = wanted_events(kinds, statuses, min_length, max_length)

    planned = []
    if clips or stills:
        require_video(review)
        recording, look = review.open_recording(), Look(review, burn_in, mask)
        if clips:
            chosen = [Clip(first, last, "range") for first, last in ranges]
            if filtered or not ranges:
                chosen += clips_of(wanted.among(review.events))
            plan = plan_clips(recording, chosen, clips, lead_in, lead_out, look, reel)
            planned.append(Planned(plan.paths, _write_clips(review, plan)))
        for frame, folder in dict.fromkeys(stills):
            path = still_path(recording, frame, folder, look)
            planned.append(Planned([path], write_still(recording, frame, folder, look)))
        for folder in dict.fromkeys([clips, *(folder for _, folder in stills)]):
            if mask and folder:
                warn(folder, [f"{path.name} is not masked." for path in unmasked_in(folder)])
    if plots:
        span = plots_range or review.kept
        check_plots(review, *span, plots)
        planned.append(Planned([plots], write_plots(review, *span, plots)))
    return planned


def _write_clips(review: Snapshot, plan: ClipPlan) -> Job[None]:
    yield from write_clips(plan, origin_of(review))
    earlier = [f"{old.name} is from an earlier export." for old in plan.leftovers()]
    warn(plan.index_path.parent, earlier)
    if not plan.cuts:
        warn(review.name, ["There is no such event, so the index lists no clips."])
