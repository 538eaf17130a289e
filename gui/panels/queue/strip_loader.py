"""Cut the gallery's eye strips in the background, those of the page on screen first."""

from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from ....core.review.queue import EyeStrip, StripCutter, StripRequest
from ....core.signals import Signals
from ....core.signals.imaging import Tone
from ...session import Session
from ...viewer import DisplaySettings
from ...widgets import Task, Tasks


class StripLoader(QObject):
    """Holds the strips that are wanted, and cuts the missing ones one at a time."""

    arrived = Signal()
    failed = Signal(str)

    def __init__(self, session: Session, display: DisplaySettings, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._display = session, display
        self._tasks = Tasks(self)
        self._cutting: tuple[StripRequest, Task] | None = None
        self._cutter: StripCutter | None = None
        self._made_with: tuple[Signals, Tone | None] | None = None
        self._wanted: list[StripRequest] = []
        self.strips: dict[StripRequest, EyeStrip] = {}

    def request(self, wanted: Sequence[StripRequest]) -> None:
        """Cut these strips in this order, and forget all others."""
        state, tone = self._session.review.state, self._display.chosen_tone
        if self._made_with != (state.signals, tone):
            self.stop()
            self._cutter = StripCutter(state, self._session.recording)
            self._made_with = state.signals, tone
        self._wanted = list(wanted)
        self.strips = {each: self.strips[each] for each in wanted if each in self.strips}
        if self._cutting and self._cutting[0] not in wanted:
            self._cutting[1].cancel()
        self._cut_next()

    def stop(self) -> None:
        """Wait for the thread, and free the images."""
        self._wanted, self.strips = [], {}
        self._tasks.abandon_all()
        self._cutting = self._cutter = self._made_with = None

    def _cut_next(self) -> None:
        request = next((each for each in self._wanted if each not in self.strips), None)
        if self._cutting or not (request and self._cutter):
            return
        job = self._cutter.cut(request, self._display.tone_at(request.first))
        task = self._tasks.start("Cutting eye strips", job)
        self._cutting = request, task
        task.succeeded.connect(self._receive)
        task.cancelled.connect(lambda: self._receive(None))
        task.failed.connect(self._fail)

    def _receive(self, strip: EyeStrip | None) -> None:
        if self._cutting and strip:
            self.strips[self._cutting[0]] = strip
        self._cutting = None
        self._cut_next()
        self.arrived.emit()

    def _fail(self, error: Exception) -> None:
        self._cutting = None
        self.failed.emit(str(error))
