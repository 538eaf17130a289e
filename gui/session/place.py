"""Remember where the user was in each review, so that it reopens there."""

from PySide6.QtCore import QObject, QTimer

from ..widgets import read_preference, write_preference
from .session import Session
from .viewport import Viewport

PLACES_KEY = "playheads"
MAX_PLACES = 200
SAVE_DELAY_MS = 5000


class Place(QObject):
    """Saves the playhead and the zoomed interval in the preferences, soon after they move."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__(session)
        self._session, self._viewport = session, viewport
        state = session.review.state
        # The footage's fingerprint outlives a move. Where the first reviewer stopped would be a
        # hint to a blind one.
        self._key = state.recording_info.fingerprint + (state.folder.name if state.blind else "")
        self._timer = QTimer(self, singleShot=True, interval=SAVE_DELAY_MS)
        self._timer.timeout.connect(self.save)
        session.player.shown.connect(self._timer.start)

    def restore(self) -> None:
        """Go to the saved place, if there is a valid one."""
        match read_preference(PLACES_KEY, {}).get(self._key):
            case [int(frame), float(start_s), float(span_s)] if start_s >= 0 and span_s > 0:
                self._session.player.seek(frame)
                self._viewport.restore(start_s, span_s)

    def save(self) -> None:
        self._timer.stop()
        view, places = self._viewport, read_preference(PLACES_KEY, {})
        places.pop(self._key, None)
        places[self._key] = (
            int(self._session.player.target),
            float(view.start_s),
            float(view.span_s),
        )
        write_preference(PLACES_KEY, dict(list(places.items())[-MAX_PLACES:]))
