"""Resize an event by dragging one of its edges in the eye state lane."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from ...core.events import Event, EventStatus
from ...core.signals import Interval
from ..session import Editor, Session
from ..widgets import TEXT, format_duration_ms, format_frames, with_alpha
from .lanes import Lane
from .plots import LanePlots

GRIP = 4
"""How near an edge the pointer must be to grab it, in pixels."""
MIN_EVENT_WIDTH = 8
"""Pixels. A narrower event has no grips, so that no click edits a blink too small to see."""


@dataclass(frozen=True)
class EdgeDrag:
    """One edge of an event, as it is being dragged."""

    event: Event
    is_start: bool
    interval: Interval
    """Where the event will lie if the button is released now."""

    @property
    def frame(self) -> int:
        """The frame at the dragged edge."""
        return self.interval[0] if self.is_start else self.interval[1]


class EdgeDragger:
    """Finds the edge under the pointer, follows the drag, and makes the edit on release."""

    def __init__(self, session: Session, editor: Editor, plots: LanePlots, lane: Lane) -> None:
        self._session, self._times, self._editor = session, session.times, editor
        self._plots, self._lane = plots, lane
        self.drag: EdgeDrag | None = None

    def find_edge(self, point: QPointF) -> EdgeDrag | None:
        """Return the nearest edge within `GRIP` pixels of `point`, if there is one."""
        plots, x = self._plots, point.x()
        if not plots.rect_of(self._lane).contains(point):
            return None
        near = (self._times.frame_at(plots.time_at(x + dx)) for dx in (-GRIP, GRIP))
        edges = [
            (abs(plots.x_of(time_s) - x), EdgeDrag(event, is_start, _get_frames(event)))
            for event in filter(
                self._has_grips, self._session.review.state.events.overlapping(*near)
            )
            for time_s, is_start in ((event.start_s, True), (event.end_s, False))
        ]
        distance, drag = min(edges, key=lambda edge: edge[0], default=(0, None))
        return drag if distance <= GRIP else None

    def move(self, drag: EdgeDrag, time_s: float) -> None:
        """Snap the edge to the frame boundary nearest `time_s`, and show that frame."""
        half, (first, last) = self._times.interval / 2, drag.interval
        if drag.is_start:
            first = min(self._times.frame_at(time_s + half), last)
        else:
            last = max(self._times.frame_at(time_s - half), first)
        self.drag = replace(drag, interval=(first, last))
        self._session.player.seek(self.drag.frame)

    def release(self) -> None:
        """End the drag, and resize the event."""
        drag, self.drag = self.drag, None
        if drag:
            self._session.player.seek(drag.frame)
            self._editor.resize(drag.event, *drag.interval)

    def describe(self, drag: EdgeDrag) -> str:
        """Return the frames and the duration that the event would have."""
        first, last = drag.interval
        duration_ms = 1000 * (self._times.ends[last] - self._times.starts[first])
        return f"{format_frames(drag.interval)} · {format_duration_ms(duration_ms)}"

    def draw_grips(self, painter: QPainter) -> None:
        """Outline the event that is being resized, or else the one at the playhead."""
        event = self._session.review.state.events.at(self._session.player.frame)
        if self.drag:
            interval = self.drag.interval
        elif event and self._has_grips(event):
            interval = _get_frames(event)
        else:
            return
        rect = self._plots.rect_of_frames(interval, self._plots.rect_of(self._lane))
        painter.setPen(with_alpha(TEXT, 150))
        painter.drawRect(rect.adjusted(0, 0, 0, -1))
        for x in (rect.left(), rect.right()):
            painter.fillRect(QRectF(x - 1, rect.center().y() - 7, 3, 14), TEXT)

    def _has_grips(self, event: Event) -> bool:
        wide = self._plots.x_of(event.end_s) - self._plots.x_of(event.start_s) >= MIN_EVENT_WIDTH
        return (
            wide and event.status is not EventStatus.REJECTED and not self._session.review.read_only
        )


def _get_frames(event: Event) -> Interval:
    return event.start_frame, event.end_frame
