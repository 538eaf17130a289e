"""Write, move and remove files so that a crash never leaves half of one."""

import os
import re
import secrets
import shutil
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, gettempdir

from .errors import LidwatchError, wrap_os_error

DRAFT_SUFFIX = ".lidwatch-part"
DRAFT = re.compile(rf"\.\w{{8}}{re.escape(DRAFT_SUFFIX)}")
ABANDONED_AFTER_S = 24 * 3600
"""A draft this old is no longer being written, even if a file server's clock is wrong."""
RETRY_FOR_S, RETRY_EVERY_S = 3.0, 0.02


@contextmanager
def atomic_write(path: Path, make_folder: bool = True) -> Iterator[Path]:
    """Yield a temporary path (a draft) that replaces `path` only if the block succeeds."""
    with atomic_write_together(path, make_folder=make_folder) as (draft,):
        yield draft


@contextmanager
def atomic_write_together(
    path: Path, *companions: Path, make_folder: bool = True
) -> Iterator[list[Path]]:
    """Yield a draft for `path` and for each companion, and then replace them all.

    However this is interrupted, `path` never exists beside companions from another write.
    """
    drafts = {each: _draft_path(each) for each in (path, *companions)}
    try:
        with wrap_os_error(path, "write"):
            if make_folder:
                path.parent.mkdir(parents=True, exist_ok=True)
            remove_stale_drafts(path.parent)
            yield list(drafts.values())
            for draft in drafts.values():
                with draft.open("r+b") as file:
                    os.fsync(file.fileno())
        if companions:
            remove(path)
        for target, draft in reversed(drafts.items()):
            move(draft, target)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def scratch_folder() -> TemporaryDirectory[str]:
    """Create a temporary folder named like a draft, so it is cleaned up after a kill."""
    remove_stale_drafts(Path(gettempdir()))
    return TemporaryDirectory(DRAFT_SUFFIX, ".")


def remove_stale_drafts(folder: Path, older_than_s: float = ABANDONED_AFTER_S) -> None:
    """Remove the drafts that killed programs left in a folder, ignoring errors."""
    with suppress(OSError):
        for name in filter(DRAFT.fullmatch, os.listdir(folder)):  # noqa: PTH208 (much faster)
            with suppress(OSError):
                status = (folder / name).lstat()
                if abs(time.time() - status.st_mtime) >= older_than_s:
                    (shutil.rmtree if stat.S_ISDIR(status.st_mode) else os.unlink)(folder / name)


def move(source: Path, target: Path) -> None:
    """Move a file over `target`, waiting briefly if another program has it open."""
    _retry_while_locked(target, "write", lambda: source.replace(target))


def remove(path: Path) -> None:
    """Delete a file if it exists, waiting briefly if another program has it open."""
    _retry_while_locked(path, "remove", lambda: path.unlink(missing_ok=True))


def is_irregular(path: Path) -> bool:
    """Return whether a path is a link, pipe, device or folder instead of a regular file.

    A link may lead out of its folder, and reading a pipe or a device may never end.
    """
    try:
        return not stat.S_ISREG(path.lstat().st_mode)
    except OSError:
        return False


def _draft_path(path: Path) -> Path:
    # It omits the file's suffix, since Windows does not hide dot files and `*.csv` would match.
    return path.with_name(f".{secrets.token_hex(4)}{DRAFT_SUFFIX}")


def _retry_while_locked(path: Path, action: str, change: Callable[[], object]) -> None:
    """Call `change`, retrying while Windows refuses because another program has the file open."""
    deadline = time.monotonic() + RETRY_FOR_S
    with wrap_os_error(path, action):
        while True:
            try:
                change()
                return
            except PermissionError as error:
                if time.monotonic() >= deadline:
                    cause = "it is open in another program, or protected"
                    raise LidwatchError(f"{path}: cannot {action}: {cause}") from error
            time.sleep(RETRY_EVERY_S)
