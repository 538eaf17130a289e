"""One tile of the gallery: an item's eyes in a loop, over the course of their EAR."""

import time

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSizeF, Qt, Signal
from PySide6.QtGui import QImage, QMouseEvent, QPainter, QPaintEvent, QPen, QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ....core.eyes import EyeState
from ....core.review.queue import EyeStrip, QueueItems, StripRequest
from ...session import Session
from ...widgets import (
    ACCENT,
    BACKGROUND,
    CORRECTED,
    DIM,
    PANEL,
    SELECTION,
    STATE_COLOURS,
    TEXT,
    format_confidence,
    with_alpha,
)
from .table import describe_item, describe_status, get_item_colour

PADDING, TRACE_HEIGHT, BAND_HEIGHT = 6, 30, 4
MIN_EAR_RANGE = 0.2
Align = Qt.AlignmentFlag


class Tile(QWidget):
    """Plays a strip. It has been `seen` once it has been painted through to its item's end."""

    clicked = Signal()
    opened = Signal()
    first_seen = Signal()

    def __init__(self, session: Session, number: int) -> None:
        super().__init__()
        self._session = session
        self._number = number
        self.item: int | None = None
        self.request: StripRequest | None = None
        self.selected = self.focused = self.seen = False
        self.strip: EyeStrip | None = None
        self._began: float | None = None
        self._title, self._details, self._colour, self._status = "", "", TEXT, ""
        self._backdrop: QPixmap | None = None
        """All that does not move, which is painted once."""
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)

    def show_item(self, items: QueueItems, item: int | None) -> None:
        """Show an item, or nothing. The loop goes on if it is of the same frames."""
        request = None if item is None else StripRequest.for_item(items, item)
        if request != self.request:
            self.request, self.seen = request, False
            self.set_strip(None)
        self.item = item
        if item is not None:
            self._title, self._colour = describe_item(items, item), get_item_colour(items, item)
            self._details = self._session.format_time(items.start_s.item(item))
            if np.isfinite(confidence := items.confidence.item(item)):
                self._details = f"{format_confidence(confidence)} · {self._details}"
            self._status = "" if items.waiting[item] else describe_status(items, item).capitalize()
        self.setAccessibleName("" if item is None else self._title)
        self.redraw()

    def set_strip(self, strip: EyeStrip | None) -> None:
        if strip is not self.strip:
            self.strip, self._began = strip, None
            self.redraw()

    def set_marks(self, *, selected: bool, focused: bool) -> None:
        if (selected, focused) != (self.selected, self.focused):
            self.selected, self.focused = selected, focused
            self.redraw()

    def redraw(self) -> None:
        self._backdrop = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._backdrop = None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.item is not None:
            self.clicked.emit()

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton and self.item is not None:
            self.opened.emit()

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._backdrop is None:
            self._backdrop = self._make_backdrop()
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._backdrop)
            if self.strip and self.request:
                self._draw_loop(painter, self.strip, self.request)

    def _lay_out(self) -> tuple[QRectF, QRectF, QRectF]:
        """Return the rectangles of the caption, the picture and the trace."""
        inside = QRectF(self.rect()).adjusted(PADDING, PADDING, -PADDING, -PADDING)
        caption = QRectF(inside.topLeft(), QSizeF(inside.width(), self.fontMetrics().height()))
        below = inside.adjusted(0, caption.height() + 4, 0, 0)
        if not self._session.review.state.has_video:
            return caption, below, below
        trace = below.adjusted(0, below.height() - TRACE_HEIGHT, 0, 0)
        return caption, below.adjusted(0, 0, 0, -TRACE_HEIGHT - 2), trace

    def _make_backdrop(self) -> QPixmap:
        backdrop = QPixmap(self.size() * self.devicePixelRatioF())
        backdrop.setDevicePixelRatio(self.devicePixelRatioF())
        backdrop.fill(BACKGROUND if self.item is None else SELECTION if self.selected else PANEL)
        if self.item is None:
            return backdrop
        caption, picture, trace = self._lay_out()
        with QPainter(backdrop) as painter:
            painter.setFont(self.font())
            if self.selected or self.focused:
                style = Qt.PenStyle.DashLine if self.focused else Qt.PenStyle.SolidLine
                painter.setPen(QPen(TEXT if self.focused else ACCENT, 2, style))
                painter.drawRect(QRectF(self.rect()).adjusted(1, 1, -1, -1))
            self._draw_caption(painter, caption)
            painter.fillRect(picture.united(trace), BACKGROUND)
            if self.strip and self.request:
                self._draw_trace(painter, trace, self.strip, self.request)
            else:
                painter.setPen(DIM)
                painter.drawText(picture, Align.AlignCenter, "Loading…")
        return backdrop

    def _draw_caption(self, painter: QPainter, rect: QRectF) -> None:
        metrics, number, details = self.fontMetrics(), f"{self._number}   ", self._details
        if self.strip and self.strip.speed > 1.05:
            details = f"{self.strip.speed:.2g}\N{MULTIPLICATION SIGN} speed · {details}"
        painter.setPen(DIM)
        painter.drawText(rect, Align.AlignLeft, number)
        painter.drawText(rect, Align.AlignRight, details)
        left, right = metrics.horizontalAdvance(number), metrics.horizontalAdvance(details) + 8
        room = rect.adjusted(left, 0, -right, 0)
        painter.setPen(self._colour)
        title = metrics.elidedText(self._title, Qt.TextElideMode.ElideRight, int(room.width()))
        painter.drawText(room, Align.AlignLeft, title)

    def _draw_trace(
        self, painter: QPainter, rect: QRectF, strip: EyeStrip, request: StripRequest
    ) -> None:
        """Draw the item's extent, the eye states as a band, and EAR as a line."""
        state = self._session.review.state
        edges = _to_x(rect, strip, np.append(strip.times_s, strip.end_s)).tolist()
        extent = state.times.starts[request.first], state.times.ends[request.last]
        left, right = _to_x(rect, strip, np.array(extent)).tolist()
        painter.fillRect(
            QRectF(left, rect.top(), right - left, rect.height()), with_alpha(TEXT, 22)
        )
        for start, end, frame in zip(edges, edges[1:], strip.frames, strict=False):
            band = QRectF(start, rect.bottom() - BAND_HEIGHT, end - start + 1, BAND_HEIGHT)
            painter.fillRect(band.intersected(rect), STATE_COLOURS[EyeState(state.states[frame])])
        ear = state.signals.ear[strip.frames]
        top = np.nanmax(ear, initial=MIN_EAR_RANGE)
        heights = (
            rect.bottom() - BAND_HEIGHT - ear / top * (rect.height() - 2 * BAND_HEIGHT)
        ).tolist()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(QPen(TEXT, 1.2))
        for row in np.flatnonzero(np.isfinite(ear[:-1] + ear[1:])).tolist():
            painter.drawLine(
                QPointF(edges[row], heights[row]), QPointF(edges[row + 1], heights[row + 1])
            )

    def _draw_loop(self, painter: QPainter, strip: EyeStrip, request: StripRequest) -> None:
        _, picture, trace = self._lay_out()
        self._began = self._began or time.monotonic()
        played_s = time.monotonic() - self._began
        time_s = strip.time_at(played_s)
        if strip.images:
            pixels = strip.images[strip.image_at(time_s)]
            height, width, _ = pixels.shape
            image = QImage(pixels.data, width, height, 4 * width, QImage.Format.Format_RGB32)
            fitted = QRectF(
                QPointF(),
                QSizeF(width, height).scaled(picture.size(), Qt.AspectRatioMode.KeepAspectRatio),
            )
            fitted.moveCenter(picture.center())
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(fitted, image)
        x = _to_x(trace, strip, np.array(time_s)).item()
        painter.setPen(QPen(ACCENT, 2))
        painter.drawLine(QPointF(x, trace.top()), QPointF(x, trace.bottom()))
        if self._status:
            painter.fillRect(picture, with_alpha(BACKGROUND, 150))
            painter.setPen(CORRECTED)
            painter.drawText(picture, Align.AlignCenter, self._status)
        item_end_s = self._session.times.ends[request.last]
        if not self.seen and strip.times_s[0] + played_s * strip.speed >= item_end_s:
            self.seen = True
            self.first_seen.emit()


def _to_x(rect: QRectF, strip: EyeStrip, times_s: np.ndarray) -> np.ndarray:
    return rect.left() + rect.width() * (times_s - strip.times_s[0]) / strip.span_s
