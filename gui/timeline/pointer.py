"""The values under the pointer, each written in its own lane."""

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QPainter

from ...core.review.review import Review
from ...core.video.times import timecode
from ..theme import RAISED, TEXT, faded
from .marks import notes_near, ratings_at
from .plots import Plots

RULER = "ruler"
OFFSET = 10
PADDING = 4


def words_under(review: Review, plots: Plots, x: float) -> dict[str, str]:
    """By the key of each lane that has something to say, and by `RULER`."""
    time_s, times = plots.time_at(x), review.times
    frame = times.frame_at(time_s)
    if time_s >= times.ends[frame] and times.hole_after[frame]:
        return {RULER: f"{timecode(time_s)} · no frame"}
    place = [timecode(times.starts[frame]), f"frame {frame}", *notes_near(review, plots, x)]
    words = {lane.key: lane.words_at(review, frame) for lane in plots.lanes}
    if "ors" in words:
        words["ors"] = " · ".join([words["ors"], *ratings_at(review, time_s)])
    return {RULER: " · ".join(place)} | {key: text for key, text in words.items() if text}


def draw_pointer(painter: QPainter, plots: Plots, x: float, words: dict[str, str]) -> None:
    area, metrics = plots.area, painter.fontMetrics()
    painter.setPen(faded(TEXT, 70))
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
        painter.fillRect(box, faded(RAISED, 235))
        painter.drawText(box, Qt.AlignmentFlag.AlignCenter, text)
