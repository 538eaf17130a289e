"""The zoomed timeline: EAR and the eye states, where events are resized by their edges."""

from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent

from ...core.signals import Interval
from ..session import Editor, Session, Viewport
from ..widgets import Commands
from .edge_drag import EdgeDragger
from .lane_set import MODEL_LANE, make_zoomed_lanes
from .lane_view import LaneView
from .lanes import Lane, StateLane
from .overlays import RULER
from .overview import Overview

NOTCH = 120
"""Qt's wheel units in one click of the wheel."""
ZOOM_PER_NOTCH = 0.8
PAN_PER_NOTCH = 0.1
LOOP_LEAD_S = 0.5
MANY_EVENTS = 5000
"""Listing more takes a screen refresh, so an edit's eye states are drawn ahead of its events."""


class TimelineView(LaneView):
    """The lanes of the viewport's interval. `overview` is their partner for the whole drive."""

    def __init__(
        self,
        session: Session,
        viewport: Viewport,
        editor: Editor,
        commands: Commands,
        overview: Overview,
    ) -> None:
        super().__init__(session, viewport, commands, "lane_")
        self._viewport = viewport
        lanes = make_zoomed_lanes(session.review.state.blind)
        for lane in lanes:
            self.lanes.add(lane)
        self.state_lane = next(lane for lane in lanes if isinstance(lane, StateLane))
        self._last_main_lane = next((it for it in lanes if it.key == MODEL_LANE), self.state_lane)
        self.overview = overview
        self._edges = EdgeDragger(session, editor, self.plots, self.state_lane)
        self._views: dict[Lane, LaneView] = {}
        self.setAccessibleName("Timeline")
        session.changed.connect(self._review_changed)
        session.drawn.connect(self._catch_up)
        session.player.shown.connect(self.update)
        viewport.changed.connect(self._view_changed)

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("zoom_here", self.zoom_here)
        commands.bind("loop", self.loop_here)

    def add_lane(self, lane: Lane, *, whole_drive: bool = False, shown: bool = True) -> None:
        """Add a lane to one time scale, with a command that shows or hides it.

        In the zoomed view it goes above the lanes that are mostly empty, which may scroll away.
        """
        view = self.overview if whole_drive else self
        added = (other for other in reversed(self._views) if self._views[other] is self)
        below = None if whole_drive else next(added, self._last_main_lane)
        self._views[lane] = view
        text = lane.title + (", whole drive" if whole_drive else "")
        view.lanes.add(lane.optional(text, shown=shown), below)

    def remove_lane(self, lane: Lane) -> None:
        self._views.pop(lane).lanes.remove(lane)

    def redraw(self) -> None:
        """Draw every lane of both time scales again."""
        super().redraw()
        self.overview.redraw()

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
        drag = self._edges.drag
        return {RULER: self._edges.describe(drag)} if drag else super().describe_pointer()

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        self._session.notify_drawn()

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._edges.drag = self._edges.find_edge(event.position())
        if not self._edges.drag:
            super().mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        if drag := self._edges.drag:
            self._edges.move(drag, self._time_in_view(event.position().x()))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton:
            self._edges.release()
        super().mouseReleaseEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        turn = event.angleDelta()
        shifted = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
        if event.position().x() < self.plots.area.left():
            event.ignore()  # Over the titles, the wheel scrolls through the lanes.
        elif shifted or abs(turn.x()) > abs(turn.y()):
            notches = (turn.x() or turn.y()) / NOTCH
            self._viewport.pan(-notches * PAN_PER_NOTCH * self._viewport.span_s)
        else:
            factor = ZOOM_PER_NOTCH ** (turn.y() / NOTCH)
            self._viewport.zoom(factor, self._time_in_view(event.position().x()))

    def _paint_own_overlays(self, painter: QPainter) -> None:
        if not self.state_lane.keeps_events:
            self._edges.draw_grips(painter)

    def _can_grip(self, point: QPointF) -> bool:
        return bool(self._edges.drag or self._edges.find_edge(point)) or super()._can_grip(point)

    def _view_changed(self) -> None:
        self._catch_up()
        super().redraw()

    def _review_changed(self) -> None:
        lane = self.state_lane
        lane.keeps_events = lane.events is not None and len(lane.events) > MANY_EVENTS
        if lane.keeps_events:
            self.plots.follow_in(lane)
            self.update()
        else:
            self._follow_review()

    def _catch_up(self) -> None:
        if self.state_lane.keeps_events:
            self.state_lane.keeps_events = False
            self._follow_review()

    def _follow_review(self) -> None:
        self.plots.follow_review()
        self._point_at(self._pointer_x)

    def _find_event_frames(self) -> Interval:
        """Return the frames of the event at the playhead, or else its one frame."""
        frame = self._session.player.target
        event = self._session.review.state.events.at(frame)
        return (event.start_frame, event.end_frame) if event else (frame, frame)
