"""`lidwatch export FOLDER`"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ..core.errors import LidwatchError
from ..core.exchange.exporting.planned import in_the_way, without_origins
from ..core.study.all_clips import INDEX_NAME, AllClips, Cutting
from ..core.study.study import Study
from ..core.study.summary_table import plan_summary
from ..core.wording import counted
from .export_pictures import warn_of_leftovers, warn_of_unmasked
from .options.clips import wanted_events
from .terminal import ask_before_replacing, run, warn

FILTERS = "kinds", "statuses", "min_length", "max_length"
LEADS, LOOKS = ("lead_in", "lead_out"), ("burn_in", "mask", "reel")


def export_study(
    study: Study, summaries: Sequence[Path], overwrite: bool, options: dict[str, Any]
) -> None:
    _check(study, summaries, options)
    wanted = wanted_events(*(options[name] for name in FILTERS))
    leads_s = options["lead_in"], options["lead_out"]
    cutting = Cutting(wanted, leads_s, *(options[name] for name in LOOKS))
    clips = options["clips"] and AllClips(study, cutting, options["clips"])

    drives = run(study.drives(keep=False))
    if not drives:
        raise LidwatchError(f"{study.folder}: is not a review, and holds no recording or review")
    if not any(drive.review for drive in drives):
        where = f"under {study.out}" if study.out else "beside it; analyse them, or give --out"
        raise LidwatchError(f"{study.folder}: none of its recordings has a review {where}")
    tables = [plan_summary(study, drives, path) for path in summaries]
    if clips:
        run(clips.plan(drives))
    paths = [path for export in (*tables, clips) if export for path in export.paths]
    ask_before_replacing(in_the_way(paths), overwrite)

    for table in tables:
        run(table.job)
        click.echo(without_origins(table.paths)[0])
    if blank := [d for d in drives if tables and not (d.figures and d.figures.usable is not None)]:
        warn(study.name, [f"No figures for {counted(len(blank), 'drive')}; see the status column."])
    if clips:
        _write_clips(clips)


def _check(study: Study, summaries: Sequence[Path], options: dict[str, Any]) -> None:
    context = click.get_current_context()
    for option in context.command.params:
        name = option.name or ""
        if name not in options or context.get_parameter_source(name) is ParameterSource.DEFAULT:
            continue
        if name not in ("clips", *FILTERS, *LEADS, *LOOKS):
            raise LidwatchError(
                f"{study.folder}: is not a review, which {option.opts[0]} needs;"
                " a study takes --summary and --clips"
            )
        if not options["clips"]:
            raise click.UsageError(f"{option.opts[0]} needs --clips DIR.")
    if not (summaries or options["clips"]):
        raise click.UsageError("Say what to export of the study: --summary FILE or --clips DIR.")


def _write_clips(clips: AllClips) -> None:
    run(clips.write())
    click.echo(f"{clips.folder / INDEX_NAME}: {counted(clips.clips, 'clip')}")
    warn_of_leftovers(clips.folder, clips.leftovers)
    if clips.cutting.masked:
        warn_of_unmasked(clips.folder)
    warn("Error", clips.failures)
    if clips.failures:
        click.get_current_context().exit(1)
