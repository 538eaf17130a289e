"""Check the text and the paths that come from damaged or untrusted files."""

import re
import stat
from pathlib import Path, PureWindowsPath

from .errors import LidwatchError, wrap_os_error

MAX_MESSAGE_LENGTH = 1200
MAX_PATH_LENGTH = 1000
INVALID_IN_NAMES = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udc7f\udd00-\udfff]")
"""Control characters, and the surrogates that do not stand for a byte of a file name."""


def make_printable(text: str) -> str:
    """Replace line breaks and other control characters with spaces."""
    return "".join(each if each.isprintable() else " " for each in text)


def sanitise_message(text: str) -> str:
    """Make text from a file printable, and short enough for an error message."""
    half = MAX_MESSAGE_LENGTH // 2
    return make_printable(
        f"{text[:half]} … {text[-half:]}" if len(text) > MAX_MESSAGE_LENGTH else text
    )


def regular_file_size(path: Path, action: str = "read") -> int:
    """Return a file's size in bytes. Refuses pipes and devices, which may never end."""
    with wrap_os_error(path, action):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
        raise LidwatchError(f"{path}: is {kind}, not a file")
    return status.st_size


def readable_file_size(path: Path) -> int:
    """Return a file's size in bytes, after checking that it can be opened.

    Call this before a library opens the file, as it would report a lack of permission as damage.
    """
    size = regular_file_size(path)
    with wrap_os_error(path, "read"):
        path.open("rb").close()
    return size


def is_local_name(name: str) -> bool:
    """Return whether a path is well formed and does not name a network share.

    On Windows, even checking that //server/share exists connects to that server.
    """
    on_server = name.replace("\\", "/").startswith(("//", "/??/"))
    return 0 < len(name) <= MAX_PATH_LENGTH and not INVALID_IN_NAMES.search(name) and not on_server


def is_relative_name(name: str) -> bool:
    """Return whether a path is local, and relative on every platform."""
    return is_local_name(name) and not PureWindowsPath(name).anchor
