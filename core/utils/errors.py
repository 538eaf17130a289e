"""Errors that are shown to the user as one line instead of a traceback."""

import errno
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

Failure = TypeVar("Failure", bound=BaseException)

MALFORMED = ValueError, TypeError, LookupError, ArithmeticError, RecursionError
"""What parsing damaged stored data raises. `AttributeError` is left out because it means a bug."""
LOW_MEMORY_WORDS = (
    "Insufficient memory",  # OpenCV
    "can't start new thread",
    "failed to map segment from shared object",  # A library that is being imported
)
LOW_MEMORY = (
    "there is not enough memory. Close other programs, use fewer cores, or split the input."
    " Every correction is kept"
)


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


def _is_low_memory(error: BaseException) -> bool:
    """Return whether an error means that memory ran out. Each library has its way to say so."""
    if isinstance(error, OSError) and error.errno == errno.ENOMEM:
        return True
    return isinstance(error, MemoryError) or any(words in str(error) for words in LOW_MEMORY_WORDS)


def explain_low_memory(error: Failure, task: str = "Lidwatch") -> Failure | LidwatchError:
    """Return an error for the user if memory ran out, which is no bug, and else `error` itself."""
    if isinstance(error, LidwatchError) or not _is_low_memory(error):
        return error
    return LidwatchError(f"{task} stopped: {LOW_MEMORY}")


@contextmanager
def wrap_os_error(path: Path, action: str) -> Iterator[None]:
    """Turn an `OSError` into a `LidwatchError` such as "PATH: cannot ACTION: permission denied"."""
    try:
        yield
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else str(error)
        raise LidwatchError(f"{path}: cannot {action}: {cause[:1].lower()}{cause[1:]}") from error
