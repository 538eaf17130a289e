"""The lanes under a ruler, drawn again only when the review or the stretch in view changes."""

from collections.abc import Container, Sequence
from operator import is_not

import pyqtgraph as pg
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPixmap, QRegion
from PySide6.QtWidgets import QWidget

from ...core.eyes.states import Interval
from ...core.review.review import Review
from ...core.signals.imaging.pixel_columns import PixelColumns
from ..session.viewport import Viewport
from ..widgets.theme import BACKGROUND, DIM, FAINT, PANEL, RAISED, with_alpha
from .axes import time_ticks
from .lanes import Lane
from .markers import draw_notes, draw_ratings

GAP = 3
RIGHT_MARGIN = 8


def measure_gutter(metrics: QFontMetrics) -> int:
    """The room left of the plots, for titles and scales."""
    return metrics.horizontalAdvance("ORS estimate  100") + 16


class LanePlots:
    """A pyqtgraph scene rendered to a pixmap, so that moving the playhead costs only a copy."""

    def __init__(
        self, review: Review, viewport: Viewport, lanes: Sequence[Lane], widget: QWidget
    ) -> None:
        self._review = review
        self._viewport = viewport
        self._widget = widget
        self._all_lanes = list(lanes)
        self.lanes = lanes
        """Those that are shown."""
        self._stage = pg.GraphicsView(widget)
        self._stage.setBackground(None)
        self._stage.hide()
        for lane in lanes:
            self._stage.addItem(lane)
        self._pixmap: QPixmap | None = None
        self._scaled = self._edited = False
        self._basis = self._basis_now()
        widget.ensurePolished()
        metrics = widget.fontMetrics()
        self._margins = measure_gutter(metrics), metrics.height() + 8, -RIGHT_MARGIN, 0

    @property
    def area(self) -> QRectF:
        """All the lanes, without the ruler and the titles."""
        return QRectF(self._widget.rect()).adjusted(*self._margins)

    def rect_of(self, lane: Lane) -> QRectF:
        area, weights = self.area, [other.weight for other in self.lanes]
        unit = area.height() / sum(weights)
        top = round(area.top() + unit * sum(weights[: self.lanes.index(lane)]))
        return QRectF(area.left(), top, area.width(), round(unit * lane.weight) - GAP)

    def x_of(self, time_s: float) -> float:
        area, viewport = self.area, self._viewport
        return area.left() + area.width() * (time_s - viewport.start_s) / viewport.span_s

    def time_at(self, x: float) -> float:
        area, viewport = self.area, self._viewport
        return viewport.start_s + viewport.span_s * (x - area.left()) / area.width()

    def rect_of_frames(self, span: Interval, rect: QRectF) -> QRectF:
        """The part of `rect` that some frames take up, cut off a little outside it."""
        ends = self._review.times.starts[span[0]], self._review.times.ends[span[1]]
        left, right = (min(max(self.x_of(t), rect.left() - 9), rect.right() + 9) for t in ends)
        return QRectF(left, rect.top(), max(right - left, 1), rect.height())

    def add_lane(self, lane: Lane, below: Lane | None = None) -> None:
        self._all_lanes.insert(self._all_lanes.index(below or self._all_lanes[-1]) + 1, lane)
        self._stage.addItem(lane)

    def show_lanes(self, keys: Container[str]) -> None:
        self.lanes = [lane for lane in self._all_lanes if lane.key in keys]
        for lane in self._all_lanes:
            lane.setVisible(lane.key in keys)
        self.invalidate(scales=True)

    def invalidate(self, *, scales: bool = False) -> None:
        self._pixmap = None
        self._scaled &= not scales

    def follow_review(self) -> None:
        """An edit leaves the lanes of the measurements and of the model as they are."""
        basis = self._basis_now()
        if any(map(is_not, basis, self._basis)):
            self._pixmap = None
        self._basis, self._edited, self._scaled = basis, True, False

    def pixmap(self) -> QPixmap:
        ratio = self._widget.devicePixelRatioF()
        size: QSize = self._widget.size() * ratio
        if self._pixmap is None or self._pixmap.size() != size:
            self._pixmap = QPixmap(size)
            self._pixmap.setDevicePixelRatio(ratio)
            self._pixmap.fill(PANEL)
            self._draw(self._pixmap, self.lanes, QRegion(self._widget.rect()))
        elif self._edited:
            lanes, region = [lane for lane in self.lanes if lane.follows_edits], QRegion()
            for lane in lanes:
                region += self.rect_of(lane).adjusted(-self.area.left(), 0, 0, 0).toRect()
            self._draw(self._pixmap, lanes, region)
        self._edited = False
        return self._pixmap

    def _basis_now(self) -> tuple[object, ...]:
        return self._review.signals, self._review.model, self._review.notes

    def _draw(self, pixmap: QPixmap, lanes: Sequence[Lane], region: QRegion) -> None:
        self._fill(lanes, round(self.area.width() * pixmap.devicePixelRatio()))
        with QPainter(pixmap) as painter:
            painter.setClipRegion(region)
            painter.fillRect(self._widget.rect(), PANEL)
            for lane in lanes:
                self._draw_frame(painter, lane)
            self._draw_ruler(painter)
            for lane in lanes:
                self._stage.scene().render(painter, self.rect_of(lane), self.rect_of(lane))
                if lane.key == "ors":
                    draw_ratings(painter, self, lane, self._review)
            draw_notes(painter, self, self._review)

    def _fill(self, lanes: Sequence[Lane], pixels: int) -> None:
        start_s, end_s = self._viewport.start_s, self._viewport.end_s
        columns = PixelColumns.across(self._review.times, start_s, end_s, pixels)
        for lane in lanes:
            lane.setGeometry(self.rect_of(lane))
            lane.setXRange(start_s, end_s, padding=0)
            if not self._scaled:
                lane.rescale(self._review)
            lane.draw(self._review, columns)
            lane.prepareForPaint()
        self._scaled = True

    def _draw_frame(self, painter: QPainter, lane: Lane) -> None:
        rect = self.rect_of(lane)
        painter.fillRect(rect, BACKGROUND)
        painter.setFont(self._widget.font())
        painter.setPen(DIM)
        title = QRectF(10, rect.top(), rect.left(), rect.height())
        line = painter.fontMetrics().height()
        title.translate(0, -line / 2 if lane.legend else 0)
        painter.drawText(title.adjusted(0, -8, 0, 8), Qt.AlignmentFlag.AlignVCenter, lane.title)
        painter.setFont(self.small_font())
        for name, colour in lane.legend:
            painter.setPen(colour)
            painter.drawText(title.translated(0, line), Qt.AlignmentFlag.AlignVCenter, name)
            title.translate(painter.fontMetrics().horizontalAdvance(f"{name} ") + 1, 0)
        painter.setPen(FAINT)
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, lane.placeholder)
        roomy = rect.height() >= 2.6 * painter.fontMetrics().height()
        for tick in () if lane.placeholder else lane.ticks[:: 1 if roomy else 2]:
            y = round(lane.mapViewToScene(QPointF(0, tick)).y())
            painter.setPen(with_alpha(RAISED, 170))
            painter.drawLine(QLineF(rect.left(), y, rect.right() - 1, y))
            painter.setPen(FAINT.lighter(125))
            middle = min(max(y, rect.top() + 5), rect.bottom() - 5)
            place = QRectF(0, middle - 10, rect.left() - 5, 20)
            flags = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
            painter.drawText(place, flags, f"{tick:g}")

    def _draw_ruler(self, painter: QPainter) -> None:
        area, viewport = self.area, self._viewport
        painter.setFont(self.small_font())
        for time_s, text in time_ticks(viewport.start_s, viewport.end_s, area.width()):
            x = round(self.x_of(time_s))
            painter.setPen(with_alpha(RAISED, 130))
            painter.drawLine(QLineF(x, area.top(), x, area.bottom() - GAP))
            painter.setPen(FAINT)
            painter.drawLine(QLineF(x, area.top() - 8, x, area.top() - 1))
            if x + 4 + painter.fontMetrics().horizontalAdvance(text) < self._widget.width():
                painter.setPen(DIM)
                painter.drawText(QPointF(x + 4, area.top() - 6), text)

    def small_font(self) -> QFont:
        font = QFont(self._widget.font())
        font.setPointSizeF(0.88 * font.pointSizeF())
        return font
