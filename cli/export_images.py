"""The part of `lidwatch export` that writes clips, stills and plots."""

from collections.abc import Iterable
from pathlib import Path

import click

from ..core.exchange import PlannedExport, build_provenance
from ..core.exchange.clips import (
    Clip,
    ClipPlan,
    RenderOptions,
    check_plots,
    describe_left_out,
    find_unmasked_files,
    make_clips,
    plan_clips,
    plan_still,
    require_video,
    write_clips,
    write_plots,
    write_still,
)
from ..core.review import ReviewState
from ..core.signals import Interval
from ..core.utils import Job
from .options.clips import make_event_filter
from .terminal import warn


def plan_images(
    review: ReviewState,
    *,
    clips: Path | None,
    kinds: tuple[str, ...],
    statuses: tuple[str, ...],
    min_length: float | None,
    max_length: float | None,
    ranges: tuple[Interval, ...],
    lead_in: float,
    lead_out: float,
    reel: bool,
    stills: tuple[tuple[int, Path], ...],
    burn_in: bool,
    mask: bool,
    plots: Path | None,
    plots_range: Interval | None,
) -> list[PlannedExport]:
    """Check the options and return the exports that they ask for, without writing."""
    filtered = bool(kinds or statuses) or min_length is not None or max_length is not None
    if (filtered or ranges or reel) and not clips:
        raise click.UsageError(
            "--kind, --status, the lengths, --range and --reel need --clips DIR."
        )
    if (burn_in or mask) and not (clips or stills):
        raise click.UsageError("--burn-in and --mask need --clips DIR or --still FRAME DIR.")
    if plots_range and not plots:
        raise click.UsageError("--plots-range needs --plots FILE.")
    event_filter = make_event_filter(kinds, statuses, min_length, max_length)

    planned = []
    if clips or stills:
        require_video(review)
        recording, render = review.open_recording(), RenderOptions(review, burn_in, mask)
        if clips:
            chosen = [Clip(first, last, "range") for first, last in ranges]
            left_out = 0
            if filtered or not ranges:
                chosen += make_clips(event_filter.select(review.events))
                left_out = event_filter.count_left_out(review.events)
            plan = plan_clips(recording, chosen, clips, lead_in, lead_out, render, reel)
            planned.append(PlannedExport(plan.paths, _write_clips(review, plan, left_out)))
        for frame, folder in dict.fromkeys(stills):
            path = plan_still(recording, frame, folder, render)
            planned.append(PlannedExport([path], write_still(recording, frame, folder, render)))
        for folder in dict.fromkeys([clips, *(folder for _, folder in stills)]):
            if mask and folder:
                warn_of_unmasked(folder)
    if plots:
        interval = plots_range or review.trim_range
        check_plots(review, *interval, plots)
        planned.append(PlannedExport([plots], write_plots(review, *interval, plots)))
    return planned


def warn_of_unmasked(folder: Path) -> None:
    """Warn of each clip or still in `folder` that is not masked."""
    warn(folder, [f"{path.name} is not masked." for path in find_unmasked_files(folder)])


def warn_of_leftovers(folder: Path, leftovers: Iterable[Path]) -> None:
    """Warn of files from an earlier export that this one did not replace."""
    warn(folder, [f"{old.name} is from an earlier export." for old in leftovers])


def warn_of_left_out(name: str, count: int) -> None:
    """Warn that this many possible microsleeps got no clip."""
    if count:
        options = "--kind microsleep --kind possible_microsleep"
        warn(name, [f"{describe_left_out(count)}. For clips of both kinds, give {options}."])


def _write_clips(review: ReviewState, plan: ClipPlan, left_out: int) -> Job[None]:
    yield from write_clips(plan, build_provenance(review))
    warn_of_leftovers(plan.index_path.parent, plan.find_leftovers())
    if not plan.cuts:
        warn(review.name, ["There is no such event, so the index lists no clips."])
    warn_of_left_out(review.name, left_out)
