"""Resizing an event by dragging one of its edges in the lane of eye states."""

from dataclasses import dataclass, replace

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QPainter

from ...core.events.events import Event, EventStatus
from ...core.eyes.states import Interval
from ..session.editor import Editor
from ..session.session import Session
from ..widgets.text import format_duration_ms, format_frames
from ..widgets.theme import TEXT, with_alpha
from .lanes import Lane
from .plots import LanePlots

GRIP = 4
"""How near an edge the pointer must be to take it, in pixels."""
NARROWEST_GRIPPED = 8
"""A narrower event is scrubbed through, so that no click edits a blink too small to see."""


@dataclass(frozen=True)
class EdgeDrag:
    event: Event
    of_start: bool
    span: Interval
    """Where the event will lie if the button is let go now."""

    @property
    def frame(self) -> int:
        """The frame at the edge that is held."""
        return self.span[0] if self.of_start else self.span[1]


class EdgeDragger:
    def __init__(self, session: Session, editor: Editor, plots: LanePlots, lane: Lane) -> None:
        self._session, self._times, self._editor = session, session.times, editor
        self._plots, self._lane = plots, lane
        self.drag: EdgeDrag | None = None

    def find_edge(self, point: QPointF) -> EdgeDrag | None:
        """The nearest edge within the pointer's grip."""
        plots, x = self._plots, point.x()
        if not plots.rect_of(self._lane).contains(point):
            return None
        near = (self._times.frame_at(plots.time_at(x + dx)) for dx in (-GRIP, GRIP))
        edges = [
            (abs(plots.x_of(time_s) - x), EdgeDrag(event, of_start, _span(event)))
            for event in filter(self._has_grips, self._session.review.events.overlapping(*near))
            for time_s, of_start in ((event.start_s, True), (event.end_s, False))
        ]
        distance, drag = min(edges, key=lambda edge: edge[0], default=(0, None))
        return drag if distance <= GRIP else None

    def move(self, drag: EdgeDrag, time_s: float) -> None:
        """The edge snaps to the nearest boundary between frames, and the video shows its frame."""
        half, (first, last) = self._times.interval / 2, drag.span
        if drag.of_start:
            first = min(self._times.frame_at(time_s + half), last)
        else:
            last = max(self._times.frame_at(time_s - half), first)
        self.drag = replace(drag, span=(first, last))
        self._session.player.seek(self.drag.frame)

    def release(self) -> None:
        drag, self.drag = self.drag, None
        if drag:
            self._session.player.seek(drag.frame)
            self._editor.resize(drag.event, *drag.span)

    def describe(self, drag: EdgeDrag) -> str:
        first, last = drag.span
        duration_ms = 1000 * (self._times.ends[last] - self._times.starts[first])
        return f"{format_frames(drag.span)} · {format_duration_ms(duration_ms)}"

    def draw_grips(self, painter: QPainter) -> None:
        """Of the event that is being resized, or else of the one at the playhead."""
        event = self._session.review.events.at(self._session.player.frame)
        if self.drag:
            span = self.drag.span
        elif event and self._has_grips(event):
            span = _span(event)
        else:
            return
        rect = self._plots.rect_of_frames(span, self._plots.rect_of(self._lane))
        painter.setPen(with_alpha(TEXT, 150))
        painter.drawRect(rect.adjusted(0, 0, 0, -1))
        for x in (rect.left(), rect.right()):
            painter.fillRect(QRectF(x - 1, rect.center().y() - 7, 3, 14), TEXT)

    def _has_grips(self, event: Event) -> bool:
        wide = self._plots.x_of(event.end_s) - self._plots.x_of(event.start_s) >= NARROWEST_GRIPPED
        return (
            wide and event.status is not EventStatus.REJECTED and not self._session.review.read_only
        )


def _span(event: Event) -> Interval:
    return event.start_frame, event.end_frame
