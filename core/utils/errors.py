"""Failures that are explained to the user instead of being shown as a traceback."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class LidwatchError(Exception):
    """Its message is one line that names the file and the cause."""

    def __str__(self) -> str:
        """A name from a stranger's file must not break the line, or command the terminal."""
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", super().__str__())


class NewerFormatError(LidwatchError):
    """Unlike a damaged file, such a one is never rebuilt or written to."""

    def __init__(self, path: Path, version: int) -> None:
        super().__init__(path, version)

    def __str__(self) -> str:
        return "{}: made by a newer Lidwatch (format {}); upgrade to open it".format(*self.args)


MALFORMED = (ValueError, TypeError, LookupError, AttributeError, ArithmeticError, RuntimeError)
"""What making sense of stored data raises if it is not as it was written."""


@contextmanager
def wrap_os_error(path: Path, action: str) -> Iterator[None]:
    """Turn an `OSError` into "PATH: cannot DOING: no space left on device"."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise LidwatchError(f"{path}: cannot {action}: {cause[:1].lower()}{cause[1:]}") from error
