"""`lidwatch export`: write a review's tables, labels, report and clips."""

from pathlib import Path
from typing import Any

import click

from ..core.exchange import (
    MaskedReview,
    describe_key,
    exclude_provenance_files,
    find_existing_files,
    open_masked,
)
from ..core.exchange.exporting import FORMATS
from ..core.review import Review
from ..core.review.storage import find_review
from ..core.study.batch import is_study
from .export_images import list_image_folders, plan_images
from .export_study import export_study, refuse_study_options, study_options
from .options.clips import Command, clip_options
from .terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress, warn


def format_options(command: Command) -> Command:
    """Add an option for each export format to a command."""
    for name, format in reversed(FORMATS.items()):
        text = f"{format.description} ({' or '.join(format.suffixes)})."
        option = click.option(f"--{name}", type=PATH, metavar="FILE", multiple=True, help=text)
        command = option(command)
    return command


@click.command("export")
@click.argument("path", type=PATH, metavar="REVIEW|FOLDER")
@study_options
@format_options
@clip_options
@overwrite_option
def command(path: Path, overwrite: bool, **options: Any) -> None:
    """Write tables, labels, a report and clips.

    REVIEW is a review folder, or a recording with its review beside it.
    FOLDER is a study, which gives --summary, --drivers, --events, --report and --clips.
    """
    if is_study(path):
        export_study(path, overwrite, options)
        return
    refuse_study_options(options)
    asked = [(format, target) for name, format in FORMATS.items() for target in options.pop(name)]
    with Review.open(find_review(path), read_only=True) as opened:
        review = opened.state
        if options["mask"]:
            shared = [*(target.parent for _, target in asked), *list_image_folders(options)]
            shared += [options["plots"].parent] if options["plots"] else []
            review = open_masked(review, shared, options["key"])
        # Clips come first, so that a report can link to them.
        exports = plan_images(review, options)
        exports += [
            format.linking(options["clips"]).plan(review, target) for format, target in asked
        ]
        if not exports:
            raise click.UsageError("Say what to export, such as --events, --xlsx or --clips.")
        paths = [path for export in exports for path in export.paths]
        ask_before_replacing(find_existing_files(paths), overwrite)

        warn(opened.state.name, opened.state.notices)
        for export in exports:
            run_with_progress(export.job)
            for written in exclude_provenance_files(export.paths):
                click.echo(written)
        if isinstance(review, MaskedReview):
            warn(opened.state.name, [describe_key(review.pseudonyms)])
