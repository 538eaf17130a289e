"""Draw the reviewer's ratings over the ORS lane, and notes on the ruler."""

from collections.abc import Callable

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from ...core.review import ReviewState
from ...core.sleepiness import LEVEL_DESCRIPTIONS, RatingScale
from ..widgets import BACKGROUND, CORRECTED, SECOND_ACCENT, with_alpha
from .lanes import Lane

TimeToPixel = Callable[[float], float]
LABEL_WIDTH = 44
"""The pixels that a rating's label needs."""
HIGHEST_ORS = max(LEVEL_DESCRIPTIONS[RatingScale.ORS])


def draw_ratings(painter: QPainter, review: ReviewState, lane: Lane, x_of: TimeToPixel) -> None:
    """Draw each rating as a line over its interval. KSS is rescaled to the lane's ORS axis."""
    rect, last_label_x = lane.geometry(), -float(LABEL_WIDTH)
    painter.save()
    painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for rating in review.ratings:
        left, right = x_of(rating.start_s), x_of(rating.end_s)
        if right < rect.left() or left > rect.right():
            continue
        left, right = max(left, rect.left()), min(right, rect.right())
        is_kss, levels = rating.scale is RatingScale.KSS, LEVEL_DESCRIPTIONS[rating.scale]
        share = (rating.value - min(levels)) / (max(levels) - min(levels))
        y = lane.mapViewToScene(QPointF(0, share * HIGHEST_ORS)).y()
        colour = SECOND_ACCENT if is_kss else CORRECTED
        painter.setPen(QPen(colour, 2, Qt.PenStyle.DotLine if is_kss else Qt.PenStyle.SolidLine))
        painter.drawLine(QLineF(left, y, right, y))
        if is_kss:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(right, y), 3, 3)
        # An interval may have both ratings, so ORS is labelled at its start and KSS at its end.
        x = max(right - LABEL_WIDTH, rect.left()) if is_kss else left
        fits = is_kss or right - left >= LABEL_WIDTH
        if fits and abs(x - last_label_x) >= LABEL_WIDTH:
            last_label_x = x
            painter.setPen(colour)
            baseline = y - 4 if y > rect.center().y() else y + painter.fontMetrics().ascent() + 2
            painter.drawText(QPointF(x + 3, baseline), f"{rating.scale} {rating.value:g}")
    painter.restore()


def draw_notes(painter: QPainter, review: ReviewState, area: QRectF, x_of: TimeToPixel) -> None:
    """Draw a flag and a line for each note, along the top edge of `area`."""
    times, y = review.times, area.top()
    painter.save()
    with_ruler = QRectF(area.left(), 0, area.width(), area.bottom())
    painter.setClipRect(with_ruler, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(BACKGROUND)
    painter.setBrush(CORRECTED)
    for note in review.notes:
        left, right = x_of(times.starts[note.first]), x_of(times.ends[note.last])
        if right >= area.left() and left <= area.right():
            left, right = max(left, area.left()), min(right, area.right())
            painter.fillRect(QRectF(left, y - 2, right - left, 3), with_alpha(CORRECTED, 190))
            flag = (left - 5, y - 4), (left + 5, y - 4), (left, y + 5)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in flag]))
    painter.restore()
