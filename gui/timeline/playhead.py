"""What is drawn over the lanes as it moves: the range, the loop and the playhead."""

from PySide6.QtCore import QLineF, QPointF, QRectF
from PySide6.QtGui import QPainter, QPolygonF

from ...core.eyes.states import Span
from ..theme import ACCENT, TEXT, faded
from .plots import Plots


def draw_range(painter: QPainter, plots: Plots, span: Span, whole: QRectF) -> None:
    marked = plots.across(span, whole)
    painter.fillRect(marked, faded(ACCENT, 40))
    marked.setHeight(3)
    painter.fillRect(marked, ACCENT)


def draw_loop(painter: QPainter, plots: Plots, span: Span) -> None:
    area = plots.area
    ruler = QRectF(area.left(), 0, area.width(), area.top())
    painter.fillRect(plots.across(span, ruler), faded(TEXT, 40))


def draw_playhead(painter: QPainter, plots: Plots, frame: int, whole: QRectF) -> None:
    rect = plots.across((frame, frame), whole)
    if rect.width() > 3:
        painter.fillRect(rect, faded(TEXT, 28))
    x = int(rect.center().x()) + 0.5
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(TEXT)
    painter.setBrush(TEXT)
    painter.drawLine(QLineF(x, 0, x, whole.bottom()))
    painter.drawPolygon(QPolygonF([QPointF(x - 4, 0), QPointF(x + 4, 0), QPointF(x, 6)]))
