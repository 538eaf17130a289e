"""`lidwatch [PATH]`: open the window."""

from difflib import get_close_matches
from pathlib import Path

import click

from ..core.study.batch import is_study
from ..core.utils import LidwatchError, wrap_os_error
from ..gui.app import run_window
from .main import COMMANDS
from .options.recording import fps_option
from .terminal import PATH, out_option


@click.command("open", context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
@click.argument("path", type=PATH, required=False)
@out_option
@fps_option
@click.option("--blind", is_flag=True, help="Open a study for a second reviewer to label blind.")
@click.pass_context
def command(
    context: click.Context, path: Path | None, out: Path | None, fps: float | None, blind: bool
) -> None:
    """Open the window on a recording, a review or a folder of them (the default)."""
    if path:
        with wrap_os_error(path, "open"):
            missing = not path.exists()
        if missing:
            hint = "".join(
                f"; did you mean {c}?" for c in get_close_matches(str(path), COMMANDS, 1)
            )
            raise LidwatchError(f"{path}: no such file or command{hint}")
    if context.args:
        raise click.UsageError(f"The window opens one path, so cannot use {context.args[0]}")
    if blind and not (path and is_study(path)):
        raise click.UsageError("--blind is for a folder of recordings; see lidwatch agreement.")
    context.exit(run_window(path, out=out, fps=fps, blind=blind))
