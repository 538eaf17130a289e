"""The eyes, and nothing else of the driver, before, during and after a closure."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...events.events import Event
from ...eyes.states import EyeState
from ...review.state import ReviewState
from ...signals.face.square import Square, roll_between
from ...signals.imaging.eye_views import EyePositions, FrameCrop, SmoothedEyeTrack
from ...utils.errors import LidwatchError
from ...utils.jobs import Job, Progress
from ...video.images import ImageArray
from .document import STRIP_COLUMNS, TILE_SIZE, StripTile

MARGIN_S = 0.3
EYE_MARGIN = 1.6
"""What a tile adds to the distance between the eyes, in widths of an eye."""
TARGET_BRIGHTNESS, MAX_GAIN = 220, 6.0

Strips = list[list[StripTile]]


def make_filmstrips(review: ReviewState, events: Sequence[Event]) -> Job[tuple[Strips, str]]:
    """A strip for each event, and why some or all of them are empty, if they are."""
    strips: Strips = [[] for _ in events]
    if not events:
        return strips, ""
    if not review.has_video:
        return strips, "There are no pictures, because this review was made without a video."
    task = "Cutting filmstrips"
    yield Progress(task, 0, len(events))
    try:
        recording = review.open_recording()
        track = SmoothedEyeTrack.load(review.folder, review.times)
        with recording.reader() as reader:
            for done, event in enumerate(events):
                frames, views = _choose_frames(review, event), []
                for frame in frames:
                    places = track.at(frame)
                    # Where the eyes were last seen, any other part of the face may be by now.
                    found = places is not None and places.source_frame == frame
                    views.append(
                        _crop_eyes(reader.frame(frame), places) if places and found else None
                    )
                strips[done] = _make_tiles(review, event, frames, views)
                yield Progress(task, done + 1, len(events))
    except LidwatchError as error:
        cause = str(error).replace(str(review.recording_path), review.name)
        cause = cause.replace(str(review.folder), review.folder.name)
        return strips, f"Pictures are missing, because the recording could not be used ({cause})."
    if not any(tile.jpeg for strip in strips for tile in strip):
        return [[] for _ in events], "There are no pictures: where the eyes are in them is unknown."
    return strips, ""


def _choose_frames(review: ReviewState, event: Event) -> list[int]:
    during = np.linspace(event.start_frame, event.end_frame, 2 * STRIP_COLUMNS - 2).round()
    around = map(review.times.frame_at, (event.start_s - MARGIN_S, event.end_s + MARGIN_S))
    return np.unique(np.clip([*around, *during.astype(int)], *review.trim_range)).tolist()


def _crop_eyes(picture: ImageArray, places: EyePositions) -> ImageArray:
    one, other = sorted(places.eyes)
    side = one.distance(other) + EYE_MARGIN * one.side
    roll = roll_between(np.array(one[:2]), np.array(other[:2]))
    area = Square((one.x + other.x) / 2, (one.y + other.y) / 2, side, roll)
    pixels = np.asarray(cv2.cvtColor(picture, cv2.COLOR_RGB2BGRA), np.uint8)
    return FrameCrop(pixels).render(area, *TILE_SIZE)[..., :3]


def _make_tiles(
    review: ReviewState, event: Event, frames: list[int], views: list[ImageArray | None]
) -> list[StripTile]:
    """Dark footage is brightened by one gain, so that the tiles can still be compared."""
    seen = [view for view in views if view is not None]
    gain = np.clip(TARGET_BRIGHTNESS / max(np.percentile(seen, 99), 1), 1, MAX_GAIN) if seen else 1
    tiles = []
    for frame, view in zip(frames, views, strict=True):
        caption = f"{review.times.starts[frame] - event.start_s:+.2f} s"
        caption += f" · {EyeState(review.states[frame]).label}"
        if view is None:
            tiles.append(StripTile(None, caption))
        else:
            bright = cv2.convertScaleAbs(view, alpha=float(gain))
            jpeg = cv2.imencode(".jpg", bright, [cv2.IMWRITE_JPEG_QUALITY, 85])[1]
            tiles.append(StripTile(jpeg.tobytes(), caption))
    return tiles
