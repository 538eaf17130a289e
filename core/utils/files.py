"""Write, move and remove files so that a crash never leaves half of one."""

import os
import re
import secrets
import shutil
import stat
import sys
import time
from collections.abc import Callable, Iterable, Iterator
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
    with replace_together() as drafts, wrap_os_error(path, "write"):
        prepare_folder(path.parent, make_folder)
        yield drafts[path]


def prepare_folder(folder: Path, make: bool = True) -> None:
    """Create a folder that is about to be written to, and clear it of abandoned drafts."""
    if make:
        folder.mkdir(parents=True, exist_ok=True)
    remove_stale_drafts(folder)


class Drafts(dict[Path, Path]):
    """The draft of each file that is to be replaced. Looking up a new path names one."""

    def __missing__(self, path: Path) -> Path:
        return self.setdefault(path, _draft_path(path))

    def withdraw(self, paths: Iterable[Path]) -> None:
        """Leave these files as they are after all."""
        _discard([self.pop(path) for path in paths if path in self])


@contextmanager
def replace_together() -> Iterator[Drafts]:
    """Yield drafts to write, which then replace their files in the order of their naming.

    No old file is deleted before its new one is in place. If one cannot be replaced, those before
    it are put back.
    """
    drafts = Drafts()
    try:
        yield drafts
        _replace_all(drafts)
    except LidwatchError as error:
        # The user knows a file by its own name.
        for path, draft in drafts.items():
            if str(draft) in str(error):
                raise LidwatchError(str(error).replace(str(draft), str(path))) from error
        raise
    finally:
        _discard(drafts.values())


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


def _replace_all(drafts: Drafts) -> None:
    backups = {path: _draft_path(path) for path in list(drafts)[:-1]}
    replaced: list[Path] = []
    try:
        for path, draft in drafts.items():
            with wrap_os_error(path, "write"):
                _sync(draft, os.O_RDWR)
                if path in backups and path.is_file():
                    shutil.copyfile(path, backups[path])
        for path, draft in drafts.items():
            move(draft, path)
            replaced.append(path)
    except BaseException:
        for path in replaced:
            with suppress(LidwatchError):
                move(backups[path], path) if backups[path].exists() else remove(path)
        raise
    finally:
        _discard(backups.values())
    for folder in {path.parent for path in drafts}:
        with suppress(OSError):  # Windows and some file servers cannot sync a folder.
            _sync(folder, os.O_RDONLY)


def _sync(path: Path, flags: int) -> None:
    """Wait until a file, or the names in a folder, would survive a power cut."""
    descriptor = os.open(path, flags)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":
            import fcntl

            # There fsync stops at the drive's cache. Network shares refuse to go further.
            with suppress(OSError):
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def _discard(drafts: Iterable[Path]) -> None:
    for draft in drafts:
        with suppress(OSError):
            draft.unlink()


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
