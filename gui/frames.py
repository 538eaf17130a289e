"""The one thread that decodes for the window. The newest request wins."""

import threading
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QImage

from ..core.errors import LidwatchError
from ..core.signals.signals import FaceGeometry
from ..core.signals.store import GeometryReader
from ..core.video.cache import FrameCache
from ..core.video.recording import Recording


@dataclass(frozen=True, eq=False)
class Still:
    """A frame with all that is drawn of it, so that picture and overlay cannot drift apart."""

    frame: int
    image: QImage
    geometry: FaceGeometry | None


class FrameWorker(QObject):
    decoded = Signal(Still)
    failed = Signal(Exception)

    def __init__(self, recording: Recording, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._recording = recording
        self._geometry = GeometryReader(folder)
        self._geometry_stale = False
        self._request: tuple[int, int] | None = None
        self._closed = False
        self._news = threading.Condition()
        self._thread = threading.Thread(target=self._work, name="frames", daemon=True)
        self._thread.start()

    def request(self, frame: int, direction: int, *, fresh_geometry: bool = False) -> None:
        """Ask for a frame in place of any that still waits; idle time reads on in `direction`."""
        with self._news:
            self._request = frame, direction
            self._geometry_stale |= fresh_geometry
            self._news.notify()

    def close(self) -> None:
        with self._news:
            self._closed = True
            self._news.notify()
        self._thread.join()

    def _work(self) -> None:
        with closing(FrameCache(self._recording)) as cache:
            reading_on: tuple[int, int] | None = None
            while True:
                with self._news:
                    while not (self._closed or self._request or reading_on):
                        self._news.wait()
                    if self._closed:
                        return
                    request, self._request = self._request, None
                    stale, self._geometry_stale = self._geometry_stale, False
                try:
                    if stale:
                        self._geometry.forget()
                    if request:
                        self.decoded.emit(self._still(cache, request[0]))
                        reading_on = request
                    elif reading_on and not cache.prefetch(*reading_on):
                        reading_on = None
                except Exception as error:
                    reading_on = None
                    # A bad frame met while reading ahead is reported when it is asked for.
                    if request or not isinstance(error, LidwatchError):
                        self.failed.emit(error)

    def _still(self, cache: FrameCache, frame: int) -> Still:
        picture = cache.frame(frame)
        height, width, _ = picture.shape
        pixels = picture.tobytes()
        image = QImage(pixels, width, height, 3 * width, QImage.Format.Format_RGB888)
        # RGB32 is the format that Qt scales fastest, and the copy owns its pixels.
        image = image.convertToFormat(QImage.Format.Format_RGB32)
        return Still(frame, image, self._geometry.at(frame))
