"""`lidwatch evaluate patches`: compare the patch classifiers on labelled eye images."""

from pathlib import Path

import click

from ...core.utils import wrap_os_error
from ..options.training import rounds_option
from ..terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress


@click.command("patches")
@click.argument("source", type=PATH, metavar="INPUT")
@click.option("--out", type=PATH, metavar="DIR", required=True, help="The folder for the results.")
@rounds_option
@click.option(
    "--candidates",
    "percents",
    type=click.IntRange(1, 100),
    metavar="PERCENT",
    multiple=True,
    default=(1, 10),
    show_default=True,
    help="The percentage of pixel pairs that AdaBoost tries in a round. Repeat it for more runs.",
)
@overwrite_option
def command(
    source: Path, out: Path, rounds: int, percents: tuple[int, ...], overwrite: bool
) -> None:
    """Compare the patch classifiers of Liu, Tan and Chen.

    INPUT is an .npz file with images and is_open (and optionally is_test and group), or a folder
    with images in open/ and closed/, optionally under train/ and test/.
    """
    from ...core.training.patches import (
        evaluate_patch_classifiers,
        list_patch_report_paths,
        load_patch_split,
        write_patch_report,
    )

    split = load_patch_split(source)
    ask_before_replacing(list_patch_report_paths(out), overwrite)
    with wrap_os_error(out, "write"):
        out.mkdir(parents=True, exist_ok=True)
    results = run_with_progress(evaluate_patch_classifiers(split, rounds, sorted(set(percents))))
    click.echo(f"{write_patch_report(results, out)}\n\nTables, ROC curves and errors are in {out}")
