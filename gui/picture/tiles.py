"""The filmstrip's pictures: one eye above the other, made once for each frame."""

import numpy as np
from PySide6.QtCore import QObject, QSize, Signal
from PySide6.QtGui import QImage

from ...core.picture.excerpt import Excerpt
from ..session import Session
from .images import image_of
from .look import Look

FIELD = 1.45
"""The width of a tile, in widths of the eye."""


class Tiles(QObject):
    arrived = Signal()

    def __init__(self, session: Session, look: Look, parent: QObject) -> None:
        super().__init__(parent)
        self._player, self._look = session.player, look
        self._reach = 0
        self._excerpts: dict[int, Excerpt] = {}
        self._made: dict[int, tuple[object, QImage]] = {}
        self._player.neighbours.connect(self._take)

    def want(self, reach: int) -> None:
        """Ask for this many frames on either side of the playhead."""
        if reach != self._reach:
            self._reach = reach
            self._player.neighbours_wanted(reach, Excerpt.round_eyes)

    def image(self, frame: int, size: QSize) -> QImage | None:
        excerpt, places = self._excerpts.get(frame), self._look.places(frame)
        if excerpt is None or places is None:
            return None
        recipe = excerpt, places, self._look.tone, size
        if frame not in self._made or self._made[frame][0] != recipe:
            shape = size.width(), size.height() // 2
            eyes = np.vstack([excerpt.view(eye.scaled(FIELD), *shape) for eye in places.eyes])
            self._made[frame] = recipe, image_of(self._look.tone.applied(eyes))
        return self._made[frame][1]

    def _take(self, excerpts: dict[int, Excerpt]) -> None:
        here, known = self._player.frame, self._excerpts | excerpts
        self._excerpts = {n: it for n, it in known.items() if abs(n - here) <= 2 * self._reach}
        self._made = {n: it for n, it in self._made.items() if n in self._excerpts}
        self.arrived.emit()
