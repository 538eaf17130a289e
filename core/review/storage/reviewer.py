"""Remember the name that edits are logged under, for the window, the command line and the API."""

import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_state_path

from ...utils import atomic_write

REVIEWER_VARIABLE = "LIDWATCH_REVIEWER"
UNNAMED_REVIEWER = "unnamed reviewer"
MAX_NAME_LENGTH = 60


def stored_reviewer_name() -> str:
    """Return the name that the user has given, or "". `LIDWATCH_REVIEWER` overrides it."""
    name = tidy_name(os.environ.get(REVIEWER_VARIABLE, ""))
    with suppress(OSError):
        return name or tidy_name(_name_file().read_text(encoding="utf-8-sig", errors="replace"))
    return ""


def store_reviewer_name(name: str) -> None:
    """Remember the user's name on this machine. A blank one is forgotten."""
    with atomic_write(_name_file()) as draft:
        draft.write_text(tidy_name(name), encoding="utf-8", errors="replace")


def reviewer_name() -> str:
    """Return the name to log edits under. It is never the login name, which many may share."""
    return stored_reviewer_name() or UNNAMED_REVIEWER


def tidy_name(name: str) -> str:
    """Return a person's name on one line, without stray spaces."""
    return " ".join(name.split())[:MAX_NAME_LENGTH].strip()


def _name_file() -> Path:
    return user_state_path("lidwatch", appauthor=False) / "reviewer.txt"
