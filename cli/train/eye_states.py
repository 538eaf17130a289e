"""`lidwatch train eye-states`: rebuild the temporal model from public data."""

from pathlib import Path

import click

from ..terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress


@click.command("eye-states")
@click.argument("data", type=PATH)
@click.option(
    "--held-out",
    type=PATH,
    metavar="DIR",
    required=True,
    help="The held-out nets that train eye-net wrote.",
)
@click.option("--work", type=PATH, metavar="DIR", required=True, help="Keeps the measured clips.")
@click.option("--out", type=PATH, metavar="FILE", required=True, help="The JSON file to write.")
@overwrite_option
def command(data: Path, held_out: Path, work: Path, out: Path, overwrite: bool) -> None:
    """Rebuild the temporal model from the labelled clips in the folder DATA."""
    from ...core.training.eye_states import fit_eye_states

    ask_before_replacing([out], overwrite)
    run_with_progress(fit_eye_states(data, held_out, work, out))
    click.echo(out)
