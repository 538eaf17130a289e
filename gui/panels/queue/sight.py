"""Record which frames have been on screen for long enough that a key can be an answer to them."""

import time

import numpy as np
from PySide6.QtCore import QObject, QTimer

from ....core.signals import Interval
from ...session import Session

REACTION_S = 0.15
"""Nobody reacts to a picture sooner, so an earlier key was meant for the picture before."""


class SightLog(QObject):
    """When each frame was drawn. A *visit* begins each time that the user is taken to an item."""

    def __init__(self, session: Session, parent: QObject) -> None:
        super().__init__(parent)
        self._player = player = session.player
        self._drawn_at = np.zeros(len(player.times))
        """When each frame was first drawn in the latest visit that showed it; 0 for never."""
        self._visit_began = time.monotonic()
        player.shown.connect(self._await_painting)
        session.appeared.connect(self.begin_visit)

    def begin_visit(self) -> None:
        self._visit_began = time.monotonic()

    def has_seen(self, frames: Interval, *, in_this_visit: bool) -> bool:
        """Return whether the user has had time to see any of these frames."""
        drawn_at = self._drawn_at[frames[0] : frames[1] + 1]
        recent = drawn_at >= self._visit_began if in_this_visit else drawn_at > 0
        return bool((recent & (drawn_at <= time.monotonic() - REACTION_S)).any())

    def _await_painting(self) -> None:
        # The views paint the frame when the event loop next runs, which is before any timer.
        if not self._player.decoded.image.isNull():
            QTimer.singleShot(0, self, self._record)

    def _record(self) -> None:
        if self._drawn_at[self._player.frame] < self._visit_began:
            self._drawn_at[self._player.frame] = time.monotonic()
