"""Show both eyes enlarged, level and steady, above the current frame's readouts."""

import math

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import QImage, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QHBoxLayout, QSizePolicy, QVBoxLayout, QWidget

from ...core.signals import Unseen
from ...core.signals.face import Square
from ...core.signals.imaging import FrameCrop
from ..session import Session
from ..widgets import BACKGROUND, DIM, FAINT, TEXT, format_duration_ms
from .display import DisplaySettings
from .painting import array_to_qimage, draw_badge, get_eye_colour, is_hidden, qimage_to_array
from .readouts import NOT_ANALYSED, UNLIT, ReadoutGrid, ScrolledReadouts

SIDES = ("Right eye", "Left eye")
FIELD_OF_VIEW = 1.6
"""The width of the view, in widths of the eye."""
MAX_ASPECT = 1.15
"""The greatest height of a view, as a multiple of its width."""
PICTURE_FAULTS = Unseen.FROZEN, Unseen.TOO_DARK, Unseen.OVEREXPOSED
BAR_HEIGHT = 3
MAX_RESOLUTION = 240
"""Pixels across. No eye has more detail than that, so a larger view is only stretched."""


class EyeView(QWidget):
    """One enlarged eye, with its EAR and a bar in its state's colour. Side 0 is the right eye."""

    def __init__(self, session: Session, display: DisplaySettings, side: int) -> None:
        super().__init__()
        self._session, self._display, self._side = session, display, side
        self.setAccessibleName(SIDES[side])
        self.setToolTip(f"The driver's {SIDES[side].lower()} and its eye aspect ratio")
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(100, 90)
        for signal in (session.player.shown, session.changed, display.changed):
            signal.connect(self.update)

    @property
    def caption(self) -> str:
        """The eye's EAR, or the reason that it has none."""
        frame, review = self._session.player.frame, self._session.review.state
        positions = self._display.locate_eyes(frame)
        if review.signals.is_unlit[frame]:
            return UNLIT
        if positions is None:
            ear = review.signals.ear_per_eye[frame, self._side]
            return f"{ear:.2f}" if math.isfinite(ear) else ""
        if positions.source_frame != frame:
            return "face lost"
        if is_hidden(review, frame, self._side):
            reason = review.signals.footage.main_reason((frame, frame))
            return (reason if reason in PICTURE_FAULTS else Unseen.HIDDEN).label
        return f"{review.signals.ear_per_eye[frame, self._side]:.2f}"

    def paintEvent(self, event: QPaintEvent) -> None:
        decoded, review = self._session.player.decoded, self._session.review.state
        positions = self._display.locate_eyes(decoded.frame)
        view = self.rect().adjusted(0, self.fontMetrics().height() + 3, 0, -BAR_HEIGHT)
        with QPainter(self) as painter:
            painter.setPen(DIM)
            painter.drawText(self.rect(), Qt.AlignmentFlag.AlignLeft, SIDES[self._side])
            painter.setPen(TEXT)
            indent = self.fontMetrics().horizontalAdvance(f"{SIDES[self._side]}  ")
            painter.drawText(QRectF(indent, 0, self.width(), view.top()), self.caption)
            bar = QRect(0, self.height() - BAR_HEIGHT, self.width(), BAR_HEIGHT)
            painter.fillRect(bar, get_eye_colour(review, decoded.frame, self._side))
            if positions is None or decoded.image.isNull():
                painter.fillRect(view, BACKGROUND)
                painter.setPen(FAINT)
                why = "no face" if review.signals.is_measured[decoded.frame] else NOT_ANALYSED
                if review.signals.table_measure:
                    why = "not located" if review.has_video else "no video"
                painter.drawText(view, Qt.AlignmentFlag.AlignCenter, why)
                return
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(
                view, self._crop(decoded.image, positions.eyes[self._side], view.size())
            )
            lit = not review.signals.is_unlit[decoded.frame]
            if lit and positions.source_frame != decoded.frame:
                painter.setRenderHint(QPainter.RenderHint.Antialiasing)
                starts = review.times.starts
                ago = format_duration_ms(
                    1000 * (starts[decoded.frame] - starts[positions.source_frame])
                )
                corner = QPointF(2, view.top() + 2)
                draw_badge(painter, corner, view.width() - 4, f"Last seen {ago} ago")

    def _crop(self, image: QImage, eye: Square, size: QSize) -> QImage:
        size = (size * min(self.devicePixelRatioF(), MAX_RESOLUTION / size.width())).expandedTo(
            QSize(1, 1)
        )
        crop = FrameCrop(qimage_to_array(image)).render(
            eye.scaled(FIELD_OF_VIEW), size.width(), size.height()
        )
        return array_to_qimage(self._display.tone.apply(crop))


class EyesPanel(QWidget):
    """The two eye views and the readouts."""

    def __init__(self, session: Session, display: DisplaySettings) -> None:
        super().__init__()
        self.readouts = ReadoutGrid(session)
        eyes = QHBoxLayout()
        eyes.setSpacing(6)
        self.views = [EyeView(session, display, side) for side in range(len(SIDES))]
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
            view.setMaximumHeight(round(MAX_ASPECT * self.width() / len(self.views)))
