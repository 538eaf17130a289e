"""`lidwatch demo`: draw a synthetic drive, or simulate a study, and open or analyse it."""

from pathlib import Path

import click

from ..gui.app import run_window
from .terminal import PATH, run_with_progress


@click.command("demo")
@click.option("--study", is_flag=True, help="Simulate a study of 24 drives, and open its overview.")
@click.option("--out", type=PATH, metavar="DIR", help="Keep the demo here, not in the cache.")
@click.option("--no-window", is_flag=True, help="Draw and analyse it, and say where it is.")
@click.pass_context
def command(context: click.Context, study: bool, out: Path | None, no_window: bool) -> None:
    """Draw a synthetic driver who grows drowsy, with the road, speed and warnings."""
    if not no_window:
        context.exit(
            run_window(demo_study=True, out=out) if study else run_window(demo=True, out=out)
        )
    # Imported here, so that the window does not wait for them.
    from ..core.study import generate_demo, generate_demo_study
    from .analyze import command as analyze

    if study:
        click.echo(f"{run_with_progress(generate_demo_study(out))}: a simulated study")
    else:
        context.invoke(analyze, inputs=[run_with_progress(generate_demo(out))])
