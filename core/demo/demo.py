"""The demo's recording, drawn once and then kept."""

import hashlib
from pathlib import Path

from platformdirs import user_cache_path

from ..errors import explained
from ..jobs import Job
from .drowsy import drowsy_drive
from .film import film

FPS = 25


def make_demo(folder: Path | None = None) -> Job[Path]:
    """Draw the drowsy drive into a folder, by default the user's cache, unless it is there."""
    path = (folder or user_cache_path("lidwatch", appauthor=False)) / f"demo-{_edition()}.mp4"
    with explained(path, "read"):
        drawn = path.exists()
    if not drawn:
        drive = drowsy_drive()
        yield from film(drive, path, drive.times(FPS))
    return path


def _edition() -> str:
    """Changes with the drawing, so a new one never replaces a video that has been reviewed."""
    sources = sorted(source.read_bytes() for source in Path(__file__).parent.glob("*.py"))
    return hashlib.sha256(b"".join(sources)).hexdigest()[:6]
