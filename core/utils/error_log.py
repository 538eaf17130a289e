"""Log unexpected exceptions and native crashes, with the details that a bug report needs."""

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
    """Log an exception once, and return the log's path, or None if it cannot be written."""
    signature = error_signature(error)
    if signature not in _logged:
        now = datetime.now().astimezone()
        path = log_folder() / f"faults-{now:%Y-%m-%d}.log"
        with suppress(OSError):
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("a", encoding="utf-8", errors="backslashreplace") as log:
                log.write(f"{now:%Y-%m-%d %H:%M:%S %z}\n{format_error_report(error)}\n")
            _logged[signature] = path
    return _logged.get(signature)


def enable_crash_log() -> None:
    """Write every thread's stack to the crash log if this process crashes."""
    with suppress(OSError):
        log_folder().mkdir(parents=True, exist_ok=True)
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND
        faulthandler.enable(os.open(log_folder() / CRASH_LOG, flags, 0o666))


def error_signature(error: BaseException) -> Hashable:
    """Return a key that is equal for repeats of an error, even if their messages differ."""
    frames = traceback.walk_tb(error.__traceback__)
    lines = tuple((frame.f_code.co_filename, line) for frame, line in frames)
    return type(error), lines, tuple(getattr(error, "__notes__", ()))


def summarise_error(error: BaseException) -> str:
    """Return an exception's type and the first line of its message."""
    first_line = str(error).strip().partition("\n")[0][:300]
    return f"{type(error).__name__}: {first_line}" if first_line else type(error).__name__


def describe_log_location(log: Path | None) -> str:
    """Return a sentence, with no full stop, on where `log_error` wrote the details."""
    return f"The details are in {log}" if log else f"No log could be written in {log_folder()}"


def format_error_report(error: BaseException) -> str:
    """Return the traceback, the platform and the versions of the dependencies."""
    system = f"Python {platform.python_version()} on {platform.platform()}"
    return (
        f"{''.join(traceback.format_exception(error))}\n{system}\n{', '.join(_list_versions())}\n"
    )


def _list_versions() -> list[str]:
    from importlib import metadata  # Slow to import, and this module loads at every start.

    required = [re.split(r"[^\w.-]", each)[0] for each in metadata.requires("lidwatch") or []]
    versions = []
    for name in dict.fromkeys(["lidwatch", *required]):
        with suppress(metadata.PackageNotFoundError):
            versions.append(f"{name} {metadata.version(name)}")
    return versions
