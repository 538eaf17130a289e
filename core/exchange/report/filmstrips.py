"""Cut the filmstrips of a drive's report: the eyes before, during and after a closure.

A tile shows nothing of the driver but a band round both eyes, or less if the report is masked.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from ...events import Event
from ...eyes import EyeState
from ...review import ReviewState
from ...signals.face import Square, roll_between
from ...signals.imaging import EyePositions, FrameCrop, SmoothedEyeTrack
from ...utils import Job, LidwatchError, Progress
from ...video import ImageArray
from ..clips.hiding import EyeMask
from ..clips.rendering import find_lit_frame
from ..masking import is_masked
from ..provenance import remove_folders
from .document import STRIP_COLUMNS, TILE_SIZE, StripTile

MARGIN_S = 0.3
"""How long before and after the event the first and the last tile are taken."""
EYE_MARGIN = 1.6
"""What a tile adds to the distance between the eyes, in widths of an eye."""
TARGET_BRIGHTNESS, MAX_GAIN = 220, 6.0

Strips = list[list[StripTile]]


def make_filmstrips(review: ReviewState, events: Sequence[Event]) -> Job[tuple[Strips, str]]:
    """Return a filmstrip for each event, and a warning if images are missing (else "")."""
    strips: Strips = [[] for _ in events]
    if not events:
        return strips, ""
    if not review.has_video:
        return strips, "There are no images, because this review was made without a video."
    task = "Cutting filmstrips"
    yield Progress(task, 0, len(events))
    try:
        recording = review.open_recording()
        mask = EyeMask(review) if is_masked(review) else lambda image, _: image
        track = SmoothedEyeTrack.load(review.folder, review.times)
        with recording.reader() as reader:
            for done, event in enumerate(events):
                frames, crops = _choose_frames(review, event), []
                for frame in frames:
                    positions = track.at(frame)
                    # An earlier frame's position could show another part of the face.
                    found = positions is not None and positions.source_frame == frame
                    crops.append(
                        _crop_eyes(mask(reader.frame(frame), frame), positions)
                        if positions and found
                        else None
                    )
                strips[done] = _make_tiles(review, event, frames, crops)
                yield Progress(task, done + 1, len(events))
    except LidwatchError as error:
        cause = "" if is_masked(review) else f" ({remove_folders(str(error))})"
        return strips, f"Images are missing, because the recording could not be used{cause}."
    if not any(tile.jpeg for strip in strips for tile in strip):
        return [[] for _ in events], "There are no images, because the eyes were not located."
    return strips, ""


def _choose_frames(review: ReviewState, event: Event) -> list[int]:
    during = np.linspace(event.start_frame, event.end_frame, 2 * STRIP_COLUMNS - 2).round()
    around = map(review.times.frame_at, (event.start_s - MARGIN_S, event.end_s + MARGIN_S))
    frames = np.clip([*around, *during.astype(int)], *review.trim_range).tolist()
    return sorted({find_lit_frame(review, frame) for frame in frames})


def _crop_eyes(image: ImageArray, positions: EyePositions) -> ImageArray:
    """Return a level band round both eyes, as BGR."""
    one, other = sorted(positions.eyes)
    side = one.distance(other) + EYE_MARGIN * one.side
    roll = roll_between(np.array(one[:2]), np.array(other[:2]))
    area = Square((one.x + other.x) / 2, (one.y + other.y) / 2, side, roll)
    pixels = np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2BGRA), np.uint8)
    return FrameCrop(pixels).render(area, *TILE_SIZE)[..., :3]


def _make_tiles(
    review: ReviewState, event: Event, frames: list[int], crops: list[ImageArray | None]
) -> list[StripTile]:
    """Encode the crops as JPEG, all brightened by one gain so that they can be compared."""
    found_crops = [crop for crop in crops if crop is not None]
    gain = (
        np.clip(TARGET_BRIGHTNESS / max(np.percentile(found_crops, 99), 1), 1, MAX_GAIN)
        if found_crops
        else 1
    )
    tiles = []
    for frame, crop in zip(frames, crops, strict=True):
        caption = f"{review.times.starts[frame] - event.start_s:+.2f} s"
        caption += f" · {EyeState(review.states[frame]).label}"
        if crop is None:
            tiles.append(StripTile(None, caption))
        else:
            bright = cv2.convertScaleAbs(crop, alpha=float(gain))
            jpeg = cv2.imencode(".jpg", bright, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
            tiles.append(StripTile(jpeg.tobytes(), caption))
    return tiles
