"""Decode frames for the window on one background thread, where the newest request wins."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from ...core.review.storage import FootageMonitor
from ...core.signals import FaceGeometry, GeometryReader
from ...core.utils import LidwatchError
from ...core.video import FrameCache, ImageArray, Recording

AMPLE_LEAD_FRAMES = 45
"""In reverse, prefetching rests between frames once it is this far ahead."""
REST_S = 0.008
SPARE_CROPS = 2
"""Crops made beyond those requested, so that the next step finds its own ready."""

CropFunction = Callable[[ImageArray, FaceGeometry | None], object]
"""Reduces a frame's RGB pixels to something small. It runs on the worker's thread."""


@dataclass(frozen=True, eq=False)
class DisplayFrame:
    """A frame's image and face geometry, kept together so that the overlay always matches."""

    frame: int
    image: QImage
    geometry: FaceGeometry | None


class FrameRequest(NamedTuple):
    """A frame to decode, and how the playhead is moving."""

    frame: int
    direction: int
    """Where to prefetch: 1 for later frames, -1 for earlier ones."""
    playing: bool


class FrameWorker(QObject):
    """Decodes the requested frame, then uses idle time to crop its neighbours and prefetch."""

    decoded = Signal(DisplayFrame, object)
    """A frame, with any neighbours that are ready, so that a step is painted only once."""
    neighbours = Signal(object)
    failed = Signal(Exception)

    def __init__(
        self, recording: Recording, folder: Path | None, parent: QObject, budget_bytes: int = 0
    ) -> None:
        """`folder` has the face geometry, if any. `budget_bytes` lowers the cache's limit."""
        super().__init__(parent)
        self._recording = recording
        self._geometry = folder and GeometryReader(folder)
        self._cache_options = {"budget_bytes": budget_bytes} if budget_bytes else {}
        self.find_lit_frame: Callable[[int], int] = lambda frame: frame
        """Gives the frame whose picture is shown for a frame. It runs on the worker's thread."""
        self._stale = False
        self._request: FrameRequest | None = None
        self._neighbour_request: tuple[int, CropFunction] | None = None
        self._crops: dict[int, object] = {}
        self._crops_sent = False
        self._expected: int | None = None
        self._anticipated: tuple[int, ImageArray] | None = None
        """Kept apart, since a full cache drops what is far from the playhead."""
        self._closed = False
        self._wakeup = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="frames", daemon=True)
        self._thread.start()

    def request(self, request: FrameRequest, *, refresh: bool = False) -> None:
        """Ask for a frame, replacing any waiting request. `refresh` clears the caches."""
        with self._wakeup:
            self._request, self._expected = request, None
            self._stale |= refresh
            self._wakeup.notify()

    def anticipate(self, frame: int) -> None:
        """Decode a frame when there is nothing else to do, until the next request."""
        with self._wakeup:
            self._expected = frame
            self._wakeup.notify()

    def request_neighbours(self, count: int, crop: CropFunction) -> None:
        """Crop `count` frames either side of each requested one; 0 stops it."""
        with self._wakeup:
            self._neighbour_request = (count, crop) if count else None

    def close(self) -> None:
        with self._wakeup:
            self._closed = True
            self._wakeup.notify()
        self._thread.join()

    def _work(self) -> None:
        watcher = FootageMonitor(self._recording)
        cache: FrameCache | None = None
        prefetch_from: FrameRequest | None = None
        with ExitStack() as opened:
            while True:
                with self._wakeup:
                    while not (self._closed or self._request or prefetch_from):
                        if self._expected is not None:
                            break
                        self._wakeup.wait()
                    if self._closed:
                        return
                    request, self._request = self._request, None
                    stale, self._stale, neighbours = self._stale, False, self._neighbour_request
                try:
                    if stale or cache is None:
                        if self._geometry:
                            self._geometry.clear_cache()
                        self._crops = {}
                    if request:
                        watcher.check()
                    if cache is None:
                        cache = FrameCache(self._recording, **self._cache_options)
                        opened.enter_context(closing(cache))
                    if request:
                        ready = (
                            self._collect_crops(request.frame, neighbours[0])
                            if neighbours
                            else None
                        )
                        self.decoded.emit(self._decode(cache, request.frame), ready)
                        prefetch_from = request
                    elif not prefetch_from:
                        self._approach_expected(cache)
                    elif not (
                        (neighbours and self._crop_next(cache, prefetch_from, *neighbours))
                        or self._prefetch(cache, prefetch_from)
                    ):
                        prefetch_from = None
                except Exception as error:
                    # The next request reopens the file, in case its network share is back.
                    prefetch_from = cache = self._expected = None
                    opened.close()
                    # A bad frame met while reading ahead is reported when it is asked for.
                    if request or not isinstance(error, LidwatchError):
                        self.failed.emit(error)

    def _approach_expected(self, cache: FrameCache) -> None:
        if (frame := self._expected) is not None and (pixels := cache.approach(frame)) is not None:
            with self._wakeup:
                self._anticipated = frame, pixels
                if self._expected == frame:
                    self._expected = None

    def _prefetch(self, cache: FrameCache, at: FrameRequest) -> bool:
        if not cache.prefetch(at.frame, at.direction):
            return False
        # Decoding a whole group of pictures flat out would take the cores that painting needs.
        if at.direction < 0 and at.frame - AMPLE_LEAD_FRAMES in cache:
            with self._wakeup:
                self._wakeup.wait_for(lambda: self._closed or self._request, REST_S)
        return True

    def _crop_next(
        self, cache: FrameCache, at: FrameRequest, count: int, crop: CropFunction
    ) -> bool:
        """Crop one neighbour, so that a new request waits for one frame at most."""
        reach, frames = count + SPARE_CROPS, len(self._recording.times)
        first, stop = max(at.frame - reach, 0), min(at.frame + reach + 1, frames)
        # The later ones first: the decoder is already on its way to them.
        near = [*range(at.frame, stop), *range(first, at.frame)]
        self._crops = {frame: self._crops[frame] for frame in near if frame in self._crops}
        missing = [frame for frame in near if frame not in self._crops]
        frame = next((frame for frame in missing if frame in cache), None)
        if frame is None:
            if not self._crops_sent:
                self.neighbours.emit(self._collect_crops(at.frame, count))
            if at.playing or not missing:
                return False
            frame = missing[0]
        if (pixels := cache.approach(frame)) is not None:
            self._crops[frame] = crop(pixels, self._geometry_at(frame))
            self._crops_sent &= abs(frame - at.frame) > count
        return True

    def _collect_crops(self, frame: int, count: int) -> dict[int, object]:
        self._crops_sent = True
        return {near: crop for near, crop in self._crops.items() if abs(near - frame) <= count}

    def _geometry_at(self, frame: int) -> FaceGeometry | None:
        return self._geometry.at(frame) if self._geometry else None

    def _decode(self, cache: FrameCache, frame: int) -> DisplayFrame:
        lit = self.find_lit_frame(frame)
        if self._anticipated and self._anticipated[0] == lit:
            pixels = self._anticipated[1]
            cache.prefetch(frame, 1)  # So that the cache keeps this frame's neighbours.
        else:
            pixels = cache.frame(lit)
        height, width, _ = pixels.shape
        image = QImage(pixels.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        # RGB32 is the format that Qt scales fastest, and the copy owns its pixels.
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        return DisplayFrame(frame, image, self._geometry_at(lit))
