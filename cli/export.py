"""`lidwatch export`"""

from pathlib import Path

import click

from ..core.errors import LidwatchError
from ..core.events.events import Kind
from ..core.exchange.choice import clips_of, standing
from ..core.exchange.clips import LEAD_S, Clip, plan_clips, write_clips
from ..core.exchange.csv_file import table_paths
from ..core.exchange.origin import origin_of
from ..core.exchange.planned import check_target
from ..core.exchange.tables import write_events, write_frames, write_windows
from ..core.review.folder import find_review
from ..core.review.review import Review
from .terminal import PATH, ask_before_replacing, overwrite_option, run, warn

SECONDS = click.FloatRange(0)


@click.command("export")
@click.argument("path", type=PATH, metavar="REVIEW")
@click.option("--frames", type=PATH, metavar="FILE", help="A CSV with a row for each frame.")
@click.option("--events", type=PATH, metavar="FILE", help="A CSV with a row for each event.")
@click.option("--windows", type=PATH, metavar="FILE", help="A CSV of the 36 blink features.")
@click.option("--clips", type=PATH, metavar="DIR", help="An MP4 for each microsleep not rejected.")
@click.option(
    "--kind",
    "kinds",
    type=click.Choice([kind.value for kind in Kind]),
    multiple=True,
    help="Cut clips of this kind of event instead. May be repeated.",
)
@click.option(
    "--range",
    "ranges",
    type=(int, int),
    metavar="FIRST LAST",
    multiple=True,
    help="Cut a clip of these frames instead. May be repeated.",
)
@click.option("--lead-in", type=SECONDS, default=LEAD_S, help="Seconds before each event.")
@click.option("--lead-out", type=SECONDS, default=LEAD_S, help="Seconds after each event.")
@overwrite_option
def command(
    path: Path,
    frames: Path | None,
    events: Path | None,
    windows: Path | None,
    clips: Path | None,
    kinds: tuple[str, ...],
    ranges: tuple[tuple[int, int], ...],
    lead_in: float,
    lead_out: float,
    overwrite: bool,
) -> None:
    """Write tables and clips from a review folder, or from the review beside a recording."""
    asked = (frames, write_frames), (events, write_events), (windows, write_windows)
    tables = [(target, write) for target, write in asked if target]
    if (kinds or ranges) and not clips:
        raise click.UsageError("--kind and --range choose clips, so they need --clips DIR.")
    if not tables and not clips:
        raise click.UsageError("Say what to export: --frames, --events, --windows or --clips.")

    with Review.open(find_review(path), read_only=True) as review:
        paths = []
        for target, _ in tables:
            check_target(review, target)
            paths += table_paths(target)
        plan = None
        if clips:
            wanted = [Kind(kind) for kind in kinds] if kinds or ranges else [Kind.MICROSLEEP]
            chosen = clips_of(standing(review.events, wanted))
            chosen += [Clip(first, last, "range") for first, last in ranges]
            plan = plan_clips(review.open_recording(), chosen, clips, lead_in, lead_out)
            paths += plan.paths
        places = [path.resolve() for path in paths]
        if twice := [place for place in places if places.count(place) > 1]:
            raise LidwatchError(f"{twice[0]}: two exports would be written to this one file")
        ask_before_replacing(paths, overwrite)

        warn(review.name, review.notices)
        for target, write in tables:
            run(write(review, target))
            click.echo(target)
        if plan:
            run(write_clips(plan, origin_of(review)))
            for cut in plan.cuts:
                click.echo(cut.path)
            click.echo(plan.index_path)
            warn(clips, [f"{old.name} is from an earlier export." for old in plan.leftovers()])
            if not plan.cuts:
                warn(review.name, ["There is no such event, so the index lists no clips."])
