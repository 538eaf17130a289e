"""`lidwatch analyze`: analyse recordings into review folders, with no window."""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from pathlib import Path

import click
from tqdm import tqdm

from ..core.review import OPTION
from ..core.signals.face import DriverChoice
from ..core.signals.tables import EXAMPLE
from ..core.study import (
    AUTOMATIC,
    AUTOMATIC_DRIVER,
    DriverOption,
    RecordingOptions,
    find_camera_files,
    find_unpaired_reviews,
)
from ..core.study.batch import (
    BatchRequest,
    RecordingFailed,
    RecordingOutcome,
    analyse_all,
    expand_inputs,
    is_study,
    record_outcome,
)
from ..core.utils import format_count
from ..core.video.sources import join_recordings
from .options.recording import clock_option, fps_option
from .terminal import PATH, classifier_option, out_option, run_with_progress, scheduler_option, warn


def _parse_driver_choice(
    _: click.Context, option: click.Parameter, text: str | None
) -> DriverOption | None:
    region = option.name == "seat"
    if text is None:
        return None
    if text == AUTOMATIC_DRIVER:
        return AUTOMATIC_DRIVER
    if re.fullmatch(r"\d{1,5}(,\d{1,5})+", text):
        numbers = [int(number) for number in text.split(",")]
        if len(numbers) == (4 if region else 2) and all(numbers[2:]):
            return DriverChoice(*numbers)
    example = "0,0,320,480" if region else "200,150"
    raise click.BadParameter(f"give {option.metavar} in whole pixels, such as {example}")


@click.command("analyze")
@click.argument("inputs", type=PATH, nargs=-1, required=True)
@out_option
@click.option("--jobs", type=click.IntRange(1), metavar="N", help="Cores to use. Default: all.")
@scheduler_option
@classifier_option
@click.option(
    "--driver",
    metavar="X,Y",
    callback=_parse_driver_choice,
    help=f"A point on the driver's face, in pixels from the top left; or {AUTOMATIC_DRIVER}.",
)
@click.option(
    "--seat",
    metavar="X,Y,W,H",
    callback=_parse_driver_choice,
    help="Read nobody outside this region.",
)
@click.option("--driver-id", metavar="TEXT", help="Who drove, in every input. Studies split by it.")
@click.option(
    "--predictor",
    "predictors",
    metavar="KEY",
    multiple=True,
    help="A trained model of ORS or another target. The review remembers it.",
)
@fps_option
@click.option(
    "--stream",
    type=click.IntRange(1),
    metavar="N",
    help="The video stream that shows the driver, from 1. Default: the one with a face.",
)
@click.option(
    "--rotate",
    type=click.Choice(["0", "90", "180", "270", AUTOMATIC]),
    help="Turn the picture clockwise. Default: so that the face is upright.",
)
@click.option("--join", type=PATH, metavar="NAME.drive", help="Take the inputs as one drive.")
@click.option("--start", metavar="PLACE", help="Trim what is before this frame or time.")
@click.option("--end", metavar="PLACE", help="Trim what is after this frame or time.")
@click.option("--whole", is_flag=True, help="Restore what was trimmed.")
@clock_option
@click.option("--video", type=PATH, help="The video that a table of signals was made from.")
@click.option(
    "--mapping",
    metavar="COLUMNS",
    help=f"The columns of a table that is not recognised, as in {EXAMPLE}.",
)
@click.option(
    OPTION,
    "measure_again",
    is_flag=True,
    help="Renew the results that an earlier Lidwatch made. 'lidwatch rerun --back' undoes it.",
)
@click.pass_context
def command(
    context: click.Context,
    inputs: Sequence[Path],
    out: Path | None,
    jobs: int | None,
    scheduler: str | None,
    classifier: str | None,
    driver: DriverOption | None,
    seat: DriverOption | None,
    driver_id: str | None,
    predictors: tuple[str, ...],
    fps: float | None,
    stream: int | None,
    rotate: str | None,
    join: Path | None,
    start: str | None,
    end: str | None,
    whole: bool,
    clock: datetime | timedelta | None,
    video: Path | None,
    mapping: str | None,
    measure_again: bool,
) -> None:
    """Analyse recordings into review folders.

    Each input is a video, a folder of frames, an HDF5 file, a joined drive or a table of signals.
    Any other folder stands for every recording under it.
    An unfinished analysis resumes, a finished one is kept, and corrections are never touched.
    Choosing another driver measures the recording again.
    With --measure-again, an input may also be a review folder.
    """
    if driver and seat:
        raise click.UsageError("Give --driver or --seat, not both.")
    if join:
        run_with_progress(join_recordings(join, list(dict.fromkeys(inputs)), fps))
    reviews = run_with_progress(find_unpaired_reviews(inputs, out)) if measure_again else []
    paths = [join] if join else run_with_progress(expand_inputs(inputs, reviews, out))
    clock_start = clock if isinstance(clock, datetime) else None
    if (clock_start or video) and len(paths) > 1:
        raise click.UsageError("--clock and --video are about one recording, so give only one.")
    if whole:
        start, end = start or "", end or ""
    recording_options = RecordingOptions(
        fps,
        clock_start,
        start,
        end,
        video,
        mapping,
        driver_id,
        predictors,
        clock_shift=clock if isinstance(clock, timedelta) else None,
        stream=stream and stream - 1,
        rotation=AUTOMATIC if rotate == AUTOMATIC else None if rotate is None else int(rotate),
    )
    request = BatchRequest(out, classifier, driver or seat, recording_options, measure_again)
    names = Counter(path.name for path in paths if out)
    study = not join and (len(paths) > 1 or paths[0] not in inputs)

    if not join:
        _mention_parts(inputs)

    def report(outcome: RecordingOutcome) -> None:
        _print_outcome(names, outcome)
        if study:
            record_outcome(outcome, out)

    try:
        totals = run_with_progress(analyse_all(paths, request, jobs, scheduler, report))
    except KeyboardInterrupt:
        click.echo("Stopped. What was analysed is kept, and the same command resumes.", err=True)
        raise
    if study:
        click.echo(totals)
    if totals.failed:
        context.exit(1)


def _mention_parts(inputs: Sequence[Path]) -> None:
    """Say so if a folder's files look like parts of drives, which are joined only on approval."""
    for folder in filter(is_study, inputs):
        if groups := run_with_progress(find_camera_files(folder, find_driver=False)).split():
            files = sum(len(group.files) for group in groups)
            notice = (
                f"{files:,} files look like the parts of {format_count(len(groups), 'drive')}, and"
                " are analysed one by one. 'lidwatch group' joins them, and keeps their analysis."
            )
            warn(folder, [notice])


def _print_outcome(names: Counter[str], outcome: RecordingOutcome) -> None:
    with tqdm.external_write_mode():
        if isinstance(outcome, RecordingFailed):
            click.echo(f"Error: {outcome.message}", err=True)
            return
        warn(outcome.path, outcome.summary.notices)
        # Under --out, the name of a review does not tell namesakes apart.
        whose = f"{outcome.path} -> " if names[outcome.path.name] > 1 else ""
        kept = " (not measured again)" if outcome.summary.upgrade else " (up to date)"
        click.echo(f"{whose}{outcome.summary}{kept if outcome.skipped else ''}")
