"""Show the whole recording in one strip, with the interval that the lanes show."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from ...core.signals.imaging import PixelColumns
from ..session import Session, Viewport
from ..widgets import ACCENT, BACKGROUND, DIM, PANEL, TEXT, with_alpha
from .axes import RIGHT_MARGIN
from .bands import PROMINENT_KINDS, render_overview_band
from .plots import measure_gutter


class Overview(QWidget):
    """A strip of events, unknown time and review progress. A click moves the playhead."""

    def __init__(self, session: Session, viewport: Viewport) -> None:
        super().__init__()
        self._session = session
        self._viewport = viewport
        self._band = QImage()
        self.setAccessibleName("Overview")
        prominent = ", ".join(
            kind.label + ("" if kind.is_blink else " (striped)") for kind in PROMINENT_KINDS
        )
        self.setToolTip(
            f"Tall coloured bars: {prominent}. Grey: unknown time."
            " Green line: reviewed time. Pink line: corrections"
        )
        self.setFixedHeight(34)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        session.settled.connect(self._review_changed)
        session.player.shown.connect(self.update)
        viewport.changed.connect(self.update)

    @property
    def area(self) -> QRectF:
        """The strip itself, without its title."""
        return QRectF(self.rect()).adjusted(
            measure_gutter(self.fontMetrics()), 4, -RIGHT_MARGIN, -6
        )

    def paintEvent(self, event: QPaintEvent) -> None:
        area, times = self.area, self._session.times
        pixels = round(area.width() * self.devicePixelRatioF())
        if self._band.width() != pixels:
            columns = PixelColumns.across(times, 0, times.duration, pixels)
            band = render_overview_band(self._session.review.state, columns)
            data = band.tobytes()
            self._band = QImage(data, len(columns), len(band), QImage.Format.Format_RGBA8888).copy()

        scale = area.width() / times.duration
        left, width = area.left() + scale * self._viewport.start_s, scale * self._viewport.span_s
        frame = self._session.player.frame
        playhead = area.left() + scale * (times.starts[frame] + times.ends[frame]) / 2
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), PANEL)
            painter.setPen(DIM)
            title = QRectF(10, area.top(), area.left(), area.height())
            painter.drawText(title, Qt.AlignmentFlag.AlignVCenter, "Overview")
            painter.fillRect(area, BACKGROUND)
            painter.drawImage(area, self._band)
            painter.setPen(with_alpha(ACCENT, 190))
            painter.setBrush(with_alpha(ACCENT, 26))
            painter.drawRect(QRectF(left, area.top() - 1, max(width - 1, 2), area.height() + 1))
            painter.setPen(TEXT)
            painter.drawLine(QLineF(playhead, area.top() - 3, playhead, area.bottom() + 2))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.position().x() >= self.area.left():
            self.mouseMoveEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if event.buttons() & Qt.MouseButton.LeftButton:
            times, area = self._session.times, self.area
            time_s = times.duration * (event.position().x() - area.left()) / area.width()
            self._viewport.centre_on(time_s)
            self._session.player.seek(times.frame_at(time_s))

    def _review_changed(self) -> None:
        self._band = QImage()
        self.update()
