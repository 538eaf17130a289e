"""Remember which file servers the user works with. A review's stored paths may lead to no other.

On Windows, merely looking at //server/share connects to that server and offers it the user's
credentials, and an untrusted review can give any path as its recording's.
"""

import re
from contextlib import suppress
from pathlib import Path, PurePath

from platformdirs import user_state_path

SERVER = re.compile(r"//(?:[?.]/unc/)?((?:[?.]/)?[^/]*)")
"""The server in //server/share or //?/UNC/server/share. A device such as //?/C: counts as one."""


def is_trusted_path(stored: PurePath, folder: PurePath) -> bool:
    """Return whether a review in `folder` may follow a stored path. Neither path is accessed."""
    server = _server_of(stored)
    return server in (None, _server_of(folder)) or server in _read_trusted_servers()


def trust_host_of(path: PurePath) -> None:
    """Trust the server of a path that the user chose. If saving fails, they are asked again."""
    server = _server_of(path)
    if server is not None and server not in _read_trusted_servers():
        with suppress(OSError):
            _servers_file().parent.mkdir(parents=True, exist_ok=True)
            with _servers_file().open("a", encoding="utf-8", errors="replace") as servers:
                servers.write(f"{server}\n")


def _server_of(path: PurePath) -> str | None:
    text = path.as_posix().lower()
    if not (match := SERVER.match(text)):
        return None
    # In a device's path, ".." can climb over the server's name and on to another.
    climbs = text.startswith(("//./", "//?/")) and "/../" in text
    return text if climbs else f"//{match[1]}"


def _read_trusted_servers() -> list[str]:
    with suppress(OSError):
        return _servers_file().read_text(encoding="utf-8", errors="replace").splitlines()
    return []


def _servers_file() -> Path:
    return user_state_path("lidwatch", appauthor=False) / "servers.txt"
