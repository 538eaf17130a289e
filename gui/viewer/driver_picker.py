"""Choose the driver: click a face on the video or its thumbnail, or drag round the seat."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QPointF, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import (
    QImage,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QPixmap,
    QShortcut,
)
from PySide6.QtWidgets import QCheckBox, QToolButton, QVBoxLayout, QWidget

from ...core.signals.face import DriverChoice, Square, find_faces_in_frame, find_fullest_frame
from ...core.study import SeatApplied, apply_seat, find_same_camera, find_seat
from ..session import Analyser, Session
from ..widgets import ACCENT, TEXT, Banner, Commands, Task, Tasks, with_alpha
from .video_view import VideoView

MIN_DRAG = 12
"""Pixels on screen. A shorter drag is a click."""
CONSEQUENCE = "The recording is then measured again, and every correction is kept."
THUMBNAIL = QSize(56, 56)
LISTED_DRIVES = 12


class DriverBanner(Banner):
    """The prompt above the video: a thumbnail of each face, and the offer for the whole camera."""

    face_chosen = Signal(int)

    def __init__(self, cancel: Callable[[], object]) -> None:
        super().__init__("prompt", "Cancel", cancel)
        self.thumbnails: list[QToolButton] = []
        self.whole_camera = QCheckBox()
        self.whole_camera.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.whole_camera.hide()
        # The video must not move under the pointer when the thumbnails arrive.
        self.setMinimumHeight(THUMBNAIL.height() + 2 * self.fontMetrics().height())
        self._row.removeWidget(self.message)
        column = QVBoxLayout()
        column.setContentsMargins(6, 0, 0, 0)
        column.addWidget(self.message)
        column.addWidget(self.whole_camera)
        self._row.insertLayout(0, column, stretch=1)

    def offer_camera(self, others: list[Path]) -> None:
        """Offer to apply the choice to these drives too."""
        names = [path.name for path in others[:LISTED_DRIVES]]
        self.whole_camera.setText(
            f"Use this seat in all {len(others) + 1:,} drives from this camera"
        )
        self.whole_camera.setToolTip("\n".join([*names, *"…" * (len(others) > LISTED_DRIVES)]))
        self.whole_camera.setChecked(False)
        self.whole_camera.setVisible(bool(others))

    def show_faces(self, image: QImage, faces: list[Square], in_use: Square | None) -> None:
        """Show a thumbnail of each face, and mark the one whose eyes are read now."""
        while self.thumbnails:
            self._row.removeWidget(old := self.thumbnails.pop())
            old.deleteLater()
        for number, face in enumerate(faces):
            corner = QPointF(face.x - face.side / 2, face.y - face.side / 2).toPoint()
            crop = image.copy(QRect(corner, QSize(round(face.side), round(face.side))))
            is_read = in_use is not None and face.distance(in_use) < face.side / 2
            button = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setText("Read now" if is_read else f"Face {number + 1}")
            button.setIcon(_make_thumbnail(crop, self.devicePixelRatioF()))
            button.setIconSize(THUMBNAIL)
            button.setToolTip("This is the driver")
            button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
            button.clicked.connect(lambda _=False, number=number: self.face_chosen.emit(number))
            self._row.insertWidget(number, button)
            self.thumbnails.append(button)


def _make_thumbnail(crop: QImage, ratio: float) -> QPixmap:
    smooth = Qt.TransformationMode.SmoothTransformation
    pixmap = QPixmap.fromImage(crop.scaledToWidth(round(THUMBNAIL.width() * ratio), smooth))
    pixmap.setDevicePixelRatio(ratio)
    return pixmap


class DriverPicker(QWidget):
    """An overlay on the video that outlines each face. Its `banner` goes above the video."""

    def __init__(
        self, session: Session, tasks: Tasks, analyser: Analyser, video: VideoView
    ) -> None:
        super().__init__()
        self._session, self._tasks, self._analyser, self._video = session, tasks, analyser, video
        self._task: Task | None = None
        self._found: tuple[int, list[Square]] | None = None
        self._current = 0
        self._may_seek = False
        """Whether to go to a frame that shows everyone, if the first one does not."""
        self._same_camera: list[Path] | None = None
        self._drag: QRectF | None = None
        """In pixels of the recording, so that it stays put if the view moves."""
        self.setAccessibleName("Choose the driver")
        self.setCursor(Qt.CursorShape.CrossCursor)
        layout = QVBoxLayout(video)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self)
        self.lower()
        self.hide()

        self.banner = DriverBanner(self.stop)
        self.banner.face_chosen.connect(self._choose_thumbnail)
        self.automatic = self.banner.add_button("Automatic", lambda: self._choose(None))
        for key, pressed in {
            "Tab": lambda: self._cycle(1),
            "Shift+Tab": lambda: self._cycle(-1),
            "Return": self._choose_current,
            "Enter": self._choose_current,
        }.items():
            QShortcut(QKeySequence(key), self).activated.connect(pressed)
        session.player.shown.connect(self._search)
        session.player.rate_changed.connect(self._search)

    @property
    def faces(self) -> list[Square] | None:
        """The faces in the frame on screen, or None until they have been found."""
        fresh = self._found and self._found[0] == self._session.player.frame
        return self._found[1] if self._found and fresh else None

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("choose_driver", self.start, enabled=lambda: self._analyser.configurable)

    def start(self) -> None:
        self._session.player.pause()
        self.automatic.setVisible(self._session.review.state.settings.driver is not None)
        self._may_seek = True
        self.banner.show_faces(QImage(), [], None)
        self.banner.offer_camera(self._same_camera or [])
        if self._same_camera is None:
            job = find_same_camera(self._session.review.state)
            self._tasks.start("Looking for this camera's drives", job).succeeded.connect(
                self._offer
            )
        self.show()
        if (faces := self.faces) is not None:
            self._show_thumbnails(self._session.player.frame, faces)
        self._search()

    def stop(self) -> None:
        self._drag = None
        self.hide()
        self.banner.set_message("")

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() is Qt.MouseButton.LeftButton:
            self._drag = QRectF(self._to_image(event), self._to_image(event))
        else:
            event.ignore()  # The other buttons pan the video underneath.

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            event.ignore()
        else:
            self._drag.setBottomRight(self._to_image(event))
            self.update()

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        if self._drag is None:
            event.ignore()
            return
        to_screen = self._video.to_screen()
        drawn = to_screen.mapRect(self._drag.normalized()).intersected(self._video.image_rect())
        self._drag = None
        self.update()
        if min(drawn.width(), drawn.height()) >= MIN_DRAG:
            box = to_screen.inverted()[0].mapRect(drawn).toAlignedRect()
            frame = self._session.player.frame
            self._choose(DriverChoice(box.x(), box.y(), box.width(), box.height(), frame))
            return
        point = self._to_image(event)
        click = DriverChoice(round(point.x()), round(point.y()))
        if faces := list(filter(click.selects, self.faces or ())):
            self._choose_face(min(faces, key=click.area.distance))

    def paintEvent(self, event: QPaintEvent) -> None:
        to_screen = self._video.to_screen()
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for number, face in enumerate(self.faces or ()):
                centre, reach = QPointF(face.x, face.y), QPointF(face.side, face.side) / 2
                current = number == self._current
                painter.setPen(QPen(ACCENT, 3) if current else QPen(with_alpha(TEXT, 190), 1))
                box = to_screen.mapRect(QRectF(centre - reach, centre + reach))
                painter.drawRoundedRect(box, 6, 6)
            if self._drag is not None:
                painter.setPen(QPen(ACCENT, 1.5, Qt.PenStyle.DashLine))
                painter.setBrush(with_alpha(ACCENT, 40))
                painter.drawRect(to_screen.mapRect(self._drag.normalized()))

    def _to_image(self, event: QMouseEvent) -> QPointF:
        return self._video.to_screen().inverted()[0].map(event.position())

    def _is_in_view(self, face: Square) -> bool:
        centre = self._video.to_screen().map(QPointF(face.x, face.y))
        return self._video.image_rect().contains(centre)

    def _highlight(self, number: int, faces: list[Square]) -> None:
        """Mark the face that Enter will choose, and pan to it if it is out of view."""
        self._current = number
        if faces and self.isVisible() and not self._is_in_view(faces[number]):
            self._video.centre_on(QPointF(faces[number].x, faces[number].y))
        self.update()

    def _search(self) -> None:
        if self.isHidden():
            return
        player = self._session.player
        if self.faces is None and not (self._task or player.rate):
            frame = player.frame
            self._task = self._tasks.start(
                "Finding faces", find_faces_in_frame(self._session.recording, frame)
            )
            self._task.ended.connect(self._ended)
            self._task.succeeded.connect(lambda faces: self._show(frame, faces))
            self._task.failed.connect(lambda error: self._session.failed.emit(str(error)))
        prompt = "Click the driver's face (or Tab, then Enter), or drag round the seat."
        if self.faces == []:
            prompt = "No face was found in this frame. Go to another frame, or drag round the seat."
        marks = (
            " The fully open marks are cleared."
            if self._session.review.state.settings.fully_open
            else ""
        )
        self.banner.set_message(f"{prompt} {CONSEQUENCE}{marks}")
        self.update()

    def _ended(self) -> None:
        self._task = None

    def _show(self, frame: int, faces: list[Square]) -> None:
        self._found = frame, faces
        if self.faces is not None and self.isVisible():
            self._show_thumbnails(frame, faces)
        self._highlight(
            next((n for n, face in enumerate(faces) if self._is_in_view(face)), 0), faces
        )
        self._search()

    def _show_thumbnails(self, frame: int, faces: list[Square]) -> None:
        session, signals = self._session, self._session.review.state.signals
        shown = session.player.decoded
        self.banner.show_faces(shown.image, faces, shown.geometry and Square(*shown.geometry.face))
        people, may_seek, self._may_seek = signals.footage.face_count, self._may_seek, False
        if may_seek and people > max(len(faces), 1):

            def seek(fullest: int) -> None:
                if self.isVisible() and session.player.target == frame:
                    session.player.seek(fullest)

            job = find_fullest_frame(session.recording, people)
            self._tasks.start("Finding faces", job).succeeded.connect(seek)

    def _offer(self, others: list[Path]) -> None:
        self._same_camera = others
        self.banner.offer_camera(others)

    def _cycle(self, direction: int) -> None:
        if faces := self.faces:
            self._highlight((self._current + direction) % len(faces), faces)

    def _choose_current(self) -> None:
        if faces := self.faces:
            if self._is_in_view(faces[self._current]):
                self._choose_face(faces[self._current])
            else:
                self._highlight(self._current, faces)

    def _choose_thumbnail(self, number: int) -> None:
        if self._found:
            self._choose_face(self._found[1][number])

    def _choose_face(self, face: Square) -> None:
        assert self._found
        (frame, faces), recording = self._found, self._session.recording
        seat = find_seat(face, faces, recording.width, recording.height)
        self._choose(DriverChoice(round(face.x), round(face.y), frame=frame), seat)

    def _choose(self, driver: DriverChoice | None, seat: DriverChoice | None = None) -> None:
        """Choose `driver` here and, if asked, its `seat` in the camera's other drives."""
        self.stop()
        self._analyser.choose_driver(driver)
        if self._same_camera and self.banner.whole_camera.isChecked():
            review, recording = self._session.review, self._session.recording
            size = recording.width, recording.height
            job = apply_seat(review.state, size, self._same_camera, review.reviewer, seat or driver)
            task = self._tasks.start("Changing the other drives", job)
            task.lost_if_stopped = True
            task.succeeded.connect(self._report)
            task.failed.connect(lambda error: self._session.failed.emit(str(error)))

    def _report(self, applied: SeatApplied) -> None:
        self._analyser.remarked.emit(str(applied))
