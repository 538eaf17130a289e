"""What the two time scales share: drawing lanes with the playhead, and the mouse over them.

A click goes to a frame. A drag on the lanes marks a range, and a drag on the ruler scrubs.
"""

from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import QContextMenuEvent, QMouseEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import QApplication, QSizePolicy, QWidget

from ..session import Session
from ..viewer import show_edit_menu
from ..widgets import Commands
from .lane_set import LaneSet
from .overlays import describe_position, draw_loop, draw_playhead, draw_pointer, draw_range
from .plots import LanePlots, TimeSpan

MIN_PIXELS_PER_WEIGHT = 4.7
GRIP = 4
"""How near an end of the range the pointer must be to drag it, in pixels."""


class LaneView(QWidget):
    """Lanes under a ruler, for one span of time."""

    def __init__(self, session: Session, span: TimeSpan, commands: Commands, prefix: str) -> None:
        """`prefix` begins the id of each lane's command."""
        super().__init__()
        self._session, self._times, self._commands = session, session.times, commands
        self._pointer_x: float | None = None
        self._pointer_texts: dict[str, str] | None = None
        self._pressed_at: QPointF | None = None
        self._anchor: int | None = None
        """The fixed end of the range that is being dragged."""
        self.plots = LanePlots(session, span, self)
        self.lanes = LaneSet(self.plots, commands, prefix, self)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.lanes.changed.connect(self._fit_lanes)
        session.time_display_changed.connect(self.redraw)
        session.range_changed.connect(self.update)
        session.player.rate_changed.connect(self.update)

    def redraw(self) -> None:
        """Draw every lane again."""
        self.plots.invalidate()
        self._point_at(self._pointer_x)

    def describe_pointer(self) -> dict[str, str]:
        """Return the text beside the pointer, by lane key."""
        if self._pointer_x is None or self._pressed_at is not None:
            return {}
        if self._pointer_texts is None:
            frame = self._find_clicked_frame(self._pointer_x)
            self._pointer_texts = describe_position(
                self._session, self.plots, self._pointer_x, frame
            )
        return self._pointer_texts

    def paintEvent(self, event: QPaintEvent) -> None:
        area = self.plots.area
        whole = QRectF(area.left(), 0, area.width(), self.height())
        with QPainter(self) as painter:
            self._paint_lanes(painter)
            painter.setClipRect(whole)
            if self._session.range:
                draw_range(painter, self.plots, self._session.range, whole)
            if looped := self._session.player.looped:
                draw_loop(painter, self.plots, looped)
            self._paint_own_overlays(painter)
            draw_playhead(painter, self.plots, self._session.player.frame, whole)
            if self._pointer_x is not None and (texts := self.describe_pointer()):
                painter.setFont(self.plots.small_font)
                draw_pointer(painter, self.plots, self._pointer_x, texts)

    def leaveEvent(self, event: QEvent) -> None:
        self._point_at(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        point = event.position()
        if event.button() == Qt.MouseButton.LeftButton and point.x() >= self.plots.area.left():
            self._pressed_at, self._anchor = point, self._find_other_end(point)
            if self._anchor is None:
                self._click(point.x())

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        point, area, start = event.position(), self.plots.area, self._pressed_at
        self._point_at(point.x() if area.left() <= point.x() < area.right() else None)
        if start is None:
            if self._can_grip(point):
                self.setCursor(Qt.CursorShape.SizeHorCursor)
            else:
                self.unsetCursor()
        elif start.y() < area.top():
            self._go_to(self._frame_in_view(point.x()))
        elif self._anchor is not None:
            self._session.drag_range(self._anchor, frame := self._frame_in_view(point.x()))
            self._session.player.seek(frame)
        elif abs(point.x() - start.x()) >= QApplication.startDragDistance():
            self._anchor = self._frame_in_view(start.x())
            self.mouseMoveEvent(event)

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._pressed_at = self._anchor = None
            self.update()

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        session, from_mouse = self._session, event.reason() == QContextMenuEvent.Reason.Mouse
        if from_mouse and event.x() < self.plots.area.left():
            lanes = self._commands.list_group("lanes")
            self._commands.show_menu(lanes, event.globalPos(), self)
            return
        if from_mouse and not session.is_in_range(self._frame_in_view(event.x())):
            self._click(event.x())
        show_edit_menu(session, self._commands, event.globalPos(), self)

    def _paint_lanes(self, painter: QPainter) -> None:
        painter.drawPixmap(0, 0, self.plots.pixmap())

    def _paint_own_overlays(self, painter: QPainter) -> None:
        """Draw what only this view shows between the lanes and the playhead."""

    def _find_clicked_frame(self, x: float) -> int:
        return self._frame_in_view(x)

    def _go_to(self, frame: int) -> None:
        self._session.player.seek(frame)

    def _click(self, x: float) -> None:
        frame = self._find_clicked_frame(x)
        self._session.leave_dragged_range(frame)
        self._go_to(frame)

    def _can_grip(self, point: QPointF) -> bool:
        return self._find_other_end(point) is not None

    def _find_other_end(self, point: QPointF) -> int | None:
        """If the pointer is on one end of the range, return the frame at the other end."""
        if not (marked := self._session.range) or point.y() < self.plots.area.top():
            return None
        rect = self.plots.rect_of_frames(marked, self.plots.area)
        ends = (abs(point.x() - rect.left()), marked[1]), (abs(point.x() - rect.right()), marked[0])
        distance, other_end = min(ends)
        return other_end if distance <= GRIP < rect.width() / 2 else None

    def _point_at(self, x: float | None) -> None:
        self._pointer_x, self._pointer_texts = x, None
        self.update()

    def _fit_lanes(self) -> None:
        weight = sum(lane.weight for lane in self.plots.lanes)
        self.setMinimumSize(300, round(self.plots.area.top() + MIN_PIXELS_PER_WEIGHT * weight))
        self._point_at(self._pointer_x)

    def _time_in_view(self, x: float) -> float:
        area = self.plots.area
        return self.plots.time_at(min(max(x, area.left()), area.right() - 0.5))

    def _frame_in_view(self, x: float) -> int:
        return self._times.frame_at(self._time_in_view(x))
