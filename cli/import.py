"""`lidwatch import`: add ratings or labels from a file to a review."""

import sys
from dataclasses import replace
from pathlib import Path

import click

from ..core.exchange.importing import (
    SKIP,
    ImportOptions,
    TimeFormat,
    format_names,
    parse_clock_start,
    plan_import,
    read_contents,
)
from ..core.eyes import EyeState
from ..core.review import Review
from ..core.review.storage import find_review, review_folder
from ..core.study.batch import is_study
from ..core.utils import LidwatchError
from .terminal import PATH, out_option, run_with_progress, warn

STATES = {state.label: state for state in EyeState}


def _parse_mapping(
    _: click.Context, __: object, pairs: tuple[str, ...]
) -> dict[str, EyeState | None]:
    mapping = {}
    for pair in pairs:
        text, _sign, word = (part.strip() for part in pair.rpartition("="))
        if not text or word.lower() not in (*STATES, SKIP):
            raise click.BadParameter(f"{pair!r} is not LABEL={'|'.join([*STATES, SKIP])}")
        mapping[text] = STATES.get(word.lower())
    return mapping


@click.command("import")
@click.argument("path", type=PATH, metavar="REVIEW|FOLDER")
@click.argument("file", type=PATH)
@click.option("--list", "listing", is_flag=True, help="Only list the file's tiers and labels.")
@click.option(
    "--tier",
    "tiers",
    multiple=True,
    metavar="NAME",
    help="The tier, or BORIS subject, to take. May be repeated.",
)
@click.option(
    "--map",
    "mapping",
    multiple=True,
    metavar="LABEL=STATE",
    callback=_parse_mapping,
    help="Take a label as open, partial, closed or unknown, or skip it. May be repeated.",
)
@click.option("--rest", type=click.Choice(list(STATES)), help="The state of frames with no label.")
@click.option("--pin", is_flag=True, help="Keep all labelled frames, not only those that differ.")
@click.option("--offset", type=float, metavar="SECONDS", help="Added to the file's times.")
@click.option("--frame-offset", type=int, metavar="N", help="Added to the file's frame numbers.")
@click.option(
    "--times",
    type=click.Choice([times.value for times in TimeFormat]),
    help="What a time such as 00:10:00 or 23.59 is, if it could be either.",
)
@click.option(
    "--clock-start",
    metavar="'DATE TIME'",
    help="The clock time of the first frame, in place of the review's.",
)
@click.option("--crop", is_flag=True, help="Leave out what lies outside the recording.")
@click.option("--dry-run", is_flag=True, help="Show what would change, and stop.")
@click.option("--yes", "-y", is_flag=True, help="Import without asking.")
@out_option
def command(
    path: Path,
    file: Path,
    listing: bool,
    tiers: tuple[str, ...],
    mapping: dict[str, EyeState | None],
    rest: str | None,
    pin: bool,
    offset: float | None,
    frame_offset: int | None,
    times: str | None,
    clock_start: str | None,
    crop: bool,
    dry_run: bool,
    yes: bool,
    out: Path | None,
) -> None:
    """Take ratings or labels into a review, as one step to undo.

    FILE is an ORS or KSS log, a sheet of frames, one of our own exports, or a file of ELAN, BORIS
    or OpenLABEL. Into a study FOLDER, FILE is one ratings log for all drives, or a table of
    blinks or of attributes.
    """
    choices = ImportOptions(
        mapping=mapping,
        tiers=tiers or None,
        fill_state=STATES[rest] if rest else None,
        pin=pin,
        offset_s=offset or 0.0,
        frame_offset=frame_offset or 0,
        offset_given=frame_offset is not None,
        time_format=TimeFormat(times) if times else None,
        clock_start=parse_clock_start(clock_start or ""),
        crop=crop,
    )
    if is_study(path) and not listing:
        from .import_study import import_into_study  # It loads all that a study needs.

        import_into_study(path, file, choices, dry_run=dry_run, yes=yes, out=out)
        return
    contents = run_with_progress(read_contents(file))
    if offset is not None and contents.uses_times:
        choices = replace(choices, offset_given=True)
    if listing:
        lines = [
            f"{tier}: {format_names(texts)}" for tier, texts in contents.count_labels().items()
        ]
        click.echo("\n".join(lines) or "The file has no tiers of labels.")
        return
    folder = find_review(review_folder(path, out) if out and path.is_file() else path)
    with Review.open(folder, read_only=dry_run) as review:
        if not dry_run:
            review.require_editable("import")
        plan = run_with_progress(plan_import(review.state, contents, choices))
        warn(file.name, plan.warnings)
        click.echo("\n".join(plan.changes))
        if dry_run or plan.is_empty:
            return
        if not yes:
            if not sys.stdin.isatty():
                raise LidwatchError(f"{file}: nothing was imported; use --yes to make the changes")
            click.confirm(f"Make these changes to {review.state.name}?", abort=True)
        plan.apply(review)
        click.echo("Imported. One Undo in the window takes it back.")
