"""`lidwatch import FOLDER FILE`: take ratings, blinks or attributes into a whole study."""

import sys
from pathlib import Path

import click

from ..core.exchange.importing import ImportOptions
from ..core.study import AttributeTable, DriveAttributes, Study
from ..core.study.blink_labels import holds_blinks, plan_study_import
from ..core.study.ratings_log import holds_ratings
from ..core.utils import LidwatchError, format_count
from .terminal import run_with_progress, warn


def import_into_study(
    folder: Path, file: Path, choices: ImportOptions, *, dry_run: bool, yes: bool, out: Path | None
) -> None:
    """Show what a file would change in a study and, once that is confirmed, change it."""

    def confirm() -> None:
        if not yes:
            if not sys.stdin.isatty():
                raise LidwatchError(f"{file}: nothing was imported; use --yes to make the changes")
            click.confirm(f"Make these changes to {study.name}?", abort=True)

    if choices.clock_start:
        raise click.UsageError("--clock-start is for one review; set each drive's clock instead.")
    study = Study(folder, out)
    drives = run_with_progress(study.read_drives(save=not dry_run))
    if not drives:
        raise LidwatchError(f"{folder}: is not a review, and holds no recording or review")
    if not (holds_blinks(file) or holds_ratings(file)):
        applied = DriveAttributes(AttributeTable.read_to_import(file), drives)
        warn(file.name, applied.notices)
        click.echo(applied.describe_import(AttributeTable.load(study.home)))
        if not dry_run:
            confirm()
            AttributeTable.load(study.home).merged(applied.table).save(study.home)
            click.echo("Imported.")
        return
    plan = run_with_progress(plan_study_import(file, drives, choices))
    warn(file.name, plan.warnings)
    click.echo("\n".join(plan.changes))
    if plan.parts and not dry_run:
        confirm()
        failures = run_with_progress(plan.apply())
        done = format_count(len(plan.parts) - len(failures), "drive")
        click.echo(f"Imported into {done}. One Undo in each takes it back.")
        warn("Error", failures)
        if failures:
            click.get_current_context().exit(1)
