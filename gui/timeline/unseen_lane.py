"""The lane that shows when the eyes were not seen, and why."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from ...core.eyes import EyeState
from ...core.review import ReviewState
from ...core.signals import UNSEEN_COLOURS, Signals, Unseen
from ...core.signals.imaging import PixelColumns
from ..widgets import BACKGROUND, TEXT
from .bands import BandImage
from .lanes import BandLane, TimeToPixel

PALETTE = np.zeros((max(Unseen) + 1, 4), np.uint8)
PALETTE[list(Unseen)] = np.array([QColor(UNSEEN_COLOURS[reason]).getRgb() for reason in Unseen])
MIN_ALPHA = 70
"""The opacity of a column with one unseen frame. It rises with the share that is unseen."""
MIN_LABEL_WIDTH = 36


@lru_cache(maxsize=1)
def _find_possible_reasons(signals: Signals) -> NDArray[np.uint8]:
    """Return the reason that each frame would have if its eye state were unknown."""
    return signals.footage.reasons(np.ones(len(signals.times), bool))


def _find_unseen_frames(review: ReviewState, frames: slice) -> NDArray[np.intp]:
    """Return the unknown frames in a slice, without those that are trimmed off or left out."""
    first, stop = (
        max(frames.start, review.trim_range[0]),
        min(frames.stop, review.trim_range[1] + 1),
    )
    found = first + np.flatnonzero(review.states[first:stop] == EyeState.UNKNOWN.value)
    left_out = review.left_out
    begun = np.searchsorted(left_out.first, found, side="right")
    return found[begun == np.searchsorted(left_out.last, found)]


def _describe_reason(review: ReviewState, frame: int) -> str:
    unseen = _find_unseen_frames(review, slice(frame, frame + 1))
    return Unseen(_find_possible_reasons(review.signals)[frame]).label if len(unseen) else ""


class UnseenLane(BandLane):
    """Colours each column by its commonest reason, and names the reason where there is room."""

    def __init__(self) -> None:
        super().__init__("unseen", "Unseen", 3, self._render_reasons, _describe_reason)
        self.reasons = np.zeros(0, np.intp)
        """The `Unseen` of each column that is drawn, or 0."""

    def paint_over(self, painter: QPainter, review: ReviewState, x_of: TimeToPixel) -> None:
        super().paint_over(painter, review, x_of)
        rect, metrics = self.geometry(), painter.fontMetrics()
        scale = rect.width() / len(self.reasons)
        edges = np.flatnonzero(np.diff(self.reasons, prepend=-1, append=-1))
        for run in np.flatnonzero(np.diff(edges) * scale >= MIN_LABEL_WIDTH):
            first, stop = edges[run : run + 2]
            if not self.reasons[first]:
                continue
            reason, width = Unseen(self.reasons[first]), (stop - first) * scale
            if metrics.horizontalAdvance(reason.label) + 6 <= width:
                box = QRectF(rect.left() + first * scale, rect.top(), width, rect.height())
                is_light = QColor(UNSEEN_COLOURS[reason]).lightness() > 120
                painter.setPen(BACKGROUND if is_light else TEXT)
                painter.drawText(
                    box.adjusted(0, -4, 0, 4), Qt.AlignmentFlag.AlignCenter, reason.label
                )

    def _render_reasons(self, review: ReviewState, columns: PixelColumns) -> BandImage:
        frames = _find_unseen_frames(review, columns.frames)
        reasons = _find_possible_reasons(review.signals)[frames]
        # Zoomed in, several columns begin on one frame. They share the count of the last of them.
        owners = np.searchsorted(columns.first, frames, side="right") - 1
        counts = np.bincount(owners * len(PALETTE) + reasons, minlength=len(columns) * len(PALETTE))
        last = np.searchsorted(columns.first, columns.first, side="right") - 1
        counts = counts.reshape(len(columns), -1)[last]
        share = counts.sum(axis=1) / np.diff(columns.first, append=columns.stop)[last]
        self.reasons = np.where(columns.empty, Unseen.NOT_RECORDED, counts.argmax(axis=1))
        image = PALETTE[self.reasons]
        alpha = np.interp(np.where(columns.empty, 1, share), (0, 0.5), (MIN_ALPHA, 255))
        image[:, 3] = np.where(self.reasons, alpha, 0)
        return image[None]
