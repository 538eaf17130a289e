"""Draw marks over the lanes: ratings, notes, seams, changes of footage and time left out."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QBrush, QPainter, QPen, QPolygonF

from ...core.review import ReviewState
from ...core.signals import FootageChange
from ...core.sleepiness import LEVEL_DESCRIPTIONS, RatingScale
from ...core.video import Recording
from ..widgets import ACCENT, BACKGROUND, BORDER, CORRECTED, DIM, PANEL, SECOND_ACCENT, with_alpha
from .lanes import Lane, TimeToPixel

LABEL_WIDTH = 44
"""The pixels that a rating's label needs."""
HIGHEST_ORS = max(LEVEL_DESCRIPTIONS[RatingScale.ORS])


def draw_ratings(
    painter: QPainter, review: ReviewState, lane: Lane, x_of: TimeToPixel, taken: Sequence[QRectF]
) -> list[QRectF]:
    """Draw each rating as a line over its interval. KSS is rescaled to the lane's ORS axis.

    The labels keep clear of the `taken` rectangles. Return those that they take themselves.
    """
    rect, last_label_x = lane.geometry(), -float(LABEL_WIDTH)
    labelled_kss, labels = None, []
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
        y = lane.y_of(share * HIGHEST_ORS)
        colour = SECOND_ACCENT if is_kss else CORRECTED
        painter.setPen(QPen(colour, 2, Qt.PenStyle.DotLine if is_kss else Qt.PenStyle.SolidLine))
        painter.drawLine(QLineF(left, y, right, y))
        if is_kss:
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(colour)
            painter.drawEllipse(QPointF(right, y), 3, 3)
        # An interval may have both ratings, so ORS is labelled at its start and KSS at its end.
        # An ORS rating's value is on the axis, so its label is the first to go.
        x = max(right - LABEL_WIDTH, rect.left()) if is_kss else left
        fits = right - left >= 2 * LABEL_WIDTH or (is_kss and rating.value != labelled_kss)
        if not fits or abs(x - last_label_x) < LABEL_WIDTH:
            continue
        text = f"{rating.scale} {rating.value:g}"
        above, below = QPointF(x + 3, y - 4), QPointF(x + 3, y + painter.fontMetrics().ascent() + 2)
        for start in (above, below) if y > rect.center().y() else (below, above):
            label = measure_text(painter, start, text)
            inside = rect.top() <= label.top() and label.bottom() <= rect.bottom()
            if inside and not any(map(label.intersects, taken)):
                last_label_x, labelled_kss = x, rating.value if is_kss else labelled_kss
                painter.setPen(colour)
                painter.drawText(start, text)
                labels.append(label)
                break
    painter.restore()
    return labels


def measure_text(painter: QPainter, start: QPointF, text: str) -> QRectF:
    """Return the rectangle that a text covers when it is drawn from a point of its baseline."""
    return QRectF(painter.fontMetrics().tightBoundingRect(text)).translated(start)


def draw_notes(painter: QPainter, review: ReviewState, area: QRectF, x_of: TimeToPixel) -> None:
    """Draw a flag and a line for each note, along the top edge of `area`."""
    times, y = review.times, area.top()
    painter.save()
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


def draw_seams(painter: QPainter, recording: Recording, area: QRectF, x_of: TimeToPixel) -> None:
    """Draw a notch on the ruler, and a dotted line, where each part of a joined drive begins."""
    places = [x_of(recording.times.starts.item(seam.frame)) for seam in recording.seams]
    places = [int(x) + 0.5 for x in places if area.left() <= x <= area.right()]
    painter.setPen(DIM)
    painter.drawLines([QLineF(x, area.top() - 4, x, area.top() + 2) for x in places])
    if len(places) * LABEL_WIDTH < area.width():  # More lines than that would hide the lanes.
        painter.setPen(QPen(with_alpha(DIM, 150), 1, Qt.PenStyle.DotLine))
        painter.drawLines([QLineF(x, area.top(), x, area.bottom()) for x in places])


def list_changes(review: ReviewState) -> tuple[FootageChange, ...]:
    """Return where the driver or the camera changed. A blind reviewer is not told."""
    return () if review.blind else review.signals.footage.changes


def draw_changes(painter: QPainter, review: ReviewState, area: QRectF, x_of: TimeToPixel) -> None:
    """Draw a labelled line where the driver or the camera's position changed."""
    metrics, free_from = painter.fontMetrics(), area.left()
    for change in list_changes(review):
        x = int(x_of(review.times.starts.item(change.frame))) + 0.5
        if not area.left() <= x <= area.right():
            continue
        painter.setPen(QPen(ACCENT, 1, Qt.PenStyle.DashLine))
        painter.drawLine(QLineF(x, area.top() - 4, x, area.bottom()))
        width = metrics.horizontalAdvance(change.kind.label) + 6
        label = QRectF(min(x + 1, area.right() - width), area.top(), width, metrics.height())
        if label.left() >= free_from:
            free_from = label.right()
            painter.fillRect(label, with_alpha(PANEL, 220))
            painter.drawText(label, Qt.AlignmentFlag.AlignCenter, change.kind.label)


def list_left_out(review: ReviewState) -> list[tuple[float, float]]:
    """Return the start and end in seconds of the time that is trimmed off or too slow to count."""
    times, slow, (start_s, end_s) = review.times, review.left_out, review.trim_range_s
    spans = zip(times.starts[slow.first].tolist(), times.ends[slow.last].tolist(), strict=True)
    return [*spans, *([(0, start_s), (end_s, times.duration)] if review.is_trimmed else [])]


def draw_left_out(
    painter: QPainter, spans: list[tuple[float, float]], area: QRectF, x_of: TimeToPixel
) -> None:
    """Hatch the time that does not count."""
    for start_s, end_s in spans:
        left, right = max(x_of(start_s), area.left()), min(x_of(end_s), area.right())
        if left < right:
            rect = QRectF(left, area.top(), right - left, area.height())
            painter.fillRect(rect, with_alpha(PANEL, 150))
            painter.fillRect(rect, QBrush(BORDER, Qt.BrushStyle.BDiagPattern))
