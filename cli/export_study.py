"""`lidwatch export FOLDER`: write a study's summary table and clips."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..core.exchange import exclude_provenance_files, find_existing_files
from ..core.study import INDEX_NAME, ClipOptions, Study, StudyClips, plan_summary_table
from ..core.utils import LidwatchError, format_count
from .export_images import warn_of_left_out, warn_of_leftovers, warn_of_unmasked
from .options.clips import make_event_filter
from .terminal import ask_before_replacing, run_with_progress, warn

FILTER_OPTIONS = "kinds", "statuses", "min_length", "max_length"
LEAD_OPTIONS, RENDER_OPTIONS = ("lead_in", "lead_out"), ("burn_in", "mask", "reel")


def export_study(
    study: Study, summaries: Sequence[Path], overwrite: bool, options: dict[str, Any]
) -> None:
    """Write the summaries and clips that the command's options ask for."""
    _check_options(study, summaries, options)
    event_filter = make_event_filter(*(options[name] for name in FILTER_OPTIONS))
    leads_s = options["lead_in"], options["lead_out"]
    clip_options = ClipOptions(event_filter, leads_s, *(options[name] for name in RENDER_OPTIONS))
    clips = options["clips"] and StudyClips(study, clip_options, options["clips"])

    drives = run_with_progress(study.read_drives(save=False))
    if not drives:
        raise LidwatchError(f"{study.folder}: is not a review, and holds no recording or review")
    if not any(drive.review for drive in drives):
        where = f"under {study.out}" if study.out else "beside it; analyse them, or give --out"
        raise LidwatchError(f"{study.folder}: none of its recordings has a review {where}")
    tables = [plan_summary_table(study, drives, path) for path in summaries]
    if clips:
        run_with_progress(clips.plan(drives))
    paths = [path for export in (*tables, clips) if export for path in export.paths]
    ask_before_replacing(find_existing_files(paths), overwrite)

    for table in tables:
        run_with_progress(table.job)
        click.echo(exclude_provenance_files(table.paths)[0])
    if blank := [d for d in drives if tables and not (d.metrics and d.metrics.usable is not None)]:
        warn(
            study.name,
            [f"No results for {format_count(len(blank), 'drive')}; see the status column."],
        )
    if clips:
        _write_clips(clips)


def _check_options(study: Study, summaries: Sequence[Path], options: dict[str, Any]) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        if name not in options or context.get_parameter_source(name) is ParameterSource.DEFAULT:
            continue
        if name not in ("clips", *FILTER_OPTIONS, *LEAD_OPTIONS, *RENDER_OPTIONS):
            raise LidwatchError(
                f"{study.folder}: is not a review, which {option.opts[0]} needs;"
                " a study takes --summary and --clips"
            )
        if not options["clips"]:
            raise click.UsageError(f"{option.opts[0]} needs --clips DIR.")
    if not (summaries or options["clips"]):
        raise click.UsageError("Say what to export of the study: --summary FILE or --clips DIR.")


def _write_clips(clips: StudyClips) -> None:
    run_with_progress(clips.write())
    click.echo(f"{clips.folder / INDEX_NAME}: {format_count(clips.clips, 'clip')}")
    warn_of_leftovers(clips.folder, clips.leftovers)
    warn_of_left_out(clips.study.name, clips.possible_left_out)
    if clips.options.masked:
        warn_of_unmasked(clips.folder)
    warn("Error", clips.failures)
    if clips.failures:
        click.get_current_context().exit(1)
