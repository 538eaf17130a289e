"""The part of `lidwatch export` that writes clips, stills and plots."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import click

from ..core.exchange import (
    PlannedExport,
    build_provenance,
    check_plots,
    plan_still,
    write_plots,
    write_still,
)
from ..core.exchange.clips import (
    Clip,
    ClipPlan,
    RenderOptions,
    describe_left_out,
    find_unmasked_files,
    list_style_caveats,
    make_clips,
    require_video,
    write_clips,
)
from ..core.exchange.report import format_percent
from ..core.eyes import EventKind
from ..core.review import ReviewState
from ..core.utils import Job, LidwatchError
from .options.clips import FILTER_OPTION_NAMES, STYLE_OPTION_NAMES, make_clip_options
from .terminal import warn


def plan_images(review: ReviewState, options: Mapping[str, Any]) -> list[PlannedExport]:
    """Check the command's options and return the exports that they ask for, without writing."""
    folder, stills, ranges = options["clips"], options["stills"], options["ranges"]
    filtered = any(options[name] not in (None, ()) for name in FILTER_OPTION_NAMES)
    if (filtered or ranges or options["reel"]) and not folder:
        raise click.UsageError(
            "--kind, --status, the lengths, --range and --reel need --clips DIR."
        )
    if any(options[name] for name in STYLE_OPTION_NAMES) and not (folder or stills):
        raise click.UsageError(
            "--burn-in, --show-driver-id, --cameras and --blur-others need --clips DIR or"
            " --still FRAME DIR."
        )
    if options["plots_range"] and not options["plots"]:
        raise click.UsageError("--plots-range needs --plots FILE.")
    clip_options = make_clip_options(options)
    event_filter, style = clip_options.event_filter, clip_options.style
    _check_tags(review, event_filter.kinds)

    planned = []
    if folder or stills:
        require_video(review)
        recording, render = review.open_recording(), RenderOptions(review, style)
        if folder:
            chosen = [Clip(first, last, "range") for first, last in ranges]
            left_out = 0
            if filtered or not ranges:
                chosen += make_clips(event_filter.select(review.events))
                left_out = event_filter.count_left_out(review.events)
            plan = clip_options.plan(review, recording, folder, chosen)
            planned.append(PlannedExport(plan.paths, _write_clips(review, plan, left_out)))
        for frame, place in dict.fromkeys(stills):
            path = plan_still(recording, frame, place, render)
            planned.append(PlannedExport([path], write_still(recording, frame, place, render)))
        for place in dict.fromkeys(list_image_folders(options)) if style.masked else ():
            warn_of_unmasked(place)
        warn(review.name, list_style_caveats(review, style))
    if plots := options["plots"]:
        first, last = options["plots_range"] or review.trim_range
        check_plots(review, first, last, plots)
        planned.append(PlannedExport([plots], write_plots(review, first, last, plots)))
    return planned


def list_image_folders(options: Mapping[str, Any]) -> list[Path]:
    """Return the folders that the command's options name for clips and stills."""
    return list(filter(None, [options["clips"], *(folder for _, folder in options["stills"])]))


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


def _check_tags(review: ReviewState, kinds: Iterable[EventKind]) -> None:
    for kind in kinds:
        if kind.is_tag and kind not in review.tag_kinds:
            known = ", ".join(review.tag_kinds) or "none"
            raise LidwatchError(f"{review.name}: there is no {kind}; its tags are: {known}")


def _write_clips(review: ReviewState, plan: ClipPlan, left_out: int) -> Job[None]:
    yield from write_clips(plan, build_provenance(review))
    warn_of_leftovers(plan.index_path.parent, plan.find_leftovers())
    if not plan.cuts:
        unseen = f"{format_percent(1 - review.usable_share)} of the drive was unseen"
        warn(review.name, [f"There is no such event, so the index lists no clips; {unseen}."])
    warn_of_left_out(review.name, left_out)
