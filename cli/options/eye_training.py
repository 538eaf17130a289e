"""The options and the command frames of the eye classifiers that learn from labelled frames."""

from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from ...core.training.eye_options import ADABOOST, EyeLabels, EyeOptions, PatchOptions
from ...core.utils import MAX_TREES
from ..terminal import PATH, overwrite_option
from .training import SEEDS, combine_options, rounds_option, run_and_report

BLINK_SET_FILES = "clips.csv", "blinks.csv"

_shared_options = combine_options(
    click.argument("paths", type=PATH, nargs=-1, required=True),
    click.option(
        "--out", type=PATH, metavar="DIR", help="The folder for the report. Default: a new one."
    ),
    click.option("--name", default="", help="The name of the model."),
    click.option(
        "--frames",
        type=click.Choice([each.value for each in EyeLabels]),
        default=EyeLabels.CHECKED.value,
        show_default=True,
        callback=lambda _context, _parameter, value: EyeLabels(value),
        help="The frames of a review to learn from: those in or beside what was checked, only"
        " those that were labelled, or all.",
    ),
    click.option("--seed", type=SEEDS, default=0, metavar="N", help="The random seed."),
    overwrite_option,
)

eye_forest_options = combine_options(
    _shared_options,
    click.option(
        "--trials",
        type=click.IntRange(0),
        default=0,
        help="Search this many settings with Optuna. Without it, reviews get the published"
        " settings, and a blink set the shipped ones.",
    ),
    click.option(
        "--most-trees",
        type=click.IntRange(1, MAX_TREES),
        default=40,
        show_default=True,
        help="The largest forest that the search may try.",
    ),
    click.option("--reviews", is_flag=True, help="Learn from the reviews in a blink set's folder."),
    click.option("--work", type=PATH, metavar="DIR", help="Cache a blink set's analyses here."),
)


def find_blink_set(paths: tuple[Path, ...], reviews: bool, *own_options: str) -> Path | None:
    """Return the folder of labelled clips that `paths` names, or None if they stand for reviews.

    `own_options` apply to a blink set alone. An option that would be ignored is refused.
    """
    is_set = len(paths) == 1 and all((paths[0] / name).is_file() for name in BLINK_SET_FILES)
    is_set = is_set and not reviews
    context = click.get_current_context()
    for name in ("name", "frames") if is_set else ("work", *own_options):
        if context.get_parameter_source(name) is not ParameterSource.DEFAULT:
            blink_set = f"a blink set: one folder with {' and '.join(BLINK_SET_FILES)}"
            raise click.UsageError(f"--{name} is for {'--reviews' if is_set else blink_set}.")
    return paths[0] if is_set else None


def train_on_reviews(
    paths: tuple[Path, ...], options: EyeOptions, out: Path | None, overwrite: bool
) -> None:
    """Run the experiment, and say how to use its classifier."""
    folder = f"{options.experiment}-{'study' if options.full else 'report'}"
    key = run_and_report(paths, options, out, folder, overwrite).key
    click.echo(f"To use it: lidwatch rerun REVIEW --classifier {key}")


def make_patch_command(kind: str, title: str, full: bool) -> click.Command:
    """Return the command that trains one of the patch classifiers on reviews."""

    @_shared_options
    @click.option(
        "--patches",
        type=click.IntRange(100, 8000),
        default=PatchOptions.patches,
        show_default=True,
        help="The most eye patches to cut from the recordings.",
    )
    def command(paths: tuple[Path, ...], out: Path | None, overwrite: bool, **values: Any) -> None:
        train_on_reviews(paths, PatchOptions(kind, full=full, jobs=1, **values), out, overwrite)

    tested = "each driver left out in turn" if full else "three folds of drivers"
    about = (
        f"Fit {title} to reviewed drives, and test it on {tested}.\n\nPATHS are reviews,"
        " recordings, or folders that hold them. Each needs a driver id and its video."
    )
    return click.command(kind, help=about)(rounds_option(command) if kind == ADABOOST else command)
