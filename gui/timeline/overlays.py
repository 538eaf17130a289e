"""What is drawn over the lanes as it moves: the range, the loop and the playhead.

The values under the pointer, each written in its own lane.
"""

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPolygonF

from ...core.eyes.states import Interval
from ...core.review.review import Review
from ...core.video.times import format_timecode
from ..widgets.theme import ACCENT, RAISED, TEXT, with_alpha
from .markers import notes_near, ratings_at
from .plots import LanePlots


def draw_range(painter: QPainter, plots: LanePlots, span: Interval, whole: QRectF) -> None:
    marked = plots.rect_of_frames(span, whole)
    painter.fillRect(marked, with_alpha(ACCENT, 40))
    marked.setHeight(3)
    painter.fillRect(marked, ACCENT)


def draw_loop(painter: QPainter, plots: LanePlots, span: Interval) -> None:
    area = plots.area
    ruler = QRectF(area.left(), 0, area.width(), area.top())
    painter.fillRect(plots.rect_of_frames(span, ruler), with_alpha(TEXT, 40))


def draw_playhead(painter: QPainter, plots: LanePlots, frame: int, whole: QRectF) -> None:
    rect = plots.rect_of_frames((frame, frame), whole)
    if rect.width() > 3:
        painter.fillRect(rect, with_alpha(TEXT, 28))
    x = int(rect.center().x()) + 0.5
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(TEXT)
    painter.setBrush(TEXT)
    painter.drawLine(QLineF(x, 0, x, whole.bottom()))
    painter.drawPolygon(QPolygonF([QPointF(x - 4, 0), QPointF(x + 4, 0), QPointF(x, 6)]))


RULER = "ruler"
OFFSET = 10
PADDING = 4


def describe_position(review: Review, plots: LanePlots, x: float) -> dict[str, str]:
    """By the key of each lane that has something to say, and by `RULER`."""
    time_s, times = plots.time_at(x), review.times
    frame = times.frame_at(time_s)
    if time_s >= times.ends[frame] and times.hole_after[frame]:
        return {RULER: f"{format_timecode(time_s)} · no frame"}
    place = [format_timecode(times.starts[frame]), f"frame {frame}", *notes_near(review, plots, x)]
    words = {lane.key: lane.describe_frame(review, frame) for lane in plots.lanes}
    if "ors" in words:
        words["ors"] = " · ".join([words["ors"], *ratings_at(review, time_s)])
    return {RULER: " · ".join(place)} | {key: text for key, text in words.items() if text}


def draw_pointer(painter: QPainter, plots: LanePlots, x: float, words: dict[str, str]) -> None:
    area, metrics = plots.area, painter.fontMetrics()
    painter.setPen(with_alpha(TEXT, 70))
    painter.drawLine(QLineF(x, area.top(), x, area.bottom()))
    middles = {lane.key: plots.rect_of(lane).center().y() for lane in plots.lanes}
    middles[RULER] = area.top() / 2
    painter.setPen(TEXT)
    room_left, room_right = x - area.left() - OFFSET, area.right() - x - OFFSET
    widest = round(max(room_left, room_right)) - 2 * PADDING
    for key, whole in words.items():
        text = metrics.elidedText(whole, Qt.TextElideMode.ElideRight, widest)
        width, height = metrics.horizontalAdvance(text) + 2 * PADDING, metrics.height()
        left = x + OFFSET if width <= room_right else x - OFFSET - width
        box = QRectF(left, middles[key] - height / 2, width, height)
        painter.fillRect(box, with_alpha(RAISED, 235))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
