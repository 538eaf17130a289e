"""Writing a file so that it is either whole or not there."""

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
"""No program is still writing such a draft, even by a file server's wrong clock."""
RETRY_FOR_S, RETRY_EVERY_S = 3.0, 0.02


@contextmanager
def atomic_write(path: Path, make_folder: bool = True) -> Iterator[Path]:
    """Give a draft path to write to, which replaces `path` only if the block succeeds."""
    with atomic_write_together(path, make_folder=make_folder) as (draft,):
        yield draft


@contextmanager
def atomic_write_together(
    path: Path, *companions: Path, make_folder: bool = True
) -> Iterator[list[Path]]:
    """A draft for each. However this ends, `path` never stands beside another's companions."""
    drafts = {each: _draft_of(each) for each in (path, *companions)}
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
    """Named as a draft, so that a killed program's is cleared away in time."""
    remove_stale_drafts(Path(gettempdir()))
    return TemporaryDirectory(DRAFT_SUFFIX, ".")


def remove_stale_drafts(folder: Path, older_than_s: float = ABANDONED_AFTER_S) -> None:
    """Remove what killed programs left. Whatever cannot be removed now waits for the next time."""
    with suppress(OSError):
        for name in filter(DRAFT.fullmatch, os.listdir(folder)):  # noqa: PTH208 (much faster)
            with suppress(OSError):
                status = (folder / name).lstat()
                if abs(time.time() - status.st_mtime) >= older_than_s:
                    (shutil.rmtree if stat.S_ISDIR(status.st_mode) else os.unlink)(folder / name)


def move(source: Path, target: Path) -> None:
    _once_free(target, "write", lambda: source.replace(target))


def remove(path: Path) -> None:
    _once_free(path, "remove", lambda: path.unlink(missing_ok=True))


def is_irregular(path: Path) -> bool:
    """A link leads out of its folder, and reading a pipe or a device may never end."""
    try:
        return not stat.S_ISREG(path.lstat().st_mode)
    except OSError:
        return False


def _draft_of(path: Path) -> Path:
    # Without the file's own suffix, since Windows does not hide it and `*.csv` would find it.
    return path.with_name(f".{secrets.token_hex(4)}{DRAFT_SUFFIX}")


def _once_free(path: Path, doing: str, change: Callable[[], object]) -> None:
    """Windows refuses while a reader or a virus scanner has the file open, which is not long."""
    give_up = time.monotonic() + RETRY_FOR_S
    with wrap_os_error(path, doing):
        while True:
            try:
                change()
                return
            except PermissionError as error:
                if time.monotonic() >= give_up:
                    cause = "it is open in another program, or protected"
                    raise LidwatchError(f"{path}: cannot {doing}: {cause}") from error
            time.sleep(RETRY_EVERY_S)
