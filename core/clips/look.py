"""What is done to each frame that leaves as a clip or a still, and the names that tell it."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..errors import LidwatchError, explained
from ..review.snapshot import Snapshot
from ..sources.own_files import spare_recording, spare_sources
from ..video.pictures import Picture
from ..video.recording import Recording
from ..video.times import timecode
from .burn_in import BurnIn
from .mask import EyeMask

NAME_BYTES, LABEL_BYTES = 60, 24
"""A file's name then takes at most half of the 260 characters that Windows allows a path."""
DEVICE = re.compile(r"^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(\.|$)", re.IGNORECASE)
"""Windows takes these for devices, whatever follows the dot."""
MASKED, BURNED = "-masked", "-burned"


@dataclass(frozen=True)
class Look:
    review: Snapshot
    burned: bool = False
    masked: bool = False


class Painter:
    """For one thread. With no look, frames pass as they are."""

    def __init__(self, recording: Recording, look: Look | None) -> None:
        size = recording.width, recording.height
        self._mask = EyeMask(look.review) if look and look.masked else None
        self._burn_in = BurnIn(look.review, *size) if look and look.burned else None
        self.size = self._burn_in.size if self._burn_in else size

    def __call__(self, picture: Picture, frame: int, caption: str = "") -> Picture:
        if self._mask:
            picture = self._mask(picture, frame)
        return self._burn_in(picture, frame, caption) if self._burn_in else picture


def require_video(review: Snapshot) -> None:
    if not review.has_video:
        raise LidwatchError(
            f"{review.name}: this review has no video, so it has no pictures for clips or stills"
        )


def prefix_of(recording: Recording, look: Look | None) -> str:
    """Each look has names of its own, so that a masked file and a clean one never meet."""
    # Cameras reuse names, so the fingerprint keeps two recordings apart in one folder.
    prefix = f"{file_safe(recording.path.stem, NAME_BYTES) or 'video'}-{recording.fingerprint[:6]}"
    return prefix + (MASKED * look.masked + BURNED * look.burned if look else "")


def unmasked_in(folder: Path) -> list[Path]:
    """Clips and stills, of any recording, that would go along if the folder were shared."""
    name = re.compile(rf".*-[0-9a-f]{{6}}({BURNED})?_(reel|\d+h\d\dm.*)\.(mp4|png)")
    return sorted(path for path in folder.glob("*") if name.fullmatch(path.name))


def check_places(recording: Recording, folder: Path, paths: list[Path], look: Look | None) -> None:
    with explained(folder, "write"):
        if folder.is_file():
            raise LidwatchError(f"{folder}: cannot write there: it is a file, not a folder")
    for path in paths:
        spare_recording(recording.path, path)
        if look:
            spare_sources(look.review, path)


def time_name(time_s: float) -> str:
    return "{}h{}m{}s".format(*timecode(time_s).split(":"))


def file_safe(text: str, max_bytes: int) -> str:
    """Legal on every system, not hidden, and with no first sign that starts a formula."""
    name = re.sub(r'[\s<>:"/\\|?*\x00-\x1f\ud800-\udfff]+', "_", text).lstrip("._=+-@")
    name = name.encode()[:max_bytes].decode(errors="ignore").rstrip("._")
    return DEVICE.sub(r"\1_", name)
