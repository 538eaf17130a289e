"""Show the video, with zoom, pan, display adjustments and the eyelid overlay."""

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

from ...core.signals import FaceGeometry
from ...core.signals.imaging import Framing
from ..session import Session
from ..widgets import ACCENT, with_alpha
from .display import DisplayControls, DisplaySettings
from .painting import (
    array_to_qimage,
    draw_badge,
    draw_no_video,
    get_eye_colour,
    is_hidden,
    measure_badge,
    qimage_to_array,
)

SYNTHETIC_BADGE = "SYNTHETIC · a drawn driver"
ZOOM_STEP = 2**0.5
ZOOM_PER_WHEEL_UNIT = 2 ** (1 / 360)
CONTRAST_REGIONS = 6
MAX_PIXELS_WHILE_PLAYING = 400_000
"""The most pixels to adjust in each frame of playback. A paused frame has no limit."""
INSET = 6


class VideoView(QWidget):
    """The frame at the playhead. The wheel zooms, a drag pans, a double click follows the face."""

    def __init__(self, session: Session, display: DisplaySettings) -> None:
        super().__init__()
        self._session, self._display = session, display
        size = session.recording.width, session.recording.height
        self._framing = Framing(size, size)
        self.follows_face = False
        self._drag_position: QPointF | None = None
        self._toned: tuple[object, QImage] | None = None
        self.setAccessibleName("Video")
        self.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setMinimumSize(QSize(240, 135))
        self.controls = DisplayControls(display, self)
        self.controls.setVisible(session.review.state.has_video)
        self.controls.resized.connect(self._place_controls)
        player = session.player
        for signal in (player.shown, player.rate_changed, session.changed, display.changed):
            signal.connect(self.update)

    @property
    def framing(self) -> Framing:
        """The current zoom and centre, for this widget's size."""
        framing = replace(self._framing, view_size=(self.width(), self.height()))
        positions = (
            self._display.locate_eyes(self._session.player.frame) if self.follows_face else None
        )
        return replace(framing, focus=positions.face[:2]) if positions else framing

    def image_rect(self) -> QRectF:
        """Return the part of this widget that the image covers."""
        whole = self.to_screen().mapRect(QRectF(0, 0, *self._framing.image_size))
        return whole.intersected(QRectF(self.rect()))

    def to_screen(self) -> QTransform:
        """Return the transform from the recording's pixels to this widget's."""
        framing = self.framing
        return QTransform(framing.scale, 0, 0, framing.scale, *framing.corner)

    def zoom(self, steps: int) -> None:
        self._zoom(ZOOM_STEP**steps, QRectF(self.rect()).center())

    def fit(self) -> None:
        """Zoom out to the whole image."""
        self._set_framing(replace(self.framing, zoom=1))

    def centre_on(self, point: QPointF) -> None:
        self._set_framing(replace(self.framing, focus=(point.x(), point.y())))

    def toggle_face(self) -> None:
        """Zoom to the face and follow it, or zoom out again."""
        if self.follows_face:
            self.fit()
        elif positions := self._display.locate_eyes(self._session.player.frame):
            framing = replace(self.framing, focus=positions.face[:2]).zoomed_to_fit(
                positions.face.side
            )
            self._set_framing(framing, follow=True)
        else:
            self._session.message.emit("No face has been found up to this frame")

    def wheelEvent(self, event: QWheelEvent) -> None:
        self._zoom(ZOOM_PER_WHEEL_UNIT ** event.angleDelta().y(), event.position())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        # The middle button pans while the left one is choosing the driver.
        if event.button() in (Qt.MouseButton.LeftButton, Qt.MouseButton.MiddleButton):
            self._drag_position = event.position()

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag_position is not None:
            self._drag(event.position() - self._drag_position)
            self._drag_position = event.position()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self._drag_position = None

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if self._framing.zoom > 1:
            self.fit()
        else:
            self.toggle_face()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._place_controls()

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self._session.review.state.has_video:
            with QPainter(self) as painter:
                draw_no_video(painter, self.rect(), self._session.review.state)
            return
        decoded, to_screen = self._session.player.decoded, self.to_screen()
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), Qt.GlobalColor.black)
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            part = to_screen.inverted()[0].mapRect(QRectF(self.rect())).toAlignedRect()
            part &= decoded.image.rect()
            if not part.isEmpty():
                target = to_screen.mapRect(QRectF(part))
                if self._display.tone.is_neutral:
                    painter.drawImage(target, decoded.image, QRectF(part))
                else:
                    painter.drawImage(target, self._apply_tone(part, to_screen.m11()))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            if self._display.overlays:
                seat = self._session.review.state.settings.driver
                if seat and seat.is_region:
                    painter.setPen(QPen(with_alpha(ACCENT, 170), 1, Qt.PenStyle.DashLine))
                    painter.drawRect(to_screen.mapRect(QRectF(*seat[:4])))
                if decoded.geometry:
                    self._draw_lids(painter, to_screen, decoded.frame, decoded.geometry)
            self._draw_badges(painter)

    def _zoom(self, factor: float, about: QPointF) -> None:
        framing = self.framing.zoomed(factor, (about.x(), about.y()))
        self._set_framing(framing, follow=self.follows_face and framing.zoom > 1)

    def _drag(self, by: QPointF) -> None:
        self._set_framing(self.framing.dragged(by.x(), by.y()))

    def _set_framing(self, framing: Framing, *, follow: bool = False) -> None:
        self._framing, self.follows_face = framing, follow
        shapes = Qt.CursorShape
        self.setCursor(shapes.OpenHandCursor if framing.zoom > 1 else shapes.ArrowCursor)
        self.update()

    def _place_controls(self) -> None:
        # Low down, where it is least likely to cover a face.
        free = self.size() - self.controls.size()
        self.controls.move(free.width() - INSET, free.height() - INSET)
        self.update()

    def _apply_tone(self, part: QRect, scale: float) -> QImage:
        """Return `part` of the frame with the adjustments, at no more than screen size."""
        decoded, tone = self._session.player.decoded, self._display.tone
        scale = min(scale * self.devicePixelRatioF(), 1)
        if self._session.player.rate:
            scale = min(scale, (MAX_PIXELS_WHILE_PLAYING / (part.width() * part.height())) ** 0.5)
        size = (part.size() * scale).expandedTo(QSize(1, 1))
        cache_key = decoded, tone, part, size
        if self._toned is None or self._toned[0] != cache_key:
            rows = slice(part.top(), part.bottom() + 1)
            columns = slice(part.left(), part.right() + 1)
            pixels = cv2.resize(
                qimage_to_array(decoded.image)[rows, columns], (size.width(), size.height())
            )
            self._toned = (
                cache_key,
                array_to_qimage(tone.apply(np.asarray(pixels, np.uint8), CONTRAST_REGIONS)),
            )
        return self._toned[1]

    def _draw_lids(
        self, painter: QPainter, to_screen: QTransform, frame: int, geometry: FaceGeometry
    ) -> None:
        review = self._session.review.state
        for side, lids in enumerate(geometry.lids.tolist()):
            if np.isnan(lids[0][0]):  # The eye is turned out of view.
                continue
            style = Qt.PenStyle.DotLine if is_hidden(review, frame, side) else Qt.PenStyle.SolidLine
            painter.setPen(QPen(get_eye_colour(review, frame, side), 1.4, style))
            painter.drawPolygon(to_screen.map(QPolygonF([QPointF(x, y) for x, y in lids])))

    def _draw_badges(self, painter: QPainter) -> None:
        room, line = self.width() - 2 * INSET, self.fontMetrics().height() + 7
        if self._session.review.state.synthetic:
            # On the right, since a drawn drive has the same word in its frames on the left.
            indent = max(room - measure_badge(painter, SYNTHETIC_BADGE), 0)
            draw_badge(painter, QPointF(INSET + indent, INSET), room, SYNTHETIC_BADGE)
        zoom, tone = self._framing.zoom, self._display.tone
        view = {
            f"Zoom {zoom:.1f}x": zoom > 1,
            "Following the face": self.follows_face,
            "Outlines off": not self._display.overlays,
        }
        lines = [
            "" if tone.is_neutral else f"Adjusted: {tone}",
            " · ".join(text for text, applies in view.items() if applies),
        ]
        for row, text in enumerate(filter(None, lines), start=1):
            corner = QPointF(INSET, self.height() - row * line - 3)
            beside = self.controls.adjust_button.width() if row == 1 else self.controls.width()
            draw_badge(painter, corner, room - beside - INSET, text, ACCENT)
