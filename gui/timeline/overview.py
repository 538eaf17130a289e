"""The whole drive: PERCLOS, ORS and the microsleeps, for seeing its course and moving about."""

from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QRectF, QTimer
from PySide6.QtGui import QPainter

from ..session import Session, Viewport
from ..widgets import ACCENT, NEXT_TURN_MS, Commands, with_alpha
from .bands import select_prominent_events
from .lane_set import make_whole_drive_lanes
from .lane_view import LaneView
from .lanes import Lane
from .metric_lanes import PredictionLane

SNAP = 4
"""A click within this many pixels of a microsleep goes to it, since it may be under one wide."""


class WholeDrive(NamedTuple):
    start_s: float
    span_s: float


class Overview(LaneView):
    """The lanes of the whole drive, with a frame round the interval that is zoomed."""

    def __init__(self, session: Session, viewport: Viewport, commands: Commands) -> None:
        super().__init__(session, WholeDrive(0, session.times.duration), commands, "drive_lane_")
        self._viewport = viewport
        self._model_lanes: dict[str, Lane] = {}
        """By column, for each model in use whose target is not ORS."""
        self._playhead_x = -1
        for lane in make_whole_drive_lanes(session.review.state.blind):
            self.lanes.add(lane)
        self._follow_models()
        self.setAccessibleName("Whole drive")
        # These lanes read every frame, so they wait until the edit itself is on screen.
        session.drawn.connect(self._review_changed)
        session.predicted.connect(self._review_changed)
        session.player.shown.connect(self._follow_playhead)
        viewport.changed.connect(self.update)

    def _paint_lanes(self, painter: QPainter) -> None:
        # A resize or new results repaint every panel at once, so these wait for their own turn.
        if outdated := self.plots.outdated:
            painter.drawPixmap(self.rect(), outdated)
            QTimer.singleShot(NEXT_TURN_MS, self, self._render)
        else:
            super()._paint_lanes(painter)

    def _render(self) -> None:
        self.plots.pixmap()
        self.update()

    def _paint_own_overlays(self, painter: QPainter) -> None:
        area, x_of = self.plots.area, self.plots.x_of
        left, right = x_of(self._viewport.start_s), x_of(self._viewport.end_s)
        if right - left < area.width() - 1:
            painter.setPen(with_alpha(ACCENT, 150))
            painter.setBrush(with_alpha(ACCENT, 22))
            painter.drawRect(QRectF(left, area.top(), max(right - left, 2), area.height() - 3))

    def _find_clicked_frame(self, x: float) -> int:
        """Return the middle of the nearest microsleep within reach, or else the frame at `x`."""
        near = (self._frame_in_view(x + dx) for dx in (-SNAP, SNAP))
        events = self._session.review.state.events.overlapping(*near)
        middles = ((events.start_frame + events.end_frame) // 2)[select_prominent_events(events)]
        frame = self._frame_in_view(x)
        return int(middles[np.abs(middles - frame).argmin()]) if len(middles) else frame

    def _go_to(self, frame: int) -> None:
        self._viewport.centre_on(self._times.starts.item(frame))
        super()._go_to(frame)

    def _follow_playhead(self) -> None:
        x = int(self.plots.x_of(self._times.starts.item(self._session.player.frame)))
        if x != self._playhead_x:
            self._playhead_x = x
            self.update()

    def _review_changed(self) -> None:
        self._follow_models()
        self.plots.follow_review()
        self._point_at(self._pointer_x)

    def _follow_models(self) -> None:
        columns = {each.ref.column for each in self._session.review.state.other_predictions}
        for column in self._model_lanes.keys() - columns:
            self.lanes.remove(self._model_lanes.pop(column))
        for column in sorted(columns - self._model_lanes.keys()):
            self._model_lanes[column] = lane = PredictionLane(column)
            self.lanes.add(lane, below=self.plots.lanes[1])
