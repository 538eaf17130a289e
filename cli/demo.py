"""`lidwatch demo`: draw a synthetic drive and open or analyse it."""

from pathlib import Path

import click

from ..gui.app import run_window
from .terminal import PATH, run_with_progress


@click.command("demo")
@click.option("--out", type=PATH, metavar="DIR", help="Keep the drive here, not in the cache.")
@click.option("--no-window", is_flag=True, help="Draw and analyse it, and say where it is.")
@click.pass_context
def command(context: click.Context, out: Path | None, no_window: bool) -> None:
    """Draw a synthetic driver who grows drowsy, with the road, speed and warnings."""
    if not no_window:
        context.exit(run_window(demo=True, out=out))
    # Imported here, so that the window does not wait for them.
    from ..core.study import generate_demo
    from .analyze import command as analyze

    context.invoke(analyze, inputs=[run_with_progress(generate_demo(out))])
