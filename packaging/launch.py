"""Where the bundle starts: as Lidwatch, or as a worker that Lidwatch has started."""

import multiprocessing
import os
import sys
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

from lidwatch.core.utils.error_log import enable_crash_log


def supply_streams() -> None:
    """A windowed program on Windows has none."""
    for name, mode in ("stdin", "r"), ("stdout", "w"), ("stderr", "w"):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode, encoding="utf-8"))  # noqa: PTH123, SIM115


def restore_environment() -> None:
    """A browser or a file manager that we open must not load the bundle's libraries."""
    for name in "QT_PLUGIN_PATH", "QML2_IMPORT_PATH":
        os.environ.pop(name, None)
    if sys.platform == "linux":
        # This process's loader has read it already, and each worker is told to set it afresh.
        os.environ.pop("LD_LIBRARY_PATH", None)
        if original := os.environ.pop("LD_LIBRARY_PATH_ORIG", None):
            os.environ["LD_LIBRARY_PATH"] = original
        os.environ["PYINSTALLER_RESET_ENVIRONMENT"] = "1"


def reuse_font_cache() -> None:
    """PyInstaller gives Matplotlib a new folder at each start, so it would list all fonts again."""
    with suppress(OSError):
        Path(os.environ["MPLCONFIGDIR"]).rmdir()
    os.environ["MPLCONFIGDIR"] = str(user_cache_path("lidwatch", appauthor=False) / "matplotlib")


if __name__ == "__main__":
    supply_streams()
    restore_environment()
    reuse_font_cache()
    enable_crash_log()
    multiprocessing.freeze_support()

    from lidwatch.cli.main import main

    main(prog_name="lidwatch")
