"""The file servers that this user works with, which are the only ones a review may lead to.

On Windows, merely looking at //server/share connects to that server and offers it the user's
credentials, and a stranger's review can give any path as its recording's.
"""

import re
from contextlib import suppress
from pathlib import Path, PurePath

from platformdirs import user_state_path

SERVER = re.compile(r"//(?:[?.]/unc/)?((?:[?.]/)?[^/]*)")
"""Of //server/share or //?/UNC/server/share. Any other device, such as //?/C:, counts as one."""


def is_trusted_path(stored: PurePath, folder: PurePath) -> bool:
    """Whether a review in `folder` may lead to a path. Neither is looked at."""
    server = _server_of(stored)
    return server in (None, _server_of(folder)) or server in _trusted()


def trust_host_of(path: PurePath) -> None:
    """For a path that the user has pointed to. If this cannot be noted, they are asked again."""
    server = _server_of(path)
    if server is not None and server not in _trusted():
        with suppress(OSError):
            _list_path().parent.mkdir(parents=True, exist_ok=True)
            with _list_path().open("a", encoding="utf-8", errors="replace") as servers:
                servers.write(f"{server}\n")


def _server_of(path: PurePath) -> str | None:
    text = path.as_posix().lower()
    if not (match := SERVER.match(text)):
        return None
    # In a device's path, ".." can climb over the server's name and on to another.
    climbs = text.startswith(("//./", "//?/")) and "/../" in text
    return text if climbs else f"//{match[1]}"


def _trusted() -> list[str]:
    with suppress(OSError):
        return _list_path().read_text(encoding="utf-8", errors="replace").splitlines()
    return []


def _list_path() -> Path:
    return user_state_path("lidwatch", appauthor=False) / "servers.txt"
