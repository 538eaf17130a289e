"""`lidwatch export FOLDER`: write a study's tables, report and clips."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..core.exchange import find_existing_files
from ..core.study import INDEX_NAME, StudyClips, get_metric
from ..core.study.exporting import StudyExport
from ..core.utils import LidwatchError, format_count
from .export_images import warn_of_left_out, warn_of_leftovers, warn_of_unmasked
from .options.clips import CLIP_OPTION_NAMES, Command, make_clip_options
from .options.study import CHOICE_OPTION_NAMES, choice_options, mention_key, read_snapshot
from .terminal import PATH, ask_before_replacing, run_with_progress, warn

OWN_TABLES = {
    "summary": "a row for each drive",
    "drivers": "a row for each driver",
    "groups": "a row for each value of --by",
}
FILE_OPTION_NAMES = *OWN_TABLES, "events", "report"
STUDY_OPTION_NAMES = *OWN_TABLES, *CHOICE_OPTION_NAMES
TAKES = "--summary, --drivers, --groups, --events, --report or --clips"


def study_options(command: Command) -> Command:
    """Add the options that only a study takes to a command."""
    command = choice_options(command)
    for name, rows in reversed(OWN_TABLES.items()):
        text = f"Of a study: {rows} (.csv or .xlsx)."
        option = click.option(f"--{name}", type=PATH, metavar="FILE", multiple=True, help=text)
        command = option(command)
    return command


def refuse_study_options(options: dict[str, Any]) -> None:
    """Take a study's options out of those of one review, and raise if any was given."""
    if given := [name for name in STUDY_OPTION_NAMES if options.pop(name)]:
        raise click.UsageError(
            f"--{given[0]} is for a study: name a folder of recordings, or name the review folder,"
            " such as DIR/drive.mp4.lidwatch, without it."
        )


def export_study(folder: Path, overwrite: bool, options: dict[str, Any]) -> None:
    """Write what the command's options ask for."""
    files = [(name, path) for name in FILE_OPTION_NAMES for path in options[name]]
    _check_options(folder, options)
    clips = options["clips"] and (make_clip_options(options), options["clips"])
    if not (files or clips):
        raise click.UsageError(f"Say what to export of the study: {TAKES}.")
    shared = [*(path.parent for _, path in files), *filter(None, [options["clips"]])]
    snapshot = read_snapshot(folder, options, shared)
    export = StudyExport(snapshot, files, clips)
    run_with_progress(export.plan())
    ask_before_replacing(find_existing_files(export.paths), overwrite)

    run_with_progress(export.write())
    for _, path in files:
        click.echo(path)
    if files and (blank := sum(get_metric(drive, "usable") is None for drive in snapshot.drives)):
        text = f"No results for {format_count(blank, 'drive')}; see the summary's status column."
        warn(snapshot.study.name, [text])
    mention_key(snapshot)
    if export.clips:
        report_clips(export.clips)


def report_clips(clips: StudyClips) -> None:
    """Say what was cut, and exit with 1 if a drive gave no clips."""
    click.echo(f"{clips.folder / INDEX_NAME}: {format_count(clips.clips, 'clip')}")
    warn_of_leftovers(clips.folder, clips.leftovers)
    warn_of_left_out(clips.study.name, clips.possible_left_out)
    if clips.pseudonyms:
        warn_of_unmasked(clips.folder)
    warn("Error", clips.failures)
    if clips.failures:
        click.get_current_context().exit(1)


def _check_options(folder: Path, options: dict[str, Any]) -> None:
    for name, flag in _list_given(options):
        if name in CLIP_OPTION_NAMES:
            if not options["clips"]:
                raise click.UsageError(f"{flag} needs --clips DIR.")
        elif name not in (*FILE_OPTION_NAMES, *CHOICE_OPTION_NAMES, "clips", "mask", "key"):
            raise LidwatchError(
                f"{folder}: is not a review, which {flag} needs; a study takes {TAKES}"
            )
    if options["groups"] and not options["by"]:
        raise click.UsageError("--groups needs --by ATTRIBUTE.")


def _list_given(options: dict[str, Any]) -> Iterator[tuple[str, str]]:
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        if name in options and context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            yield name, option.opts[0]
