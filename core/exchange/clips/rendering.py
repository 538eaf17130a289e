"""Black over everything but the driver's eyes. Any doubt makes the whole frame black.

What is done to each frame that leaves as a clip or a still, and the names that tell it.
"""

import math
import re
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from ...review.blind import is_blind
from ...review.state import ReviewState
from ...signals.face.frame_batch import FAR_EYE_YAW
from ...signals.intervals import Intervals
from ...signals.signals import GLIMPSE_S
from ...signals.store import GeometryReader
from ...utils.errors import LidwatchError, wrap_os_error
from ...video.images import ImageArray
from ...video.recording import Recording
from ...video.times import format_timecode
from ..targets import refuse_to_overwrite_recording, refuse_to_overwrite_sources
from .burn_in import BurnIn

OPENING_SIZE = 1.6, 0.95
"""Across and down, in widths of the eye: the lids and lashes, short of the brow."""


class EyeMask:
    def __init__(self, review: ReviewState) -> None:
        self._geometry = GeometryReader(review.signals_folder)
        self._yaw = review.signals.head_pose[:, 1]
        self._driver_frames = _find_driver_frames(review)

    def __call__(self, picture: ImageArray, frame: int) -> ImageArray:
        openings = np.zeros(picture.shape[:2], np.uint8)
        geometry = self._geometry.at(frame) if self._driver_frames[frame] else None
        if geometry is not None:
            # Turned this far, the opening for the far eye would show what is behind the head.
            hidden = self._yaw[frame] < -FAR_EYE_YAW[1], self._yaw[frame] > FAR_EYE_YAW[1]
            for eye, behind in zip(geometry.eyes, hidden, strict=True):
                if np.isfinite(eye).all() and eye[2] > 0 and not behind:
                    x, y, width, roll = eye.tolist()
                    size = width * OPENING_SIZE[0], width * OPENING_SIZE[1]
                    cv2.ellipse(openings, ((x, y), size, math.degrees(roll)), (1,), cv2.FILLED)
        return picture * openings[..., None]


def _find_driver_frames(review: ReviewState) -> NDArray[np.bool_]:
    """The frames in which the measured face can be taken for the driver's."""
    signals, (first, last) = review.signals, review.trim_range
    followed = np.zeros(len(review.times), bool)
    # Until a newly chosen driver is analysed, the measurements are of somebody else.
    if is_blind(review) or review.settings.matches_driver(signals):
        found = Intervals.from_mask(signals.face_found, review.times)
        steady = found[found.duration_s >= min(GLIMPSE_S, review.times.duration / 2)].mask
        drive = slice(first, min(last + 1, signals.analysed))
        followed[drive] = steady[drive]
    return followed


MAX_NAME_BYTES, MAX_LABEL_BYTES = 60, 24
"""A file's name then takes at most half of the 260 characters that Windows allows a path."""
WINDOWS_DEVICE = re.compile(
    r"^(con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³])(\.|$)", re.IGNORECASE
)
"""Windows takes these for devices, whatever follows the dot."""
MASKED_TAG, BURNED_TAG = "-masked", "-burned"


@dataclass(frozen=True)
class RenderOptions:
    review: ReviewState
    burned: bool = False
    masked: bool = False


class FrameRenderer:
    """For one thread. With no look, frames pass as they are."""

    def __init__(self, recording: Recording, look: RenderOptions | None) -> None:
        size = recording.width, recording.height
        self._mask = EyeMask(look.review) if look and look.masked else None
        self._burn_in = BurnIn(look.review, *size) if look and look.burned else None
        self.size = self._burn_in.size if self._burn_in else size

    def __call__(self, picture: ImageArray, frame: int, caption: str = "") -> ImageArray:
        if self._mask:
            picture = self._mask(picture, frame)
        return self._burn_in(picture, frame, caption) if self._burn_in else picture


def require_video(review: ReviewState) -> None:
    if not review.has_video:
        raise LidwatchError(
            f"{review.name}: this review has no video, so it has no pictures for clips or stills"
        )


def make_prefix(recording: Recording, look: RenderOptions | None) -> str:
    """Each look has names of its own, so that a masked file and a clean one never meet."""
    # Cameras reuse names, so the fingerprint keeps two recordings apart in one folder.
    prefix = f"{sanitise_file_name(recording.path.stem, MAX_NAME_BYTES) or 'video'}-{recording.fingerprint[:6]}"
    return prefix + (MASKED_TAG * look.masked + BURNED_TAG * look.burned if look else "")


def find_unmasked_files(folder: Path) -> list[Path]:
    """Clips and stills, of any recording, that would go along if the folder were shared."""
    name = re.compile(rf".*-[0-9a-f]{{6}}({BURNED_TAG})?_(reel|\d+h\d\dm.*)\.(mp4|png)")
    return sorted(path for path in folder.glob("*") if name.fullmatch(path.name))


def check_image_targets(
    recording: Recording, folder: Path, paths: list[Path], look: RenderOptions | None
) -> None:
    with wrap_os_error(folder, "write"):
        if folder.is_file():
            raise LidwatchError(f"{folder}: cannot write there: it is a file, not a folder")
    for path in paths:
        refuse_to_overwrite_recording(recording.path, path)
        if look:
            refuse_to_overwrite_sources(look.review, path)


def format_time_for_name(time_s: float) -> str:
    return "{}h{}m{}s".format(*format_timecode(time_s).split(":"))


def sanitise_file_name(text: str, max_bytes: int) -> str:
    """Legal on every system, not hidden, and with no first sign that starts a formula."""
    name = re.sub(r'[\s<>:"/\\|?*\x00-\x1f\ud800-\udfff]+', "_", text).lstrip("._=+-@")
    name = name.encode()[:max_bytes].decode(errors="ignore").rstrip("._")
    return WINDOWS_DEVICE.sub(r"\1_", name)
