"""The lock that admits one editor to a review. It dies with its process."""

import os
from pathlib import Path

from filelock import FileLock, Timeout

from ...system.files import is_irregular, sweep_drafts
from .folder import LOCK_NAME
from .log import FILE_NAME


class EditLock:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = FileLock(folder / LOCK_NAME, blocking=False, thread_local=False)

    def take(self) -> str | None:
        """Why the review cannot be edited, if it cannot."""
        if not (os.access(self._folder / FILE_NAME, os.W_OK) and os.access(self._folder, os.W_OK)):
            return "its folder cannot be written to"
        if is_irregular(self._folder / LOCK_NAME):
            return f"its {LOCK_NAME} is a link or a special file; delete that"
        try:
            self._lock.acquire()
        except Timeout:
            return "it is open for editing somewhere else"
        except OSError as error:
            return f"its folder cannot be locked ({error.strerror})"
        sweep_drafts(self._folder, older_than_s=0)  # Whoever wrote them held this lock.
        return None

    def release(self) -> None:
        self._lock.release()
