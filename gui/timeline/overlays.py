"""Draw what moves over the lanes: the range, the loop, the playhead and the pointer's values."""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from ...core.signals import Interval
from ..session import Session
from ..widgets import ACCENT, RAISED, TEXT, with_alpha
from .markers import list_changes
from .plots import LanePlots

RULER = "ruler"
OFFSET = 10
PADDING = 4
MARK_REACH = 5
"""How near a note or a seam the pointer must be to show it, in pixels."""


def draw_range(painter: QPainter, plots: LanePlots, interval: Interval, whole: QRectF) -> None:
    """Shade the marked range of frames."""
    marked = plots.rect_of_frames(interval, whole)
    painter.fillRect(marked, with_alpha(ACCENT, 40))
    marked.setHeight(3)
    painter.fillRect(marked, ACCENT)


def draw_loop(painter: QPainter, plots: LanePlots, interval: Interval) -> None:
    """Shade the looped frames on the ruler."""
    area = plots.area
    ruler = QRectF(area.left(), 0, area.width(), area.top())
    painter.fillRect(plots.rect_of_frames(interval, ruler), with_alpha(TEXT, 40))


def draw_playhead(painter: QPainter, plots: LanePlots, frame: int, whole: QRectF) -> None:
    """Draw the playhead's line, and shade its frame if that is wide enough to see."""
    rect = plots.rect_of_frames((frame, frame), whole)
    if rect.width() > 3:
        painter.fillRect(rect, with_alpha(TEXT, 28))
    x = int(rect.center().x()) + 0.5
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(TEXT)
    painter.setBrush(TEXT)
    painter.drawLine(QLineF(x, 0, x, whole.bottom()))
    painter.drawPolygon(QPolygonF([QPointF(x - 4, 0), QPointF(x + 4, 0), QPointF(x, 6)]))


def describe_position(session: Session, plots: LanePlots, x: float, frame: int) -> dict[str, str]:
    """Return the text to show for the frame at pixel `x`, by lane key and under `RULER`."""
    review, time_s, times = session.review.state, plots.time_at(x), session.times
    if time_s >= times.ends[frame] and times.hole_after[frame]:
        return {RULER: f"{session.format_time(time_s, 3)} · not recorded"}
    position = [
        session.format_time(times.starts.item(frame), 3),
        f"frame {frame}",
        *_describe_marks(session, plots, x),
    ]
    texts = {lane.key: lane.describe_frame(review, frame) for lane in plots.lanes}
    return {RULER: " · ".join(position)} | {key: text for key, text in texts.items() if text}


def draw_pointer(painter: QPainter, plots: LanePlots, x: float, texts: dict[str, str]) -> None:
    """Draw a line at pixel `x`, and each lane's text beside it."""
    area, metrics = plots.area, painter.fontMetrics()
    painter.setPen(with_alpha(TEXT, 70))
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    middles = {lane.key: plots.rect_of(lane).center().y() for lane in plots.lanes}
    middles[RULER] = area.top() / 2
    painter.setPen(TEXT)
    room_left, room_right = x - area.left() - OFFSET, area.right() - x - OFFSET
    widest = round(max(room_left, room_right)) - 2 * PADDING
    for key, full_text in texts.items():
        text = metrics.elidedText(full_text, Qt.TextElideMode.ElideRight, widest)
        width, height = metrics.horizontalAdvance(text) + 2 * PADDING, metrics.height()
        left = x + OFFSET if width <= room_right else x - OFFSET - width
        box = QRectF(left, middles[key] - height / 2, width, height)
        painter.fillRect(box, with_alpha(RAISED, 235))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)


def _describe_marks(session: Session, plots: LanePlots, x: float) -> list[str]:
    """Describe the notes, seams and changes of footage near pixel `x`."""
    review = session.review.state
    first, last = (review.times.frame_at(plots.time_at(x + dx)) for dx in (-MARK_REACH, MARK_REACH))
    notes = (note for note in review.notes if note.first <= last and note.last >= first)
    return [
        *(" ".join(note.text.split()) for note in notes),
        *(change.kind.label for change in list_changes(review) if first <= change.frame <= last),
        *(seam.text for seam in session.recording.seams if first <= seam.frame <= last),
    ]
