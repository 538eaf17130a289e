"""Guards for a file that may be damaged or a stranger's: its text, and the files that it names."""

import re
import stat
from pathlib import Path, PureWindowsPath

from .errors import LidwatchError, wrap_os_error

MAX_MESSAGE_LENGTH = 1200
MAX_PATH_LENGTH = 1000
NOT_IN_NAMES = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udc7f\udd00-\udfff]")
"""Controls, and those surrogates that stand for no byte of a name."""


def make_printable(text: str) -> str:
    """As one line, with nothing that a terminal would take for a command."""
    return "".join(each if each.isprintable() else " " for each in text)


def sanitise_message(text: str) -> str:
    """Fit for a message, whatever a file has put into it."""
    half = MAX_MESSAGE_LENGTH // 2
    return make_printable(
        f"{text[:half]} … {text[-half:]}" if len(text) > MAX_MESSAGE_LENGTH else text
    )


def regular_file_size(path: Path, action: str = "read") -> int:
    """A pipe or a device is refused, since reading it may never end."""
    with wrap_os_error(path, action):
        status = path.stat()
    if not stat.S_ISREG(status.st_mode):
        kind = "a folder" if stat.S_ISDIR(status.st_mode) else "a device or a pipe"
        raise LidwatchError(f"{path}: is {kind}, not a file")
    return status.st_size


def readable_file_size(path: Path) -> int:
    """Asked before a library opens it, which would not tell a lack of permission from damage."""
    size = regular_file_size(path)
    with wrap_os_error(path, "read"):
        path.open("rb").close()
    return size


def is_local_name(name: str) -> bool:
    """On Windows, even looking at //server/share connects to that server."""
    on_server = name.replace("\\", "/").startswith(("//", "/??/"))
    return 0 < len(name) <= MAX_PATH_LENGTH and not NOT_IN_NAMES.search(name) and not on_server


def is_relative_name(name: str) -> bool:
    return is_local_name(name) and not PureWindowsPath(name).anchor
