"""The log of Lidwatch's own faults: errors that nobody foresaw, and crashes of native code."""

import faulthandler
import os
import platform
import re
import traceback
from collections.abc import Hashable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from platformdirs import user_log_path

CRASH_LOG = "crashes.log"
_logged: dict[Hashable, Path] = {}


def log_folder() -> Path:
    return user_log_path("lidwatch", appauthor=False)


def log_error(error: BaseException) -> Path | None:
    """The log that holds it, or None if that cannot be written. A repeat is written only once."""
    place = error_signature(error)
    if place not in _logged:
        now = datetime.now().astimezone()
        path = log_folder() / f"faults-{now:%Y-%m-%d}.log"
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
                log.write(f"{now:%Y-%m-%d %H:%M:%S %z}\n{format_error_report(error)}\n")
            _logged[place] = path
    return _logged.get(place)


def enable_crash_log() -> None:
    """Should this process crash, what each of its threads was doing goes into the crash log."""
    with suppress(OSError):
        log_folder().mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        faulthandler.enable(os.open(log_folder() / CRASH_LOG, flags, 0o666))


def error_signature(error: BaseException) -> Hashable:
    """The same for each repeat of a fault, whose message may differ by a frame number."""
    steps = traceback.walk_tb(error.__traceback__)
    lines = tuple((frame.f_code.co_filename, line) for frame, line in steps)
    return type(error), lines, tuple(getattr(error, "__notes__", ()))


def summarise_error(error: BaseException) -> str:
    first_line = str(error).strip().partition("\n")[0][:300]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


def describe_log_location(log: Path | None) -> str:
    return f"The details are in {log}" if log else f"No log could be written in {log_folder()}"


def format_error_report(error: BaseException) -> str:
    system = f"Python {platform.python_version()} on {platform.platform()}"
    return f"{''.join(traceback.format_exception(error))}\n{system}\n{', '.join(_versions())}\n"


def _versions() -> list[str]:
    from importlib import metadata  # Slow to import, and this module is part of every start.

    needs = [re.split(r"[^\w.-]", need)[0] for need in metadata.requires("lidwatch") or []]
    versions = []
    for name in dict.fromkeys(["lidwatch", *needs]):
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return versions
