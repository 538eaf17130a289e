"""`lidwatch validate`: score a vehicle's warnings against confirmed closures and KSS ratings."""

from pathlib import Path
from typing import Any

import click

from ..core.exchange import find_existing_files
from ..core.study.exporting import ValidationExport
from ..core.study.validation import (
    DISCLAIMER,
    SETTINGS,
    ValidationSettings,
    list_validation_answers,
    list_validation_caveats,
)
from ..core.utils import LidwatchError
from .export_study import report_clips
from .options.clips import Command
from .options.study import choice_options, mention_key, read_snapshot
from .terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress, warn


def setting_options(command: Command) -> Command:
    """Add an option for each number of the scoring."""
    for setting in reversed(SETTINGS):
        flag = setting.name.replace("_", "-")
        text = f"{setting.label}.  [default: {setting.format(ValidationSettings())}]"
        if setting.kind is bool:
            option = click.option(f"--{flag}/--no-{flag}", default=None, help=text)
        elif setting.kind is tuple:
            option = click.option(f"--{flag}", metavar="TYPE", multiple=True, help=text)
        else:
            option = click.option(f"--{flag}", type=setting.kind, metavar="N", help=text)
        command = option(command)
    return command


@click.command("validate")
@click.argument("folder", type=PATH)
@click.option(
    "--json", "json_paths", type=PATH, metavar="FILE", multiple=True, help="Every result, as JSON."
)
@click.option(
    "--report",
    "reports",
    type=PATH,
    metavar="FILE",
    multiple=True,
    help="A report (.html or .pdf), with a clip of every miss in FILE-misses.",
)
@click.option("--clips", type=PATH, metavar="DIR", help="Cut the clips of the misses here.")
@click.option("--no-clips", is_flag=True, help="Cut no clips for the report.")
@choice_options
@click.option("--mask", is_flag=True, help="Use pseudonyms, and show only the eyes in clips.")
@click.option(
    "--key",
    type=PATH,
    metavar="FILE",
    help="Keep the key to the pseudonyms here, not beside the reviews.",
)
@overwrite_option
@setting_options
def command(
    folder: Path, json_paths: tuple[Path, ...], reports: tuple[Path, ...], **options: Any
) -> None:
    """Score a warning system against confirmed closures and KSS.

    FOLDER is a study whose drives have warning logs attached. A number that is given here holds
    for this run, in place of the one that was set for the study in the window.
    """
    clips = options["clips"]
    if clips and options["no_clips"]:
        raise click.UsageError("Give --clips or --no-clips, not both.")
    if reports and not (clips or options["no_clips"]):
        clips = reports[0].with_name(f"{reports[0].stem}-misses")
    shared = [*(path.parent for path in (*json_paths, *reports)), *filter(None, [clips])]
    snapshot = read_snapshot(folder, options, shared)
    given = {s.name: options[s.name] for s in SETTINGS if options[s.name] not in (None, ())}
    export = ValidationExport(
        snapshot, ValidationSettings.load(snapshot.study.home).changed(**given)
    )
    if not export.validation.included.any():
        raise LidwatchError(
            f"{folder}: no fully analysed drive has a warning log; add one to each with"
            " lidwatch attach REVIEW FILE --as warnings"
        )
    run_with_progress(export.plan(json_paths, reports, clips))
    ask_before_replacing(find_existing_files(export.paths), options["overwrite"])

    for question, answer in list_validation_answers(export.validation):
        click.echo(f"{question}: {answer}")
    click.echo(DISCLAIMER)
    warn(snapshot.study.name, list_validation_caveats(export.validation))
    run_with_progress(export.write())
    for path in *json_paths, *reports:
        click.echo(path)
    mention_key(snapshot)
    if export.clips:
        report_clips(export.clips)
