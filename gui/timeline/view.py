"""The timeline under the hand: the playhead, the range, scrubbing, zooming and dragging edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.events.events import Event, Status
from ...core.eyes.states import Span
from ..editor import Editor
from ..session import Session
from ..theme import ACCENT, TEXT, faded
from .lanes import Lane, StateLane
from .plots import Plots
from .viewport import Viewport

GRIP = 4
"""How near an edge the pointer must be to take it, in pixels."""
NARROWEST_GRIPPED = 8
"""A narrower event is scrubbed through, so that no click edits a blink too small to see."""
NOTCH = 120
ZOOM_PER_NOTCH = 0.8
PAN_PER_NOTCH = 0.1


@dataclass(frozen=True)
class EdgeDrag:
    event: Event
    of_start: bool
    span: Span
    """Where the event will lie if the button is let go now."""


class TimelineView(QWidget):
    def __init__(
        self, session: Session, viewport: Viewport, editor: Editor, lanes: Sequence[Lane]
    ) -> None:
        super().__init__()
        self._session = session
        self._times = session.times
        self._viewport = viewport
        self._editor = editor
        self._drag: EdgeDrag | None = None
        self._scrubbing = False
        self.plots = Plots(session.review, viewport, lanes, self)
        self.state_lane = next(lane for lane in lanes if isinstance(lane, StateLane))
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(400, 170)
        session.changed.connect(self._review_changed)
        viewport.changed.connect(self._view_changed)
        session.range_changed.connect(self.update)
        session.player.shown.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        pixmap, area = self.plots.pixmap(), self.plots.area
        whole = QRectF(area.left(), 0, area.width(), self.height())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, pixmap)
            painter.setClipRect(whole)
            if self._session.range:
                marked = self._across(self._session.range, whole)
                painter.fillRect(marked, faded(ACCENT, 40))
                marked.setHeight(3)
                painter.fillRect(marked, ACCENT)
            self._draw_grips(painter)
            self._draw_playhead(painter, whole)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = self._edge_at(event.position())
            self._scrubbing = not self._drag and event.position().x() >= self.plots.area.left()
            if self._scrubbing:
                self._scrub(event.position().x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag:
            self._pull(self._drag, event.position().x())
        elif self._scrubbing:
            self._scrub(event.position().x())
        elif self._edge_at(event.position()):
            self.setCursor(Qt.CursorShape.SizeHorCursor)
        else:
            self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            drag, self._drag, self._scrubbing = self._drag, None, False
            if drag:
                self._session.player.seek(drag.span[0] if drag.of_start else drag.span[1])
                self._editor.resize(drag.event, *drag.span)
                self.update()

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if shifted or abs(turn.x()) > abs(turn.y()):
            notches = (turn.x() or turn.y()) / NOTCH
            self._viewport.pan(-notches * PAN_PER_NOTCH * self._viewport.span_s)
        else:
            factor = ZOOM_PER_NOTCH ** (turn.y() / NOTCH)
            self._viewport.zoom(factor, self._time_in_view(event.position().x()))

    def _review_changed(self) -> None:
        self.plots.forget(scales=True)
        self.update()

    def _view_changed(self) -> None:
        self.plots.forget()
        self.update()

    def _time_in_view(self, x: float) -> float:
        area = self.plots.area
        return self.plots.time_at(min(max(x, area.left()), area.right() - 0.5))

    def _scrub(self, x: float) -> None:
        self._session.player.seek(self._times.frame_at(self._time_in_view(x)))

    def _pull(self, drag: EdgeDrag, x: float) -> None:
        # The edge snaps to the nearest boundary between frames, and the video shows its frame.
        time_s, half = self._time_in_view(x), self._times.interval / 2
        first, last = drag.span
        if drag.of_start:
            frame = first = min(self._times.frame_at(time_s + half), last)
        else:
            frame = last = max(self._times.frame_at(time_s - half), first)
        self._drag = replace(drag, span=(first, last))
        self._session.player.seek(frame)
        self.update()

    def _edge_at(self, point: QPointF) -> EdgeDrag | None:
        if not self.plots.rect_of(self.state_lane).contains(point):
            return None
        near = (self._times.frame_at(self.plots.time_at(point.x() + dx)) for dx in (-GRIP, GRIP))
        edges = [
            (abs(self.plots.x_of(time_s) - point.x()), EdgeDrag(event, of_start, _span(event)))
            for event in filter(self._has_grips, self._session.review.events.overlapping(*near))
            for time_s, of_start in ((event.start_s, True), (event.end_s, False))
        ]
        distance, drag = min(edges, key=lambda edge: edge[0], default=(0, None))
        return drag if distance <= GRIP else None

    def _has_grips(self, event: Event) -> bool:
        wide = self.plots.x_of(event.end_s) - self.plots.x_of(event.start_s) >= NARROWEST_GRIPPED
        return wide and event.status is not Status.REJECTED and not self._session.review.read_only

    def _across(self, span: Span, rect: QRectF) -> QRectF:
        """The part of `rect` that some frames take up, cut off a little outside it."""
        ends = self._times.starts[span[0]], self._times.ends[span[1]]
        left, right = (
            min(max(self.plots.x_of(t), rect.left() - 9), rect.right() + 9) for t in ends
        )
        return QRectF(left, rect.top(), max(right - left, 1), rect.height())

    def _draw_grips(self, painter: QPainter) -> None:
        event = self._session.review.events.at(self._session.player.frame)
        if self._drag:
            span = self._drag.span
        elif event and self._has_grips(event):
            span = _span(event)
        else:
            return
        rect = self._across(span, self.plots.rect_of(self.state_lane))
        painter.setPen(faded(TEXT, 150))
        painter.drawRect(rect.adjusted(0, 0, 0, -1))
        for x in (rect.left(), rect.right()):
            painter.fillRect(QRectF(x - 1, rect.center().y() - 7, 3, 14), TEXT)

    def _draw_playhead(self, painter: QPainter, whole: QRectF) -> None:
        frame = self._session.player.frame
        rect = self._across((frame, frame), whole)
        if rect.width() > 3:
            painter.fillRect(rect, faded(TEXT, 28))
        x = int(rect.center().x()) + 0.5
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(TEXT)
        painter.setBrush(TEXT)
        painter.drawLine(QLineF(x, 0, x, whole.bottom()))
        painter.drawPolygon(QPolygonF([QPointF(x - 4, 0), QPointF(x + 4, 0), QPointF(x, 6)]))


def _span(event: Event) -> Span:
    return event.start_frame, event.end_frame
