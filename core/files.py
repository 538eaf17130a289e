"""Writing a file so that it is either whole or not there."""

import os
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from .errors import explained


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Give a draft path to write to, which replaces `path` only if the block succeeds."""
    draft = path.with_name(f".{secrets.token_hex(4)}.part{path.suffix}")
    try:
        with explained(path, "write"):
            path.parent.mkdir(parents=True, exist_ok=True)
            yield draft
            with draft.open("r+b") as file:
                os.fsync(file.fileno())
            draft.replace(path)
    finally:
        with suppress(OSError):
            draft.unlink()
