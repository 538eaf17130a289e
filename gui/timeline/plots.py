"""Lay the lanes out under the ruler, and render them to a cached pixmap."""

from collections.abc import Container, Sequence
from operator import is_not
from typing import Protocol

import pyqtgraph as pg
from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QFont, QFontMetrics, QPainter, QPixmap, QRegion
from PySide6.QtWidgets import QWidget

from ...core.signals import Interval
from ...core.signals.imaging import PixelColumns
from ..session import Session
from ..viewer import ESTIMATE_TITLE
from ..widgets import BACKGROUND, DIM, FAINT, PANEL
from .axes import RIGHT_MARGIN, TimeAxis, ValueAxis
from .lanes import Lane
from .markers import draw_changes, draw_left_out, draw_notes, draw_seams, list_left_out

GAP = 3
"""Pixels between two lanes."""
TITLE_INDENT = 8


class TimeSpan(Protocol):
    """The interval that some lanes show."""

    @property
    def start_s(self) -> float: ...

    @property
    def span_s(self) -> float: ...


def measure_gutter(metrics: QFontMetrics) -> int:
    """Return the width, left of the lanes, that their titles and scales need."""
    return metrics.horizontalAdvance(f"{ESTIMATE_TITLE} 100") + 14


class LanePlots:
    """A hidden pyqtgraph scene, rendered again only when the review or the span changes.

    Moving the playhead therefore costs only a copy of the pixmap. All positions are in the
    coordinates of `widget`.
    """

    def __init__(self, session: Session, span: TimeSpan, widget: QWidget) -> None:
        self._session, self._review = session, session.review
        self._span = span
        self._widget = widget
        widget.ensurePolished()
        metrics = widget.fontMetrics()
        self._margins = measure_gutter(metrics), metrics.height() + 8, -RIGHT_MARGIN, 0
        self.small_font = QFont(widget.font())
        self.small_font.setPointSizeF(0.88 * widget.font().pointSizeF())

        self._view = pg.GraphicsView(widget)
        self._view.setBackground(None)
        self._view.hide()
        self._time_axis = TimeAxis(self.small_font)
        self._view.addItem(self._time_axis)
        self._value_axes: dict[Lane, ValueAxis] = {}
        self._all_lanes: list[Lane] = []
        self.lanes: list[Lane] = []
        """The lanes that are shown, from the top."""

        self._pixmap: QPixmap | None = None
        self._rendered: QPixmap | None = None
        """The latest pixmap, even if it is out of date."""
        self._scaled = self._edited = False
        self._urgent: Lane | None = None
        self._fixed_inputs = self._get_fixed_inputs()
        self._left_out = list_left_out(self._review.state)

    @property
    def area(self) -> QRectF:
        """The rectangle of all the lanes, without the ruler and the titles."""
        return QRectF(self._widget.rect()).adjusted(*self._margins)

    def rect_of(self, lane: Lane) -> QRectF:
        """Return the rectangle of a lane that is shown."""
        area, weights = self.area, [other.weight for other in self.lanes]
        unit = area.height() / sum(weights)
        top = round(area.top() + unit * sum(weights[: self.lanes.index(lane)]))
        return QRectF(area.left(), top, area.width(), round(unit * lane.weight) - GAP)

    def x_of(self, time_s: float) -> float:
        """Convert a time in the recording to a pixel position."""
        span, left = self._span, self._margins[0]  # Not through `area`: it runs for every mark.
        width = self._widget.width() - left - RIGHT_MARGIN
        return left + width * (time_s - span.start_s) / span.span_s

    def time_at(self, x: float) -> float:
        """Convert a pixel position to a time in the recording."""
        area, span = self.area, self._span
        return span.start_s + span.span_s * (x - area.left()) / area.width()

    def rect_of_frames(self, frames: Interval, rect: QRectF) -> QRectF:
        """Return the part of `rect` that the frames cover, cut off a little outside it."""
        times = self._review.state.times
        ends = times.starts[frames[0]], times.ends[frames[1]]
        left, right = (min(max(self.x_of(t), rect.left() - 9), rect.right() + 9) for t in ends)
        return QRectF(left, rect.top(), max(right - left, 1), rect.height())

    def add_lane(self, lane: Lane, below: Lane | None = None) -> None:
        """Add a lane under another, or at the bottom. It appears with `set_hidden_lanes`."""
        index = self._all_lanes.index(below) + 1 if below else len(self._all_lanes)
        self._all_lanes.insert(index, lane)
        self._view.addItem(lane)

    def remove_lane(self, lane: Lane) -> None:
        """Remove a lane. The others move up with `set_hidden_lanes`."""
        self._all_lanes.remove(lane)
        self._view.removeItem(lane)
        if axis := self._value_axes.pop(lane, None):
            self._view.removeItem(axis)

    def set_hidden_lanes(self, hidden: Container[Lane]) -> None:
        """Hide these lanes, and show all others."""
        self.lanes = [lane for lane in self._all_lanes if lane not in hidden]
        for lane, axis in self._value_axes.items():
            axis.setVisible(lane not in hidden)
        self.invalidate(scales=True)

    def invalidate(self, *, scales: bool = False) -> None:
        """Drop the pixmap. With `scales`, the value axes are fitted again too."""
        self._pixmap = None
        self._scaled &= not scales

    def follow_review(self) -> None:
        """Mark for redrawing what the review's last change can have affected."""
        inputs = self._get_fixed_inputs()
        left_out = list_left_out(self._review.state)
        if any(map(is_not, inputs, self._fixed_inputs)) or left_out != self._left_out:
            self._pixmap = None
        self._left_out = left_out
        self._fixed_inputs, self._edited, self._scaled = inputs, True, False

    def follow_in(self, lane: Lane) -> None:
        """Mark one lane for redrawing, ahead of `follow_review`."""
        self._urgent = lane

    def pixmap(self) -> QPixmap:
        """Return the rendered lanes, first redrawing any that are out of date."""
        ratio = self._widget.devicePixelRatioF()
        size: QSize = self._widget.size() * ratio
        if self._pixmap is None or self._pixmap.size() != size:
            self._rendered = self._pixmap = QPixmap(size)
            self._pixmap.setDevicePixelRatio(ratio)
            self._pixmap.fill(PANEL)
            self._draw(self._pixmap, self.lanes, QRegion(self._widget.rect()))
        elif self._edited:
            lanes = [lane for lane in self.lanes if lane.follows_edits]
            # The ruler and the gutter are included, since an axis draws its labels unclipped.
            region = QRegion(self._widget.rect()) - QRegion(self.area.toRect())
            for lane in lanes:
                region += self.rect_of(lane).toRect()
            self._draw(self._pixmap, lanes, region)
        elif lane := self._urgent:
            self._draw(self._pixmap, [lane], QRegion(self.rect_of(lane).toRect()))
        self._edited, self._urgent = False, None
        return self._pixmap

    @property
    def outdated(self) -> QPixmap | None:
        """The lanes as last rendered, if all of them are due to be rendered again."""
        size = self._widget.size() * self._widget.devicePixelRatioF()
        return None if self._pixmap and self._pixmap.size() == size else self._rendered

    def _get_fixed_inputs(self) -> tuple[object, ...]:
        """Return what is drawn outside the lanes that follow edits."""
        state = self._review.state
        return state.signals, state.model, state.notes

    def _draw(self, pixmap: QPixmap, lanes: Sequence[Lane], region: QRegion) -> None:
        """Update these lanes, and paint this region of the pixmap."""
        self._update_scene(lanes, round(self.area.width() * pixmap.devicePixelRatio()))
        state, whole = self._review.state, QRectF(self._widget.rect())
        with QPainter(pixmap) as painter:
            painter.setClipRegion(region)
            painter.fillRect(whole, PANEL)
            for lane in self.lanes:
                self._draw_title(painter, lane)
            painter.setFont(self.small_font)
            for lane in lanes:
                self._draw_background(painter, lane)
            self._view.scene().render(painter, whole, whole)
            area, x_of = self.area, self.x_of
            painter.setFont(self.small_font)
            for lane in lanes:
                lane.paint_over(painter, state, x_of)
            with_ruler = QRectF(area.left(), 0, area.width(), area.bottom())
            painter.setClipRect(with_ruler, Qt.ClipOperation.IntersectClip)
            draw_left_out(painter, self._left_out, area, x_of)
            draw_seams(painter, self._session.recording, area, x_of)
            draw_changes(painter, state, area, x_of)
            draw_notes(painter, state, area, x_of)

    def _update_scene(self, lanes: Sequence[Lane], pixels: int) -> None:
        state, start_s = self._review.state, self._span.start_s
        end_s = start_s + self._span.span_s
        columns = PixelColumns.across(state.times, start_s, end_s, pixels)
        self._time_axis.place(self.area, start_s, end_s, self._session.clock_offset_s)
        for lane in self._all_lanes:
            # The others would be rendered only to be clipped.
            lane.setVisible(lane.has_curves and lane in lanes)
        for lane in lanes:
            lane.setGeometry(self.rect_of(lane))
            if not self._scaled:
                lane.rescale(state)
            lane.draw(state, columns)
            if lane.ticks:
                lane.fit_scale()
                self._place_value_axis(lane)
            if lane.has_curves:
                lane.setXRange(start_s, end_s, padding=0)
                lane.prepareForPaint()
        self._scaled = True

    def _place_value_axis(self, lane: Lane) -> None:
        if lane not in self._value_axes:
            self._value_axes[lane] = ValueAxis(self.small_font)
            self._view.addItem(self._value_axes[lane])
        ticks = () if lane.placeholder else lane.ticks
        self._value_axes[lane].place(lane.geometry(), lane.viewRange()[1], ticks)

    def _draw_background(self, painter: QPainter, lane: Lane) -> None:
        painter.fillRect(lane.geometry(), BACKGROUND)
        if lane.placeholder:
            painter.setPen(FAINT)
            painter.drawText(lane.geometry(), Qt.AlignmentFlag.AlignCenter, lane.placeholder)
        else:
            lane.paint_under(painter, self._review.state, self.x_of)

    def _draw_title(self, painter: QPainter, lane: Lane) -> None:
        """Draw the lane's title in the gutter, with its legend underneath."""
        rect = lane.geometry()
        painter.setFont(self._widget.font())
        painter.setPen(DIM)
        metrics, centred = painter.fontMetrics(), Qt.AlignmentFlag.AlignVCenter
        room = metrics.horizontalAdvance(ESTIMATE_TITLE + ("" if lane.ticks else " 100")) + 2
        line, elide = metrics.height(), Qt.TextElideMode.ElideRight
        title = QRectF(TITLE_INDENT, rect.top() - 8, rect.left(), rect.height() + 16)
        title.translate(0, -line / 2 if lane.legend else 0)
        painter.drawText(title, centred, metrics.elidedText(lane.title, elide, room))
        painter.setFont(self.small_font)
        for name, colour in lane.legend:
            painter.setPen(colour)
            text = painter.fontMetrics().elidedText(name, elide, room)
            painter.drawText(title.translated(0, line), centred, text)
            title.translate(painter.fontMetrics().horizontalAdvance(f"{text} ") + 1, 0)
