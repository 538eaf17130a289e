"""The timeline widget: scrub, zoom, pan and drag event edges with the mouse."""

from PySide6.QtCore import QEvent, QRectF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.signals import Interval
from ..session import Editor, Session, Viewport
from ..widgets import Commands
from .edge_drag import EdgeDragger
from .lane_set import STATE_LANE, LaneSet, make_lanes
from .overlays import RULER, describe_position, draw_loop, draw_playhead, draw_pointer, draw_range
from .plots import LanePlots

NOTCH = 120
"""Qt's wheel units in one click of the wheel."""
ZOOM_PER_NOTCH = 0.8
PAN_PER_NOTCH = 0.1
LOOP_LEAD_S = 0.5
MIN_PIXELS_PER_WEIGHT = 4.7


class TimelineView(QWidget):
    """The lanes with their overlays, and the handling of the mouse over them."""

    def __init__(self, session: Session, viewport: Viewport, editor: Editor) -> None:
        super().__init__()
        self._session = session
        self._times = session.times
        self._viewport = viewport
        self._scrubbing = self._undrawn_change = False
        self._pointer_x: float | None = None
        self._pointer_texts: dict[str, str] | None = None
        lanes = make_lanes()
        self.plots = LanePlots(session.review, viewport, lanes, self)
        self.state_lane = next(lane for lane in lanes if lane.key == STATE_LANE)
        self.lanes = LaneSet(session, self.plots, self)
        self._edges = EdgeDragger(session, editor, self.plots, self.state_lane)
        self.setAccessibleName("Timeline")
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self._fit_lanes()
        self.lanes.changed.connect(self._fit_lanes)
        session.changed.connect(self._review_changed)
        session.predicted.connect(self._redraw_lanes)
        viewport.changed.connect(self._view_changed)
        session.range_changed.connect(self.update)
        session.player.shown.connect(self.update)
        session.player.rate_changed.connect(self.update)

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("zoom_here", self.zoom_here)
        commands.bind("loop", self.loop_here)
        self.lanes.bind_commands(commands)

    def zoom_here(self) -> None:
        """Zoom to the range, or else to the event at the playhead."""
        self._viewport.show_frames(*(self._session.range or self._find_event_frames()))

    def loop_here(self) -> None:
        """Loop the range or the event at the playhead, or stop looping."""
        player, times = self._session.player, self._times
        if player.looped:
            player.loop(None)
            return
        first, last = self._find_event_frames()
        around = times.starts[first] - LOOP_LEAD_S, times.starts[last] + LOOP_LEAD_S
        player.loop(self._session.range or (times.frame_at(around[0]), times.frame_at(around[1])))

    def describe_pointer(self) -> dict[str, str]:
        """Return the text beside the pointer, by lane key."""
        if self._pointer_x is None or self._scrubbing:
            return {}
        if drag := self._edges.drag:
            return {RULER: self._edges.describe(drag)}
        if self._pointer_texts is None:
            self._pointer_texts = describe_position(
                self._session.review.state, self.plots, self._pointer_x
            )
        return self._pointer_texts

    def paintEvent(self, event: QPaintEvent) -> None:
        pixmap, area = self.plots.pixmap(), self.plots.area
        whole = QRectF(area.left(), 0, area.width(), self.height())
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, pixmap)
            painter.setClipRect(whole)
            if self._session.range:
                draw_range(painter, self.plots, self._session.range, whole)
            if looped := self._session.player.looped:
                draw_loop(painter, self.plots, looped)
            self._edges.draw_grips(painter)
            draw_playhead(painter, self.plots, self._session.player.frame, whole)
            if self._pointer_x is not None and (texts := self.describe_pointer()):
                painter.setFont(self.plots.small_font)
                draw_pointer(painter, self.plots, self._pointer_x, texts)
        if self._undrawn_change:
            self._undrawn_change = False
            self._session.notify_drawn()

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            x = event.position().x()
            self._edges.drag = self._edges.find_edge(event.position())
            self._scrubbing = not self._edges.drag and x >= self.plots.area.left()
            if self._scrubbing:
                self._scrub(x)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        x, area = event.position().x(), self.plots.area
        self._point_at(x if area.left() <= x < area.right() else None)
        if drag := self._edges.drag:
            self._edges.move(drag, self._time_in_view(x))
        elif self._scrubbing:
            self._scrub(x)
        elif self._edges.find_edge(event.position()):
            self.setCursor(Qt.CursorShape.SizeHorCursor)
        else:
            self.unsetCursor()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._scrubbing = False
            self._edges.release()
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
        self.lanes.follow_predictors()
        self._undrawn_change = True
        self._redraw_lanes()

    def _redraw_lanes(self) -> None:
        self.plots.follow_review()
        self._point_at(self._pointer_x)

    def _view_changed(self) -> None:
        self.plots.invalidate()
        self._point_at(self._pointer_x)

    def _point_at(self, x: float | None) -> None:
        self._pointer_x, self._pointer_texts = x, None
        self.update()

    def _fit_lanes(self) -> None:
        weight = sum(lane.weight for lane in self.plots.lanes)
        self.setMinimumSize(400, round(self.plots.area.top() + MIN_PIXELS_PER_WEIGHT * weight))
        self._point_at(self._pointer_x)

    def _find_event_frames(self) -> Interval:
        """Return the frames of the event at the playhead, or else its one frame."""
        frame = self._session.player.target
        event = self._session.review.state.events.at(frame)
        return (event.start_frame, event.end_frame) if event else (frame, frame)

    def _time_in_view(self, x: float) -> float:
        area = self.plots.area
        return self.plots.time_at(min(max(x, area.left()), area.right() - 0.5))

    def _scrub(self, x: float) -> None:
        self._session.player.seek(self._times.frame_at(self._time_in_view(x)))
