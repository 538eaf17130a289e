"""The timeline under the hand: the playhead, the range, scrubbing, zooming and dragging edges."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from PySide6.QtCore import QEvent, QLineF, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPolygonF, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.agreement.blind import is_blind
from ...core.events.events import Event, Status
from ...core.eyes.states import Span
from ..editor import Editor
from ..preferences import recall, remember
from ..session import Session
from ..text import length, span_name
from ..theme import ACCENT, TEXT, faded
from .kinds import Lane, StateLane
from .lanes import ALWAYS_SHOWN, HIDDEN_WHEN_BLIND, SHOWN_AT_FIRST
from .plots import Plots
from .pointer import RULER, draw_pointer, words_under
from .predicted import PredictionLane
from .viewport import Viewport

GRIP = 4
"""How near an edge the pointer must be to take it, in pixels."""
NARROWEST_GRIPPED = 8
"""A narrower event is scrubbed through, so that no click edits a blink too small to see."""
NOTCH = 120
ZOOM_PER_NOTCH = 0.8
PAN_PER_NOTCH = 0.1
LOOP_LEAD_S = 0.5
LEAST_PIXELS_PER_WEIGHT = 4.7
LANES_KEY = "timeline/lanes"


@dataclass(frozen=True)
class EdgeDrag:
    event: Event
    of_start: bool
    span: Span
    """Where the event will lie if the button is let go now."""


class TimelineView(QWidget):
    lane_opened = Signal(Lane)

    def __init__(
        self, session: Session, viewport: Viewport, editor: Editor, lanes: Sequence[Lane]
    ) -> None:
        super().__init__()
        self._session = session
        self._times = session.times
        self._viewport = viewport
        self._editor = editor
        self._drag: EdgeDrag | None = None
        self._scrubbing = self._unseen_change = False
        self._pointer_x: float | None = None
        self._under_pointer: dict[str, str] | None = None
        self._optional = {str(key) for key in recall(LANES_KEY, SHOWN_AT_FIRST)}
        self._barred = HIDDEN_WHEN_BLIND if is_blind(session.review) else set()
        self.plots = Plots(session.review, viewport, lanes, self)
        self.state_lane = next(lane for lane in lanes if isinstance(lane, StateLane))
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._predicted: dict[str, Lane] = {}
        self._columns: set[str] = set()
        self._follow_predictors()
        self._show_lanes()
        session.changed.connect(self._review_changed)
        session.predicted.connect(self._redraw_figures)
        viewport.changed.connect(self._view_changed)
        session.range_changed.connect(self.update)
        session.player.shown.connect(self.update)
        session.player.rate_changed.connect(self.update)

    def shows(self, key: str) -> bool:
        return key in self._optional - self._barred

    def toggle_lane(self, key: str) -> None:
        if key in self._barred:
            self._session.told.emit("That lane is hidden while labelling blind")
            return
        self._optional ^= {key}
        remember(LANES_KEY, sorted(self._optional))
        self._show_lanes()
        for lane in self.plots.lanes:
            if lane.key == key:
                self.lane_opened.emit(lane)

    def add_lane(self, lane: Lane) -> None:
        self.plots.add_lane(lane, below=self.state_lane)
        self._show_lanes()
        self.lane_opened.emit(lane)

    def zoom_here(self) -> None:
        self._viewport.show_span(*(self._session.range or self._event_here()))

    def loop_here(self) -> None:
        player, times = self._session.player, self._times
        if player.looped:
            player.loop(None)
            return
        first, last = self._event_here()
        around = times.starts[first] - LOOP_LEAD_S, times.starts[last] + LOOP_LEAD_S
        player.loop(self._session.range or (times.frame_at(around[0]), times.frame_at(around[1])))

    def under_pointer(self) -> dict[str, str]:
        """What is written beside the pointer, by lane. A dragged edge tells the new length."""
        if self._pointer_x is None or self._scrubbing:
            return {}
        if self._drag:
            first, last = self._drag.span
            duration_ms = 1000 * (self._times.ends[last] - self._times.starts[first])
            return {RULER: f"{span_name(self._drag.span)} · {length(duration_ms)}"}
        if self._under_pointer is None:
            self._under_pointer = words_under(self._session.review, self.plots, self._pointer_x)
        return self._under_pointer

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
            if looped := self._session.player.looped:
                ruler = QRectF(area.left(), 0, area.width(), area.top())
                painter.fillRect(self._across(looped, ruler), faded(TEXT, 40))
            self._draw_grips(painter)
            self._draw_playhead(painter, whole)
            if self._pointer_x is not None and (words := self.under_pointer()):
                painter.setFont(self.plots.small_font())
                draw_pointer(painter, self.plots, self._pointer_x, words)
        if self._unseen_change:
            self._unseen_change = False
            self._session.note_drawn()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._drag = self._edge_at(event.position())
            self._scrubbing = not self._drag and event.position().x() >= self.plots.area.left()
            if self._scrubbing:
                self._scrub(event.position().x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, area = event.position().x(), self.plots.area
        self._point_at(x if area.left() <= x < area.right() else None)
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
        self._follow_predictors()
        self._unseen_change = True
        self._redraw_figures()

    def _redraw_figures(self) -> None:
        self.plots.follow_review()
        self._point_at(self._pointer_x)

    def _follow_predictors(self) -> None:
        """A model of another target than ORS has a lane for as long as it is chosen."""
        columns = {each.chosen.column for each in self._session.review.other_predictions}
        if columns == self._columns:
            return
        for column in sorted(columns - self._predicted.keys()):
            self._predicted[column] = PredictionLane(column)
            self.plots.add_lane(self._predicted[column])
        added, self._columns = columns - self._columns, columns
        self._show_lanes()
        for column in added:
            self.lane_opened.emit(self._predicted[column])

    def _view_changed(self) -> None:
        self.plots.forget()
        self._point_at(self._pointer_x)

    def _point_at(self, x: float | None) -> None:
        self._pointer_x, self._under_pointer = x, None
        self.update()

    def _show_lanes(self) -> None:
        self.plots.show_lanes((ALWAYS_SHOWN | self._optional | self._columns) - self._barred)
        weight = sum(lane.weight for lane in self.plots.lanes)
        self.setMinimumSize(400, round(self.plots.area.top() + LEAST_PIXELS_PER_WEIGHT * weight))
        self._point_at(self._pointer_x)

    def _event_here(self) -> Span:
        """The event at the playhead, or else the playhead's frame."""
        frame = self._session.player.target
        event = self._session.review.events.at(frame)
        return _span(event) if event else (frame, frame)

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
