"""What the video, the eyes and the filmstrip share: tone, overlays and where the eyes are."""

from concurrent.futures import Future, ThreadPoolExecutor

from PySide6.QtCore import QObject, QTimer, Signal

from ...core.errors import LidwatchError
from ...core.picture.steady import EyePlaces, EyeTrack
from ...core.picture.tone import DIALS, Tone
from ...core.signals.signals import Signals
from ..session import Session

POLL_MS = 10
PLACES_KEPT = 256


class Look(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session = session
        self.tone = Tone()
        self.overlays = True
        self._track: EyeTrack | None = None
        self._places: dict[int, EyePlaces | None] = {}
        self._signals: Signals | None = None
        self._loading: Future[EyeTrack] | None = None
        self._poll = QTimer(self, interval=POLL_MS)
        self._poll.timeout.connect(self._take_track)
        session.changed.connect(self._load_track)
        self._load_track()

    def places(self, frame: int) -> EyePlaces | None:
        if self._track is None or frame >= self._session.review.signals.analysed:
            return None
        if frame not in self._places:
            if len(self._places) >= PLACES_KEPT:
                del self._places[next(iter(self._places))]
            self._places[frame] = self._track.at(frame)
        return self._places[frame]

    def set_dial(self, name: str, steps: int) -> None:
        self._set_tone(self.tone.with_dial(name, steps))

    def turn(self, name: str, steps: int) -> None:
        self.set_dial(name, getattr(self.tone, name) + steps)

    def cycle_contrast(self) -> None:
        self.set_dial("contrast", (self.tone.contrast + 1) % (DIALS["contrast"].highest + 1))

    def reset_tone(self) -> None:
        self._set_tone(Tone())

    def toggle_overlays(self) -> None:
        self.overlays = not self.overlays
        self.changed.emit()
        self._session.told.emit(f"Overlays are {'on' if self.overlays else 'off'}")

    def _set_tone(self, tone: Tone) -> None:
        self.tone = tone
        self.changed.emit()
        self._session.told.emit(
            "The picture is as recorded" if tone.plain else f"On screen only: {tone}"
        )

    def _load_track(self) -> None:
        review = self._session.review
        if self._loading or review.signals is self._signals:
            return
        self._signals = review.signals
        reader = ThreadPoolExecutor(1, "eye track")
        self._loading = reader.submit(EyeTrack.load, review.measured_in, review.times)
        reader.shutdown(wait=False)
        self._poll.start()

    def _take_track(self) -> None:
        loading = self._loading
        if loading is None or not loading.done():
            return
        self._poll.stop()
        self._loading = None
        try:
            self._track = loading.result()
        except LidwatchError:
            self._track = None  # The review's own notice tells of missing or damaged signals.
        self._places.clear()
        self.changed.emit()
        self._load_track()
