"""What is drawn over a picture: state colours and badges."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ...core.agreement.blind import is_blind
from ...core.eyes.states import EyeState
from ...core.review.review import Review
from ..theme import DIM, STATE_COLOURS, TEXT, WELL, faded

NOT_LABELLED = faded(DIM, 130)


def frame_colour(review: Review, frame: int) -> QColor:
    if is_blind(review) and not review.corrected[frame]:
        return NOT_LABELLED
    return STATE_COLOURS[EyeState(review.states[frame])]


def is_hidden(review: Review, frame: int, side: int) -> bool:
    """Whether an eye can be seen is the model's opinion too, so a blind reviewer is not told."""
    return not (is_blind(review) or review.signals.visible[frame, side])


def eye_colour(review: Review, frame: int, side: int) -> QColor:
    hidden = is_hidden(review, frame, side)
    return STATE_COLOURS[EyeState.UNKNOWN] if hidden else frame_colour(review, frame)


def draw_badge(
    painter: QPainter, corner: QPointF, room: float, text: str, colour: QColor = TEXT
) -> None:
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room) - 12)
    rect = QRectF(
        corner.x(), corner.y(), metrics.horizontalAdvance(text) + 12, metrics.height() + 4
    )
    painter.setPen(faded(colour, 110))
    painter.setBrush(faded(WELL, 210))
    painter.drawRoundedRect(rect, 4, 4)
    painter.setPen(colour)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
    painter.setBrush(Qt.BrushStyle.NoBrush)
