"""A small plot of a table's first rows."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF
from PySide6.QtWidgets import QWidget

from ...core.signals.series import Stretches
from ...core.signals.signals import Measure, Signals
from ..theme import ACCENT, TEXT, WELL

MARGIN = 8


class Trace(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.signals: Signals | None = None
        self.setAccessibleName("Preview of the eyes")
        self.setMinimumHeight(110)

    def show_signals(self, signals: Signals | None) -> None:
        self.signals = signals
        self.update()

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), WELL)
            if self.signals and self.signals.face_found.any():
                self._draw(painter, self.signals)

    def _draw(self, painter: QPainter, signals: Signals) -> None:
        times, area = signals.times, QRectF(self.rect()).adjusted(0, MARGIN, 0, -MARGIN)
        eyes = -signals.closed_score if signals.measure == Measure.AU45 else signals.ear_per_eye
        heights = eyes - min(np.nanmin(eyes), 0)
        xs = area.width() * times.starts / times.duration
        ys = area.bottom() - area.height() * heights / (np.nanmax(heights) or 1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for eye, colour in zip(ys.T, (ACCENT, TEXT), strict=True):
            painter.setPen(QPen(colour, 1, Qt.PenStyle.SolidLine))
            for first, last in Stretches.where(np.isfinite(eye), times).spans:
                points = zip(xs[first : last + 1], eye[first : last + 1].tolist(), strict=True)
                painter.drawPolyline(QPolygonF([QPointF(x, y) for x, y in points]))
