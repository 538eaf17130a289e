"""Name the files of clips and stills, and check where they will be written."""

import re
from pathlib import Path

from ...review import ReviewState
from ...utils import LidwatchError, format_timecode, wrap_os_error
from ...video import Recording
from ..masking import is_masked
from ..targets import refuse_to_overwrite_recording, refuse_to_overwrite_sources
from .rendering import ClipStyle, RenderOptions

MAX_NAME_BYTES, MAX_LABEL_BYTES = 60, 24
"""With these limits, a name takes at most half of the 260 characters of a Windows path."""
WINDOWS_DEVICE = re.compile(
    r"^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(\.|$)", re.IGNORECASE
)
"""Names that Windows reserves for devices, whatever follows the dot."""
STUDY_INDEX_NAME = "study_clips.csv"
EXPORTED_NAME = re.compile(r".*-[0-9a-f]{6}(-[a-z]+)*_(clips|reel|\d+h\d\dm.*)\.(mp4|png|csv)")
MASKED_NAME = re.compile(r"recording-[0-9a-f]{6}-masked[-_]")


def name_footage(path: Path, fingerprint: str, review: ReviewState | None) -> str:
    """Return what all the clips of a recording start with, such as "drive-3fa2c1"."""
    if review and is_masked(review):
        return f"{review.name}-masked"
    # Cameras reuse names, so the fingerprint keeps two recordings apart in one folder.
    return f"{sanitise_file_name(path.stem, MAX_NAME_BYTES) or 'video'}-{fingerprint[:6]}"


def make_prefix(recording: Recording, options: RenderOptions | None) -> str:
    """Return the start of a clip's or still's name, such as "drive-3fa2c1-burned".

    The tags keep a file from ever being replaced by one that shows more.
    """
    name = name_footage(recording.path, recording.fingerprint, options and options.review)
    style = options.style if options else ClipStyle()
    tags = {
        "-blurred": style.blurred and not style.masked,
        "-burned": style.has_band,
        "-id": style.with_driver_id,
        "-views": style.with_cameras,
    }
    return name + "".join(tag for tag, applies in tags.items() if applies)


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
    """List the clips, stills and indexes in a folder that show or name a driver."""
    exported = (path for path in folder.glob("*") if EXPORTED_NAME.fullmatch(path.name))
    return sorted(path for path in exported if not MASKED_NAME.match(path.name))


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
