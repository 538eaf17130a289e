"""`lidwatch train eye-net`: rebuild the eye net from public data."""

from pathlib import Path

import click

from ...core.utils import require
from ..terminal import PATH, ask_before_replacing, overwrite_option, run_with_progress


@click.command("eye-net")
@click.argument("data", type=PATH)
@click.option("--out", type=PATH, metavar="FILE", required=True, help="The LiteRT file to write.")
@click.option("--steps", type=click.IntRange(20), default=36000, help="The number of batches.")
@click.option(
    "--held-out", type=PATH, metavar="DIR", help="Also write nets that each leave out some people."
)
@click.option("--seed", type=click.IntRange(0), default=0, help="The random seed.")
@overwrite_option
def command(
    data: Path, out: Path, steps: int, held_out: Path | None, seed: int, overwrite: bool
) -> None:
    """Rebuild the eye net from the public data in the folder DATA."""
    for module in "torch", "skimage", "tflite":
        require("training the eye net", module)
    from ...core.training.eye_net import fit_eye_net

    ask_before_replacing([out], overwrite)
    run_with_progress(fit_eye_net(data, out, steps, seed, held_out))
    click.echo(out)
