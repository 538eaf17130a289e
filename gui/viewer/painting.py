"""Painting helpers for the viewer: image conversion, state colours and badges."""

import math

import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter

from ...core.eyes import EyeState
from ...core.review import ReviewState
from ...core.video import ImageArray
from ..widgets import BACKGROUND, DIM, STATE_COLOURS, TEXT, with_alpha

NOT_LABELLED = with_alpha(DIM, 130)


def qimage_to_array(image: QImage) -> ImageArray:
    """Return an RGB32 image's pixels as (height, width, 4) BGRA.

    They are not copied, so keep the image alive.
    """
    return np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), image.width(), 4)


def array_to_qimage(bgra: ImageArray) -> QImage:
    """Copy (height, width, 4) BGRA pixels into an image."""
    height, width, _ = bgra.shape
    return QImage(bgra.data, width, height, 4 * width, QImage.Format.Format_RGB32).copy()


def get_frame_colour(review: ReviewState, frame: int) -> QColor:
    """Return the colour of a frame's eye state, or grey if it awaits a blind label."""
    if review.blind and not review.corrected[frame]:
        return NOT_LABELLED
    return STATE_COLOURS[EyeState(review.states[frame])]


def is_hidden(review: ReviewState, frame: int, side: int) -> bool:
    """Return whether the model cannot see one eye. A blind reviewer is never told."""
    signals = review.signals
    return not (review.blind or signals.visible[frame, side] or signals.is_unlit[frame])


def get_eye_colour(review: ReviewState, frame: int, side: int) -> QColor:
    """Return the frame's colour, or that of unknown if this eye is hidden."""
    hidden = is_hidden(review, frame, side)
    return STATE_COLOURS[EyeState.UNKNOWN] if hidden else get_frame_colour(review, frame)


def draw_no_video(painter: QPainter, rect: QRect, review: ReviewState) -> None:
    """Draw the message that stands in for the video of a table of signals."""
    painter.fillRect(rect, BACKGROUND)
    painter.setPen(DIM)
    text = (
        f"No video\n\nThese signals are from {review.name}.\n"
        "To see them with their video, use File > Open other > Open an eye tracker's table."
    )
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap, text)


def draw_openness(painter: QPainter, rect: QRectF, review: ReviewState, frame: int) -> None:
    """Draw a bar as tall as the eye is open, for a review without video."""
    painter.fillRect(rect, BACKGROUND)
    openness = float(review.model.openness[frame])
    if not (review.blind or math.isnan(openness)):
        covered = (1 - openness) * (rect.height() - 10) / 2
        painter.fillRect(rect.adjusted(10, 4 + covered, -10, -4 - covered), with_alpha(DIM, 130))


def measure_badge(painter: QPainter, text: str) -> int:
    """Return the width of a badge in pixels."""
    return painter.fontMetrics().horizontalAdvance(text) + 12


def draw_badge(
    painter: QPainter, corner: QPointF, room: float, text: str, colour: QColor = TEXT
) -> None:
    """Draw text in a rounded box at `corner`, shortened to fit `room` pixels."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, int(room) - 12)
    rect = QRectF(corner.x(), corner.y(), measure_badge(painter, text), metrics.height() + 4)
    painter.setPen(with_alpha(colour, 110))
    painter.setBrush(with_alpha(BACKGROUND, 210))
    painter.drawRoundedRect(rect, 4, 4)
    painter.setPen(colour)
    painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, text)
    painter.setBrush(Qt.BrushStyle.NoBrush)
