"""The picture, zoomed and toned as asked, with the eyelids drawn on it."""

from dataclasses import replace

import cv2
import numpy as np
from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QImage,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPolygonF,
    QResizeEvent,
    QTransform,
    QWheelEvent,
)
from PySide6.QtWidgets import QSizePolicy, QWidget

from ...core.picture.framing import Framing
from ...core.signals.signals import FaceGeometry
from ..session import Session
from ..theme import ACCENT, faded
from .controls import PictureControls
from .images import image_of, pixels_of
from .look import Look
from .marks import badge_width, draw_badge, draw_no_video, eye_colour, is_hidden

MARK = "SYNTHETIC · a drawn driver"
ZOOM_STEP = 2**0.5
ZOOM_PER_WHEEL_UNIT = 2 ** (1 / 360)
PAN_STEP = 0.15
"""As a share of the view."""
CONTRAST_REGIONS = 6
TONED_WHILE_PLAYING = 400_000
"""The most pixels to tone for each frame of playback. A paused frame gets them all."""
INSET = 6


class VideoView(QWidget):
    def __init__(self, session: Session, look: Look) -> None:
        super().__init__()
        self._session, self._look = session, look
        size = session.recording.width, session.recording.height
        self._framing = Framing(size, size)
        self.follows_face = False
        self._held_at: QPointF | None = None
        self._toned: tuple[object, QImage] | None = None
        self.setAccessibleName("Video")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(QSize(240, 135))
        self.controls = PictureControls(look, self)
        self.controls.setVisible(session.review.has_video)
        self.controls.resized.connect(self._place_controls)
        player = session.player
        for signal in (player.shown, player.rate_changed, session.changed, look.changed):
            signal.connect(self.update)

    @property
    def framing(self) -> Framing:
        framing = replace(self._framing, view=(self.width(), self.height()))
        places = self._look.places(self._session.player.frame) if self.follows_face else None
        return replace(framing, aim=places.face[:2]) if places else framing

    def picture_rect(self) -> QRectF:
        """The part of this widget that the picture covers."""
        whole = self.to_screen().mapRect(QRectF(0, 0, *self._framing.picture))
        return whole.intersected(QRectF(self.rect()))

    def to_screen(self) -> QTransform:
        """From pixels of the recording to those of this widget."""
        framing = self.framing
        return QTransform(framing.scale, 0, 0, framing.scale, *framing.corner)

    def zoom(self, steps: int) -> None:
        self._zoom(ZOOM_STEP**steps, QRectF(self.rect()).center())

    def pan(self, right: int, down: int) -> None:
        self._drag(QPointF(right * self.width(), down * self.height()) * -PAN_STEP)

    def fit(self) -> None:
        self._frame(replace(self.framing, zoom=1))

    def centre_on(self, point: QPointF) -> None:
        self._frame(replace(self.framing, aim=(point.x(), point.y())))

    def toggle_face(self) -> None:
        if self.follows_face:
            self.fit()
        elif places := self._look.places(self._session.player.frame):
            framing = replace(self.framing, aim=places.face[:2]).filled_by(places.face.side)
            self._frame(framing, follow=True)
        else:
            self._session.told.emit("No face has been found up to this frame")

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(ZOOM_PER_WHEEL_UNIT ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self._held_at = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._held_at is not None:
            self._drag(event.position() - self._held_at)
            self._held_at = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._held_at = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._framing.zoom > 1:
            self.fit()
        else:
            self.toggle_face()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_controls()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._session.review.has_video:
            with QPainter(self) as painter:
                draw_no_video(painter, self.rect(), self._session.review)
            return
        still, to_screen = self._session.player.still, self.to_screen()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            part = to_screen.inverted()[0].mapRect(QRectF(self.rect())).toAlignedRect()
            part &= still.image.rect()
            if not part.isEmpty():
                target = to_screen.mapRect(QRectF(part))
                if self._look.tone.plain:
                    painter.drawImage(target, still.image, QRectF(part))
                else:
                    painter.drawImage(target, self._in_tone(part, to_screen.m11()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._look.overlays:
                seat = self._session.review.settings.driver
                if seat and seat.is_region:
                    painter.setPen(QPen(faded(ACCENT, 170), 1, Qt.PenStyle.DashLine))
                    painter.drawRect(to_screen.mapRect(QRectF(*seat[:4])))
                if still.geometry:
                    self._draw_lids(painter, to_screen, still.frame, still.geometry)
            self._draw_badges(painter)

    def _zoom(self, factor: float, about: QPointF) -> None:
        framing = self.framing.zoomed(factor, (about.x(), about.y()))
        self._frame(framing, follow=self.follows_face and framing.zoom > 1)

    def _drag(self, by: QPointF) -> None:
        self._frame(self.framing.dragged(by.x(), by.y()))

    def _frame(self, framing: Framing, *, follow: bool = False) -> None:
        self._framing, self.follows_face = framing, follow
        shapes = Qt.CursorShape
        self.setCursor(shapes.OpenHandCursor if framing.zoom > 1 else shapes.ArrowCursor)
        self.update()

    def _place_controls(self) -> None:
        # Low down, where it is least likely to cover a face.
        free = self.size() - self.controls.size()
        self.controls.move(free.width() - INSET, free.height() - INSET)
        self.update()

    def _in_tone(self, part: QRect, scale: float) -> QImage:
        """Only the pixels that reach the screen are worked on."""
        still, tone = self._session.player.still, self._look.tone
        scale = min(scale * self.devicePixelRatioF(), 1)
        if self._session.player.rate:
            scale = min(scale, (TONED_WHILE_PLAYING / (part.width() * part.height())) ** 0.5)
        size = (part.size() * scale).expandedTo(QSize(1, 1))
        recipe = still, tone, part, size
        if self._toned is None or self._toned[0] != recipe:
            rows, columns = (
                slice(part.top(), part.bottom() + 1),
                slice(part.left(), part.right() + 1),
            )
            pixels = cv2.resize(
                pixels_of(still.image)[rows, columns], (size.width(), size.height())
            )
            self._toned = (
                recipe,
                image_of(tone.applied(np.asarray(pixels, np.uint8), CONTRAST_REGIONS)),
            )
        return self._toned[1]

    def _draw_lids(
        self, painter: QPainter, to_screen: QTransform, frame: int, geometry: FaceGeometry
    ) -> None:
        review = self._session.review
        for side, lids in enumerate(geometry.lids.tolist()):
            if np.isnan(lids[0][0]):  # The eye is turned out of view.
                continue
            style = Qt.PenStyle.DotLine if is_hidden(review, frame, side) else Qt.PenStyle.SolidLine
            painter.setPen(QPen(eye_colour(review, frame, side), 1.4, style))
            painter.drawPolygon(to_screen.map(QPolygonF([QPointF(x, y) for x, y in lids])))

    def _draw_badges(self, painter: QPainter) -> None:
        room, line = self.width() - 2 * INSET, self.fontMetrics().height() + 7
        if self._session.review.synthetic:
            # On the right, since a drawn drive has the same word in its pictures on the left.
            indent = max(room - badge_width(painter, MARK), 0)
            draw_badge(painter, QPointF(INSET + indent, INSET), room, MARK)
        zoom, tone = self._framing.zoom, self._look.tone
        view = {
            f"Zoom {zoom:.1f}x": zoom > 1,
            "Following the face": self.follows_face,
            "Overlays off": not self._look.overlays,
        }
        lines = [
            "" if tone.plain else f"Adjusted: {tone}",
            " · ".join(text for text, holds in view.items() if holds),
        ]
        for row, text in enumerate(filter(None, lines), start=1):
            corner = QPointF(INSET, self.height() - row * line - 3)
            beside = self.controls.adjust_button.width() if row == 1 else self.controls.width()
            draw_badge(painter, corner, room - beside - INSET, text, ACCENT)
