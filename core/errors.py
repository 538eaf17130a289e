"""Failures that are explained to the user instead of being shown as a traceback."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LidwatchError(Exception):
    """Its message is one line that names the file and the cause."""


@contextmanager
def explained(path: Path, doing: str) -> Iterator[None]:
    """Turn an `OSError` into "PATH: cannot DOING: no space left on device"."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise LidwatchError(f"{path}: cannot {doing}: {cause[:1].lower()}{cause[1:]}") from error
