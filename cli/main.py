"""The `lidwatch` command. Each subcommand is imported only when it is asked for."""

import gc
import io
import os
import sys
import threading
from typing import Any

import click

from ..core.utils import LidwatchError, error_log, explain_low_memory
from .lazy_group import LazyGroup

COMMANDS = (
    *("open", "demo", "analyze", "group", "rerun", "attach", "import", "export", "convert"),
    *("validate", "tags", "reviewer", "agreement", "models", "train", "evaluate"),
)
GC_THRESHOLD = 20_000
"""Objects between garbage collections. At Python's default they slow the imports at start-up."""


class MainGroup(LazyGroup):
    """The top-level command: opens the window by default, and prints errors in one line."""

    def __call__(self, *args: Any, **options: Any) -> Any:
        """Set up error logging and the output encoding, then run the command."""
        error_log.enable_crash_log()
        gc.set_threshold(GC_THRESHOLD)
        sys.excepthook = lambda _kind, error, _trace: _report_unexpected_error(error)
        threading.excepthook = lambda args: _report_unexpected_error(
            args.exc_value or args.exc_type()
        )
        # Redirected on Windows, it has a code page that cannot spell every file's name.
        if isinstance(sys.stdout, io.TextIOWrapper) and sys.stdout.errors == "strict":
            sys.stdout.reconfigure(errors="backslashreplace")
        return super().__call__(*args, **options)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args[:1] == ["analyze"]:  # NumPy's idle threads would spin as it is imported.
            os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
        named = args and args[0] in (*COMMANDS, "-h", "--help", "--version")
        return super().parse_args(ctx, args if named else ["open", *args])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except Exception as error:
            if isinstance(explained := explain_low_memory(error), LidwatchError):
                raise click.ClickException(str(explained)) from error
            raise


def _report_unexpected_error(error: BaseException) -> None:
    where = error_log.describe_log_location(error_log.log_error(error))
    summary = error_log.summarise_error(error)
    click.echo(f"Error: an internal error in Lidwatch ({summary}). {where}", err=True)


@click.group(
    cls=MainGroup,
    package=__package__,
    names=COMMANDS,
    subcommand_metavar="[PATH | COMMAND ...]",
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(package_name="lidwatch")
def main() -> None:
    """Find, review and export eye closures in driver video.

    With a recording, a review or the folder of a study as PATH, or with nothing, the window opens.
    """
