"""Name the files of clips and stills, and check where they will be written."""

import re
from pathlib import Path

from ...utils import LidwatchError, format_timecode, wrap_os_error
from ...video import Recording
from ..targets import refuse_to_overwrite_recording, refuse_to_overwrite_sources
from .rendering import RenderOptions

MAX_NAME_BYTES, MAX_LABEL_BYTES = 60, 24
"""With these limits, a name takes at most half of the 260 characters of a Windows path."""
WINDOWS_DEVICE = re.compile(
    r"^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(\.|$)", re.IGNORECASE
)
"""Names that Windows reserves for devices, whatever follows the dot."""
MASKED_TAG, BURNED_TAG = "-masked", "-burned"


def make_prefix(recording: Recording, options: RenderOptions | None) -> str:
    """Return the start of a clip's or still's name, such as "drive-3fa2c1-masked".

    The tags keep a masked file and an unmasked one from ever sharing a name.
    """
    stem = sanitise_file_name(recording.path.stem, MAX_NAME_BYTES) or "video"
    # Cameras reuse names, so the fingerprint keeps two recordings apart in one folder.
    prefix = f"{stem}-{recording.fingerprint[:6]}"
    if options and options.masked:
        prefix += MASKED_TAG
    if options and options.burned:
        prefix += BURNED_TAG
    return prefix


def format_time_for_name(time_s: float) -> str:
    """Format a time without colons, as in "00h01m02.500s"."""
    return "{}h{}m{}s".format(*format_timecode(time_s).split(":"))


def sanitise_file_name(text: str, max_bytes: int) -> str:
    """Turn text into a file name of at most `max_bytes` of UTF-8, or "" if nothing is left.

    The name is legal on every system, is not hidden, and does not start like a formula.
    """
    name = re.sub(r'[\s<>:"/\\|?*\x00-\x1f\ud800-\udfff]+', "_", text).lstrip("._=+-@")
    name = name.encode()[:max_bytes].decode(errors="ignore").rstrip("._")
    return WINDOWS_DEVICE.sub(r"\1_", name)


def find_unmasked_files(folder: Path) -> list[Path]:
    """List the unmasked clips and stills in a folder, of any recording."""
    name = re.compile(rf".*-[0-9a-f]{{6}}({BURNED_TAG})?_(reel|\d+h\d\dm.*)\.(mp4|png)")
    return sorted(path for path in folder.glob("*") if name.fullmatch(path.name))


def check_image_targets(
    recording: Recording, folder: Path, paths: list[Path], options: RenderOptions | None
) -> None:
    """Raise if `folder` is a file, or if one of `paths` would replace the recording."""
    with wrap_os_error(folder, "write"):
        if folder.is_file():
            raise LidwatchError(f"{folder}: cannot write there: it is a file; choose a folder")
    for path in paths:
        refuse_to_overwrite_recording(recording.path, path)
        if options:
            refuse_to_overwrite_sources(options.review, path)
