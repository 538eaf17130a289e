"""The reviewer's ratings, drawn over the estimate, and notes, drawn on the ruler."""

from typing import TYPE_CHECKING

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPen, QPolygonF

from ...core.review.review import Review
from ...core.sleepiness.ratings import LEVEL_DESCRIPTIONS, RatingScale
from ..widgets.theme import BACKGROUND, CORRECTED, GESTURE, with_alpha
from .lanes import Lane

if TYPE_CHECKING:
    from .plots import LanePlots

NOTE_REACH = 5
"""How near a note the pointer must be to read it, in pixels."""
LABELLED_FROM_PIXELS = 44


def draw_ratings(painter: QPainter, plots: "LanePlots", lane: Lane, review: Review) -> None:
    """Each scale is stretched over the height of the estimate's."""
    rect, labelled = plots.rect_of(lane), -float(LABELLED_FROM_PIXELS)
    painter.save()
    painter.setClipRect(rect, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    for rating in review.ratings:
        left, right = plots.x_of(rating.start_s), plots.x_of(rating.end_s)
        if right < rect.left() or left > rect.right():
            continue
        left, right = max(left, rect.left()), min(right, rect.right())
        is_kss, steps = rating.scale is RatingScale.KSS, LEVEL_DESCRIPTIONS[rating.scale]
        level = (
            max(LEVEL_DESCRIPTIONS[RatingScale.ORS])
            * (rating.value - min(steps))
            / (max(steps) - min(steps))
        )
        y, colour = lane.mapViewToScene(QPointF(0, level)).y(), GESTURE if is_kss else CORRECTED
        painter.setPen(QPen(colour, 2, Qt.PenStyle.DotLine if is_kss else Qt.PenStyle.SolidLine))
        painter.drawLine(QLineF(left, y, right, y))
        if is_kss:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(right, y), 3, 3)
        # Two ratings of one stretch share the room: ORS is named at its start, KSS at its end.
        x = max(right - LABELLED_FROM_PIXELS, rect.left()) if is_kss else left
        roomy = is_kss or right - left >= LABELLED_FROM_PIXELS
        if roomy and abs(x - labelled) >= LABELLED_FROM_PIXELS:
            labelled = x
            painter.setPen(colour)
            baseline = y - 4 if y > rect.center().y() else y + painter.fontMetrics().ascent() + 2
            painter.drawText(QPointF(x + 3, baseline), f"{rating.scale} {rating.value:g}")
    painter.restore()


def draw_notes(painter: QPainter, plots: "LanePlots", review: Review) -> None:
    area, times = plots.area, review.times
    y = area.top()
    painter.save()
    whole = QRectF(area.left(), 0, area.width(), area.bottom())
    painter.setClipRect(whole, Qt.ClipOperation.IntersectClip)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(BACKGROUND)
    painter.setBrush(CORRECTED)
    for note in review.notes:
        left, right = plots.x_of(times.starts[note.first]), plots.x_of(times.ends[note.last])
        if right >= area.left() and left <= area.right():
            left, right = max(left, area.left()), min(right, area.right())
            painter.fillRect(QRectF(left, y - 2, right - left, 3), with_alpha(CORRECTED, 190))
            flag = (left - 5, y - 4), (left + 5, y - 4), (left, y + 5)
            painter.drawPolygon(QPolygonF([QPointF(*corner) for corner in flag]))
    painter.restore()


def ratings_at(review: Review, time_s: float) -> list[str]:
    rated = (rating for rating in review.ratings if rating.start_s <= time_s < rating.end_s)
    return [f"rated {rating.scale} {rating.value:g}" for rating in rated]


def notes_near(review: Review, plots: "LanePlots", x: float) -> list[str]:
    first, last = (review.times.frame_at(plots.time_at(x + dx)) for dx in (-NOTE_REACH, NOTE_REACH))
    near = (note for note in review.notes if note.first <= last and note.last >= first)
    return [" ".join(note.text.split()) for note in near]
