"""The pictures of `lidwatch export`: clips, stills and the plots."""

from collections.abc import Iterable
from pathlib import Path

import click

from ..core.clips.choice import clips_of
from ..core.clips.clips import Clip, ClipPlan, plan_clips, write_clips
from ..core.clips.look import Look, require_video, unmasked_in
from ..core.clips.stills import check_plots, still_path, write_plots, write_still
from ..core.exchange.exporting.origin import origin_of
from ..core.exchange.exporting.planned import Planned
from ..core.eyes.states import Span
from ..core.jobs import Job
from ..core.review.snapshot import Snapshot
from .options.clips import wanted_events
from .terminal import warn


def plan_pictures(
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
                warn_of_unmasked(folder)
    if plots:
        span = plots_range or review.kept
        check_plots(review, *span, plots)
        planned.append(Planned([plots], write_plots(review, *span, plots)))
    return planned


def warn_of_unmasked(folder: Path) -> None:
    warn(folder, [f"{path.name} is not masked." for path in unmasked_in(folder)])


def warn_of_leftovers(folder: Path, leftovers: Iterable[Path]) -> None:
    warn(folder, [f"{old.name} is from an earlier export." for old in leftovers])


def _write_clips(review: Snapshot, plan: ClipPlan) -> Job[None]:
    yield from write_clips(plan, origin_of(review))
    warn_of_leftovers(plan.index_path.parent, plan.leftovers())
    if not plan.cuts:
        warn(review.name, ["There is no such event, so the index lists no clips."])
