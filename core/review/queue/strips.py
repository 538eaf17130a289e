"""Cut short loops of the driver's eyes, so that many items can be watched side by side."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import cv2
import numpy as np

from ...signals import IndexArray, Seconds
from ...signals.face import Square, roll_between
from ...signals.imaging import EyePositions, FrameCrop, SmoothedEyeTrack, Tone
from ...utils import Job, Progress
from ...video import ImageArray, Recording
from ..state import ReviewState
from .items import GapKind, QueueItems

HEIGHT, EYES_WIDTH = 112, 288
"""In pixels. The face, which shows what the head does, is a square beside the eyes."""
EYE_MARGIN = 1.6
"""What the view adds to the distance between the eyes, in widths of an eye."""
MARGIN_S, WARNING_MARGIN_S = 0.4, 2.0
MAX_LOOP_S = 4.0
"""A longer item is played faster, to fit."""
MAX_IMAGES = 48
"""Every frame of a blink at 30 fps, and twelve a second of the longest loop."""
ENOUGH_KEYFRAMES = 12
"""A stretch with this many is shown by its keyframes alone, which need no other frame decoded."""


class StripRequest(NamedTuple):
    """What a strip is to show."""

    first: int
    last: int
    whole_picture: bool
    """Where the eyes were not seen, it matters what the rest of the driver did."""
    margin_s: float

    @classmethod
    def for_item(cls, items: QueueItems, item: int) -> Self:
        margin_s = WARNING_MARGIN_S if items.kind_of(item) is GapKind.WARNING else MARGIN_S
        whole = items.kind_of(item) is GapKind.UNSEEN or bool(items.is_tag[item])
        return cls(*items.interval(item), whole, margin_s)


@dataclass(frozen=True, eq=False)
class EyeStrip:
    """One item's loop, with its margins."""

    frames: IndexArray
    times_s: Seconds
    """When each of the frames starts, in the recording."""
    end_s: float
    images: list[ImageArray]
    """BGRA, one for each of the frames. A review without video has none."""

    @property
    def span_s(self) -> float:
        return self.end_s - self.times_s.item(0)

    @property
    def speed(self) -> float:
        return max(self.span_s / MAX_LOOP_S, 1)

    def time_at(self, played_s: float) -> float:
        """Return the time in the recording that the loop shows after playing for so long."""
        return self.times_s.item(0) + played_s * self.speed % self.span_s

    def image_at(self, time_s: float) -> int:
        return max(int(np.searchsorted(self.times_s, time_s, "right")) - 1, 0)


class StripCutter:
    """Cuts the strips of one review. Use it from one thread at a time."""

    def __init__(self, state: ReviewState, recording: Recording) -> None:
        self._state, self._recording = state, recording

    def cut(self, request: StripRequest, tone: Tone) -> Job[EyeStrip]:
        frames, times, images = self._choose_frames(request), self._state.times, []
        if self._state.has_video:
            with self._recording.reader() as reader:
                for frame in frames.tolist():
                    yield Progress("Cutting eye strips", len(images), len(frames))
                    images.append(tone.apply(self._render(reader.frame(frame), frame, request)))
        return EyeStrip(frames, times.starts[frames], times.ends.item(frames[-1]), images)

    @cached_property
    def _track(self) -> SmoothedEyeTrack:
        return SmoothedEyeTrack.load(self._state.signals_folder, self._state.times)

    def _choose_frames(self, request: StripRequest) -> IndexArray:
        times, keyframes = self._state.times, self._recording.keyframes
        edges_s = (
            times.starts[request.first] - request.margin_s,
            times.ends[request.last] + request.margin_s,
        )
        first, last = np.clip([times.frame_at(each) for each in edges_s], *self._state.trim_range)
        frames = np.arange(first, last + 1)
        keyframes = keyframes[slice(*np.searchsorted(keyframes, (first, last + 1)))]
        if len(frames) > 10 * MAX_IMAGES and len(keyframes) >= ENOUGH_KEYFRAMES:
            frames = np.union1d(keyframes, (first, last)).astype(np.intp)
        return frames[np.unique(np.linspace(0, len(frames) - 1, MAX_IMAGES).round().astype(int))]

    def _render(self, image: ImageArray, frame: int, request: StripRequest) -> ImageArray:
        positions = None if request.whole_picture else self._track.at(frame)
        if positions is None:
            height = min(2 * HEIGHT, len(image))
            size = max(image.shape[1] * height // len(image), 1), height
            image = np.asarray(cv2.resize(image, size, interpolation=cv2.INTER_AREA), np.uint8)
        crop = FrameCrop(np.asarray(cv2.cvtColor(image, cv2.COLOR_RGB2BGRA), np.uint8))
        if positions is None:
            return crop.pixels
        face = crop.render(positions.face, HEIGHT, HEIGHT)
        return np.hstack([face, crop.render(_around_both_eyes(positions), EYES_WIDTH, HEIGHT)])


def _around_both_eyes(positions: EyePositions) -> Square:
    one, other = sorted(positions.eyes)
    side = one.distance(other) + EYE_MARGIN * one.side
    roll = roll_between(np.array(one[:2]), np.array(other[:2]))
    return Square((one.x + other.x) / 2, (one.y + other.y) / 2, side, roll)
