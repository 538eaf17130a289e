"""The picture, with the eyelids drawn on it."""

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QPen, QPolygonF, QTransform
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.eyes.states import EyeState
from ...core.signals.signals import FaceGeometry
from ..session import Session
from ..theme import ACCENT, STATE_COLOURS, TEXT, WELL, faded

MARK = "SYNTHETIC · a drawn driver"


class VideoView(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.setAccessibleName("Video")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(QSize(240, 135))
        session.player.shown.connect(self.update)
        session.changed.connect(self.update)

    def picture_rect(self) -> QRectF:
        recording = self._session.recording
        size = QSizeF(recording.width, recording.height)
        size.scale(self.size(), Qt.AspectRatioMode.KeepAspectRatio)
        rect = QRectF(QPointF(), size)
        rect.moveCenter(QRectF(self.rect()).center())
        return rect

    def to_screen(self) -> QTransform:
        """From pixels of the recording to those of this widget."""
        rect = self.picture_rect()
        scale = rect.width() / self._session.recording.width
        return QTransform(scale, 0, 0, scale, rect.left(), rect.top())

    def paintEvent(self, event: QPaintEvent) -> None:
        still, rect = self._session.player.still, self.picture_rect()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(rect, still.image)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._session.review.synthetic:
                _draw_mark(painter, rect.topLeft() + QPointF(8, 8))
            seat = self._session.review.settings.driver
            if seat and seat.is_region:
                painter.setPen(QPen(faded(ACCENT, 170), 1, Qt.PenStyle.DashLine))
                painter.drawRect(self.to_screen().mapRect(QRectF(*seat[:4])))
            if still.geometry:
                painter.setTransform(self.to_screen())
                self._draw_lids(painter, still.frame, still.geometry)

    def _draw_lids(self, painter: QPainter, frame: int, geometry: FaceGeometry) -> None:
        review = self._session.review
        for lids, visible in zip(geometry.lids, review.signals.visible[frame], strict=True):
            state = EyeState(review.states[frame]) if visible else EyeState.UNKNOWN
            pen = QPen(STATE_COLOURS[state], 1.4)
            pen.setStyle(Qt.PenStyle.SolidLine if visible else Qt.PenStyle.DotLine)
            pen.setCosmetic(True)
            painter.setPen(pen)
            painter.drawPolygon(QPolygonF([QPointF(x, y) for x, y in lids.tolist()]))


def _draw_mark(painter: QPainter, corner: QPointF) -> None:
    metrics = painter.fontMetrics()
    rect = QRectF(corner, QSizeF(metrics.horizontalAdvance(MARK) + 16, metrics.height() + 6))
    painter.setPen(faded(TEXT, 110))
    painter.setBrush(faded(WELL, 210))
    painter.drawRoundedRect(rect, 4, 4)
    painter.setPen(TEXT)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, MARK)
    painter.setBrush(Qt.BrushStyle.NoBrush)
