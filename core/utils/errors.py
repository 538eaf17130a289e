"""Errors that are shown to the user as one line instead of a traceback."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

MALFORMED = ValueError, TypeError, LookupError, ArithmeticError, RecursionError
"""What parsing damaged stored data raises. `AttributeError` is left out because it means a bug."""


class LidwatchError(Exception):
    """An expected failure. Its message is one line: the file, the cause and any remedy."""

    def __str__(self) -> str:
        # Text from an untrusted file must not break the line or send codes to the terminal.
        return re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", super().__str__())


class NewerFormatError(LidwatchError):
    """A file from a newer Lidwatch. Unlike a damaged file, it is never rebuilt or overwritten."""

    def __init__(self, path: Path, version: int) -> None:
        super().__init__(path, version)

    def __str__(self) -> str:
        return "{}: made by a newer Lidwatch (format {}); upgrade to open it".format(*self.args)


@contextmanager
def wrap_os_error(path: Path, action: str) -> Iterator[None]:
    """Turn an `OSError` into a `LidwatchError` such as "PATH: cannot ACTION: permission denied"."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise LidwatchError(f"{path}: cannot {action}: {cause[:1].lower()}{cause[1:]}") from error
