"""Both eyes, large, level and steady, above the figures of the frame on screen."""

import math

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from ...core.face.square import Square
from ...core.picture.excerpt import Excerpt
from ..panels.readings import NOT_ANALYSED
from ..panels.readouts import Readouts, ScrolledReadouts
from ..session import Session
from ..text import length
from ..theme import DIM, FAINT, TEXT, WELL
from .images import image_of, pixels_of
from .look import Look
from .marks import draw_badge, eye_colour, is_hidden

SIDES = ("Right eye", "Left eye")
FIELD = 1.6
"""The width of the view, in widths of the eye."""
TALLEST = 1.15
BAR = 3
FINEST = 240
"""Pixels across. No eye has more detail than that, so a larger view is only stretched."""


class EyeView(QWidget):
    def __init__(self, session: Session, look: Look, side: int) -> None:
        super().__init__()
        self._session, self._look, self._side = session, look, side
        self.setAccessibleName(SIDES[side])
        self.setToolTip(f"The driver's {SIDES[side].lower()} and its eye aspect ratio")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 90)
        for signal in (session.player.shown, session.changed, look.changed):
            signal.connect(self.update)

    @property
    def caption(self) -> str:
        frame, review = self._session.player.frame, self._session.review
        places = self._look.places(frame)
        if places is None:
            ear = review.signals.ear_per_eye[frame, self._side]
            return f"{ear:.2f}" if math.isfinite(ear) else ""
        if places.seen_at != frame:
            return "face lost"
        if is_hidden(review, frame, self._side):
            return "hidden"
        return f"{review.signals.ear_per_eye[frame, self._side]:.2f}"

    def paintEvent(self, event: QPaintEvent) -> None:
        still, review = self._session.player.still, self._session.review
        places = self._look.places(still.frame)
        view = self.rect().adjusted(0, self.fontMetrics().height() + 3, 0, -BAR)
        with QPainter(self) as painter:
            painter.setPen(DIM)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, SIDES[self._side])
            painter.setPen(TEXT)
            indent = self.fontMetrics().horizontalAdvance(f"{SIDES[self._side]}  ")
            painter.drawText(QRectF(indent, 0, self.width(), view.top()), self.caption)
            bar = QRect(0, self.height() - BAR, self.width(), BAR)
            painter.fillRect(bar, eye_colour(review, still.frame, self._side))
            if places is None or still.image.isNull():
                painter.fillRect(view, WELL)
                painter.setPen(FAINT)
                why = NOT_ANALYSED if still.frame >= review.signals.analysed else "no face"
                if review.signals.measure:
                    why = "not located" if review.has_video else "no video"
                painter.drawText(view, Qt.AlignmentFlag.AlignCenter, why)
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(view, self._cut(still.image, places.eyes[self._side], view.size()))
            if places.seen_at != still.frame:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                starts = review.times.starts
                ago = length(1000 * (starts[still.frame] - starts[places.seen_at]))
                corner = QPointF(2, view.top() + 2)
                draw_badge(painter, corner, view.width() - 4, f"Was here {ago} ago")

    def _cut(self, image: QImage, eye: Square, size: QSize) -> QImage:
        size = (size * min(self.devicePixelRatioF(), FINEST / size.width())).expandedTo(QSize(1, 1))
        cut = Excerpt(pixels_of(image)).view(eye.scaled(FIELD), size.width(), size.height())
        return image_of(self._look.tone.applied(cut))


class EyesPanel(QWidget):
    def __init__(self, session: Session, look: Look) -> None:
        super().__init__()
        self.readouts = Readouts(session)
        eyes = QHBoxLayout()
        eyes.setSpacing(6)
        self.views = [EyeView(session, look, side) for side in range(len(SIDES))]
        for view in self.views:
            eyes.addWidget(view)
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addLayout(eyes, stretch=1)
        layout.addWidget(ScrolledReadouts(self.readouts))
        layout.addStretch()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A view much taller than it is wide would only add forehead and cheek.
        for view in self.views:
            view.setMaximumHeight(round(TALLEST * self.width() / len(self.views)))
