"""Both eyes, large and level, above the figures of the frame on screen."""

import math

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from ...core.eyes.states import EyeState
from ..session import Session
from ..theme import DIM, FAINT, STATE_COLOURS, TEXT, WELL
from .readouts import Readouts

SIDES = ("Right eye", "Left eye")
FIELD = 1.6
"""The width of the view, in widths of the eye."""
TALLEST = 1.15
BAR = 3


class EyeView(QWidget):
    def __init__(self, session: Session, side: int) -> None:
        super().__init__()
        self._session = session
        self._side = side
        self.setAccessibleName(SIDES[side])
        self.setToolTip(f"The driver's {SIDES[side].lower()} and its eye aspect ratio")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(120, 70)
        session.player.shown.connect(self.update)
        session.changed.connect(self.update)

    def paintEvent(self, event: QPaintEvent) -> None:
        still, review = self._session.player.still, self._session.review
        visible = review.signals.visible[still.frame, self._side]
        state = EyeState(review.states[still.frame]) if visible else EyeState.UNKNOWN
        caption = QRectF(0, 0, self.width(), self.fontMetrics().height() + 3)
        view = QRectF(self.rect()).adjusted(0, caption.height(), 0, -BAR)
        with QPainter(self) as painter:
            painter.setPen(DIM)
            painter.drawText(caption, SIDES[self._side])
            painter.fillRect(view, WELL)
            painter.fillRect(QRectF(0, view.bottom(), view.width(), BAR), STATE_COLOURS[state])
            if still.geometry is None:
                painter.setPen(FAINT)
                waiting = still.frame >= review.signals.analysed
                why = "not analysed yet" if waiting else "no face"
                painter.drawText(view, Qt.AlignmentFlag.AlignCenter, why)
                return
            ear = review.signals.ear_per_eye[still.frame, self._side]
            figure = f"{ear:.2f}" if visible else "hidden"
            caption.setLeft(self.fontMetrics().horizontalAdvance(f"{SIDES[self._side]}  "))
            painter.setPen(TEXT)
            painter.drawText(caption, figure)

            x, y, width, roll = still.geometry.eyes[self._side].tolist()
            scale = view.width() / (FIELD * max(width, 1))
            painter.setClipRect(view)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.translate(view.center())
            painter.scale(scale, scale)
            painter.rotate(-math.degrees(roll))
            painter.drawImage(QPointF(-x, -y), still.image)


class EyesPanel(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.readouts = Readouts(session)
        eyes = QHBoxLayout()
        eyes.setSpacing(6)
        self._views = [EyeView(session, side) for side in range(len(SIDES))]
        for view in self._views:
            eyes.addWidget(view)
        layout = QVBoxLayout(self)
        layout.setSpacing(8)
        layout.setContentsMargins(10, 8, 10, 8)
        layout.addLayout(eyes, stretch=1)
        layout.addWidget(self.readouts)
        layout.addStretch()

    def resizeEvent(self, event: QResizeEvent) -> None:
        # A view much taller than it is wide would only add forehead and cheek.
        for view in self._views:
            view.setMaximumHeight(round(TALLEST * self.width() / len(self._views)))
