"""Paint one of a study's plots, and let the mouse or the keys choose a mark."""

import math
from itertools import accumulate

import numpy as np
from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QColor,
    QFocusEvent,
    QKeyEvent,
    QMouseEvent,
    QPainter,
    QPainterPath,
    QPainterPathStroker,
    QPaintEvent,
    QPen,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from ....core.study.plots import Ink, Lane, Mark, Plot, Shape, shorten_labels
from ...widgets import ACCENT, with_alpha

COLOURS = {ink: QColor(ink.screen) for ink in Ink}
DOT_RADIUS, REACH, GAP, TICK_WIDTH = 3.0, 5, 8, 34
MAX_LABEL_LENGTH = 30
LEGEND_LINES, AXIS_LINES = 1.5, 2.3
Align, Key = Qt.AlignmentFlag, Qt.Key
Place = tuple[int, int]
"""A lane's number, and a mark's number in it."""


class PlotView(QWidget):
    """Shows the legend, the first lanes and the axis of a `Plot`."""

    pointed = Signal(str)
    """The text of the mark under the mouse or the keyboard's cursor, or ""."""
    chosen = Signal(object)
    """What a mark leads to: an `EventSelection` or a `Moment`."""

    def __init__(self) -> None:
        super().__init__(mouseTracking=True, focusPolicy=Qt.FocusPolicy.TabFocus)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        self.plot = Plot("", "")
        self._tops = [0.0]
        self._lanes: list[Lane] | None = None
        self._labels: list[str] = []
        self._margins = 0.0, 0.0
        self._current: Place | None = None

    def show_plot(self, plot: Plot, lanes: int) -> None:
        line = self.fontMetrics().height()
        self.plot, self._lanes, self._current = plot, None, None
        heights = (line * height for height in plot.heights[:lanes])
        self._tops = list(accumulate(heights, initial=line * LEGEND_LINES))
        self.setAccessibleName(plot.title)
        self.setFixedHeight(math.ceil(self._tops[-1] + line * AXIS_LINES))
        self.update()

    @property
    def lanes(self) -> list[Lane]:
        """Made on first use, so that a plot that is scrolled out of view costs nothing."""
        if self._lanes is None:
            self._lanes = lanes = [*map(self.plot.make_lane, range(len(self._tops) - 1))]
            self._labels = shorten_labels([lane.label for lane in lanes], MAX_LABEL_LENGTH)
            left, right = (
                max(map(self.fontMetrics().horizontalAdvance, texts), default=0)
                for texts in (self._labels, [lane.value for lane in lanes])
            )
            ticks = TICK_WIDTH * any(lane.y_ticks for lane in lanes)
            self._margins = left + ticks + 2 * GAP, max(right + 2 * GAP, 3 * GAP)
        return self._lanes

    def outline(self, row: int, mark: Mark) -> QPainterPath:
        """Return a mark's shape in pixels."""
        path, points = QPainterPath(), self._to_points(row, mark)
        if mark.shape is Shape.LINE:
            for before, point in zip([None, *points], points, strict=False):
                if point is not None:
                    (path.moveTo if before is None else path.lineTo)(point)
        elif mark.shape in (Shape.DOT, Shape.LABEL):
            path.addEllipse(points[0] or QPointF(), DOT_RADIUS, DOT_RADIUS)
        else:
            box = QRectF(points[0] or QPointF(), points[1] or QPointF()).normalized()
            path.addRect(box.adjusted(0, min(box.height() - 1, 0), max(1 - box.width(), 0), 0))
        return path

    def sizeHint(self) -> QSize:
        return QSize(480, self.height())

    # Painting

    def paintEvent(self, event: QPaintEvent) -> None:
        lanes, exposed = self.lanes, event.rect()
        first, stop = np.searchsorted(self._tops, (exposed.top(), exposed.bottom() + 1), "right")
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self._paint_legend(painter)
            self._paint_axis(painter)
            for row in range(max(first - 1, 0), min(stop, len(lanes))):
                self._paint_lane(painter, row)
            if self._current:
                row, number = self._current
                painter.setPen(
                    QPen(ACCENT, 2 if lanes[row].marks[number].shape is Shape.LINE else 1)
                )
                is_area = lanes[row].marks[number].shape is Shape.AREA
                painter.setBrush(with_alpha(ACCENT, 28) if is_area else Qt.BrushStyle.NoBrush)
                painter.drawPath(self.outline(row, lanes[row].marks[number]))

    def _paint_legend(self, painter: QPainter) -> None:
        metrics, x = self.fontMetrics(), 0.5
        middle = metrics.height() / 2
        for shape, ink, label in self.plot.legend:
            swatch = QPainterPath(QPointF(x, middle))
            if shape is Shape.LINE:
                swatch.lineTo(x + 10, middle)
            elif shape is Shape.DOT:
                swatch.addEllipse(QPointF(x + 5, middle), DOT_RADIUS, DOT_RADIUS)
            else:
                swatch.addRect(x, middle - 4, 10, 8)
            _paint_shape(painter, shape, ink, swatch)
            painter.setPen(COLOURS[Ink.DIM])
            painter.drawText(QPointF(x + 15, metrics.ascent()), label)
            x += metrics.horizontalAdvance(label) + 28

    def _paint_axis(self, painter: QPainter) -> None:
        axis, line, bottom = self.plot.axis, self.fontMetrics().height(), self._tops[-1]
        free_from = -math.inf
        for tick, label in axis.ticks:
            x, half = round(self._x(tick)) + 0.5, self.fontMetrics().horizontalAdvance(label) / 2
            painter.setPen(COLOURS[Ink.GRID])
            painter.drawLine(QLineF(x, self._tops[0], x, bottom))
            if x - half >= free_from:
                painter.setPen(COLOURS[Ink.DIM])
                painter.drawText(QRectF(x - 50, bottom + 2, 100, line), Align.AlignCenter, label)
                free_from = x + half + GAP
        middle = self._x((axis.low + axis.high) / 2)
        painter.setPen(COLOURS[Ink.DIM])
        painter.drawText(
            QRectF(middle - 300, bottom + line + 2, 600, line), Align.AlignCenter, axis.title
        )

    def _paint_lane(self, painter: QPainter, row: int) -> None:
        lane, axis, top = self.lanes[row], self.plot.axis, self._tops[row]
        height, left, right = self._tops[row + 1] - top, self._x(axis.low), self._x(axis.high)
        beside = Align.AlignRight | Align.AlignVCenter
        for tick, label in (*lane.y_ticks, *[(lane.y_range[0], "")] * bool(lane.y_ticks)):
            y = round(self._y(row, tick)) - 0.5
            painter.setPen(COLOURS[Ink.GRID if label else Ink.TIME])
            painter.drawLine(QLineF(left, y, right, y))
            painter.setPen(COLOURS[Ink.DIM])
            painter.drawText(QRectF(0, y - 20, left - 4, 40), beside, label)
        painter.setPen(COLOURS[Ink.TEXT])
        width = left - GAP - TICK_WIDTH * bool(lane.y_ticks)
        painter.drawText(QRectF(0, top, width, height), beside, self._labels[row])
        painter.setPen(COLOURS[Ink.DIM])
        painter.drawText(QRectF(right + GAP, top, 600, height), Align.AlignVCenter, lane.value)
        for mark in lane.marks:
            if mark.shape is Shape.LABEL:
                box = self.outline(row, mark).boundingRect().adjusted(-80, -20, 80, 20)
                painter.setPen(COLOURS[mark.ink])
                painter.drawText(box, Align.AlignCenter, mark.label)
            elif mark.shape is not Shape.AREA:
                _paint_shape(painter, mark.shape, mark.ink, self.outline(row, mark))

    def _x(self, value: float) -> float:
        axis, (left, right) = self.plot.axis, self._margins
        width = max(self.width() - left - right, 60)
        return left + width * (value - axis.low) / (axis.high - axis.low)

    def _y(self, row: int, value: float) -> float:
        (low, high), (top, bottom) = self.lanes[row].y_range, self._tops[row : row + 2]
        return bottom - (bottom - top) * (value - low) / (high - low)

    def _to_points(self, row: int, mark: Mark) -> list[QPointF | None]:
        _ = self.lanes  # The margins follow from them.
        y = np.asarray(mark.y, np.float64).tolist()
        return [
            None if math.isnan(value) else QPointF(self._x(x), self._y(row, value))
            for x, value in zip(np.asarray(mark.x, np.float64).tolist(), y, strict=True)
        ]

    # Choosing

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._point_at(self._find_mark(event.position()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._choose(self._find_mark(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def focusInEvent(self, event: QFocusEvent) -> None:
        if event.reason() in (Qt.FocusReason.TabFocusReason, Qt.FocusReason.BacktabFocusReason):
            self._point_at(next(iter(self._list_places()), None))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        self._point_at(None)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        steps = {Key.Key_Left: -1, Key.Key_Up: -1, Key.Key_Right: 1, Key.Key_Down: 1}
        if (key := event.key()) in (Key.Key_Return, Key.Key_Enter):
            self._choose(self._current)
        elif key in steps and (places := self._list_places()):
            step, current = steps[Key(key)], self._current or (-1, 0)
            onward = [place for place in places[::step] if (place > current) == (step > 0)]
            if key in (Key.Key_Up, Key.Key_Down):
                onward = [place for place in onward if place[0] != current[0]]
            self._point_at(next((place for place in onward if place != current), self._current))
        else:
            super().keyPressEvent(event)

    def _list_places(self) -> list[Place]:
        lanes = enumerate(self.lanes)
        return [(row, n) for row, lane in lanes for n, mark in enumerate(lane.marks) if mark.find]

    def _find_mark(self, point: QPointF) -> Place | None:
        """Return the topmost mark under a point, or else one within reach, or else an area."""
        row = int(np.searchsorted(self._tops, point.y(), "right")) - 1
        if not 0 <= row < len(self.lanes):
            return None
        stroker, hits = QPainterPathStroker(), []
        stroker.setWidth(2 * REACH)
        for number, mark in enumerate(self.lanes[row].marks):
            if mark.text:
                path = self.outline(row, mark)
                inside = mark.shape is not Shape.LINE and path.contains(point)
                if inside or stroker.createStroke(path).contains(point):
                    is_dot, is_area = mark.shape is Shape.DOT, mark.shape is Shape.AREA
                    hits.append((not is_area, is_dot, inside, number))
        return (row, max(hits)[-1]) if hits else None

    def _point_at(self, place: Place | None) -> None:
        if place != self._current:
            self._current, mark = place, place and self.lanes[place[0]].marks[place[1]]
            shape = Qt.CursorShape
            self.setCursor(shape.PointingHandCursor if mark and mark.find else shape.ArrowCursor)
            self.pointed.emit(mark.text if mark else "")
            self.update()

    def _choose(self, place: Place | None) -> None:
        if place and (find := self.lanes[place[0]].marks[place[1]].find):
            self.chosen.emit(find())


def _paint_shape(painter: QPainter, shape: Shape, ink: Ink, path: QPainterPath) -> None:
    if shape in (Shape.BAR, Shape.DOT):
        painter.fillPath(path, COLOURS[ink])
    else:
        painter.strokePath(path, QPen(COLOURS[ink], 1))
