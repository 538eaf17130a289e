"""The one thread that decodes for the window. The newest request wins."""

import threading
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from ...core.errors import LidwatchError
from ...core.review.storage.footage import FootageWatch
from ...core.signals.signals import FaceGeometry
from ...core.signals.store import GeometryReader
from ...core.video.cache import FrameCache
from ...core.video.pictures import Picture
from ...core.video.recording import Recording

AMPLE_LEAD_FRAMES = 45
REST_S = 0.008
SPARE_CUTS = 2
"""Made beyond those wanted, so that the next step finds its own ready."""

Cut = Callable[[Picture, FaceGeometry | None], object]
"""Makes something small of a frame's RGB picture. It runs on the worker's thread."""


@dataclass(frozen=True, eq=False)
class Still:
    """A frame with all that is drawn of it, so that picture and overlay cannot drift apart."""

    frame: int
    image: QImage
    geometry: FaceGeometry | None


class Request(NamedTuple):
    frame: int
    direction: int
    """The way in which idle time reads on."""
    playing: bool


class FrameWorker(QObject):
    decoded = Signal(Still, object)
    """With the neighbours that are ready, if any are, so that a step is painted only once."""
    neighbours = Signal(object)
    failed = Signal(Exception)

    def __init__(self, recording: Recording, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._recording = recording
        self._geometry = GeometryReader(folder)
        self._stale = False
        self._request: Request | None = None
        self._wish: tuple[int, Cut] | None = None
        self._cuts: dict[int, object] = {}
        self._cuts_sent = False
        self._closed = False
        self._news = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="frames", daemon=True)
        self._thread.start()

    def request(self, request: Request, *, afresh: bool = False) -> None:
        """Ask for a frame in place of any that waits. `afresh` forgets geometry and cuts."""
        with self._news:
            self._request = request
            self._stale |= afresh
            self._news.notify()

    def want_neighbours(self, count: int, cut: Cut) -> None:
        with self._news:
            self._wish = (count, cut) if count else None

    def close(self) -> None:
        with self._news:
            self._closed = True
            self._news.notify()
        self._thread.join()

    def _work(self) -> None:
        footage = FootageWatch(self._recording)
        cache: FrameCache | None = None
        reading_on: Request | None = None
        with ExitStack() as opened:
            while True:
                with self._news:
                    while not (self._closed or self._request or reading_on):
                        self._news.wait()
                    if self._closed:
                        return
                    request, self._request = self._request, None
                    stale, self._stale, wish = self._stale, False, self._wish
                try:
                    if stale or cache is None:
                        self._geometry.forget()
                        self._cuts = {}
                    if request:
                        footage.check()
                    if cache is None:
                        cache = opened.enter_context(closing(FrameCache(self._recording)))
                    if request:
                        ready = self._to_send(request.frame, wish[0]) if wish else None
                        self.decoded.emit(self._still(cache, request.frame), ready)
                        reading_on = request
                    elif reading_on and not (
                        (wish and self._cut_next(cache, reading_on, *wish))
                        or self._read_on(cache, reading_on)
                    ):
                        reading_on = None
                except Exception as error:
                    # The next request opens the file anew, in case its share has come back.
                    reading_on = cache = None
                    opened.close()
                    # A bad frame met while reading ahead is reported when it is asked for.
                    if request or not isinstance(error, LidwatchError):
                        self.failed.emit(error)

    def _read_on(self, cache: FrameCache, at: Request) -> bool:
        if not cache.prefetch(at.frame, at.direction):
            return False
        # Decoding a whole group of pictures flat out would take the cores that painting needs.
        if at.direction < 0 and at.frame - AMPLE_LEAD_FRAMES in cache:
            with self._news:
                self._news.wait_for(lambda: self._closed or self._request, REST_S)
        return True

    def _cut_next(self, cache: FrameCache, at: Request, count: int, cut: Cut) -> bool:
        """Do one frame's work for the neighbours, so that a new request never waits for more."""
        reach, frames = count + SPARE_CUTS, len(self._recording.times)
        first, stop = max(at.frame - reach, 0), min(at.frame + reach + 1, frames)
        # The later ones first: the decoder is already on its way to them.
        near = [*range(at.frame, stop), *range(first, at.frame)]
        self._cuts = {frame: self._cuts[frame] for frame in near if frame in self._cuts}
        missing = [frame for frame in near if frame not in self._cuts]
        frame = next((frame for frame in missing if frame in cache), None)
        if frame is None:
            if not self._cuts_sent:
                self.neighbours.emit(self._to_send(at.frame, count))
            if at.playing or not missing:
                return False
            frame = missing[0]
        if (picture := cache.approach(frame)) is not None:
            self._cuts[frame] = cut(picture, self._geometry.at(frame))
            self._cuts_sent &= abs(frame - at.frame) > count
        return True

    def _to_send(self, frame: int, count: int) -> dict[int, object]:
        self._cuts_sent = True
        return {near: cut for near, cut in self._cuts.items() if abs(near - frame) <= count}

    def _still(self, cache: FrameCache, frame: int) -> Still:
        picture = cache.frame(frame)
        height, width, _ = picture.shape
        image = QImage(picture.data, width, height, 3 * width, QImage.Format.Format_RGB888)
        # RGB32 is the format that Qt scales fastest, and the copy owns its pixels.
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        return Still(frame, image, self._geometry.at(frame))
