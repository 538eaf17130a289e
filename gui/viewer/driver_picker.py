"""Choose the driver on the video: click a face, or drag a region round the seat."""

from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent, QPainter, QPaintEvent, QPen, QShortcut
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ...core.signals.face import DriverChoice, Square, find_faces_in_frame
from ..session import Analyser, Session
from ..widgets import ACCENT, TEXT, Banner, Commands, Task, Tasks, with_alpha
from .video_view import VideoView

MIN_DRAG = 12
"""Pixels on screen. A shorter drag is a click."""
CONSEQUENCE = "The recording is then measured again, and every correction is kept."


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
        self._drag: QRectF | None = None
        """In pixels of the recording, so that it stays put if the view moves."""
        self.setAccessibleName("Choose the driver")
        self.setCursor(Qt.CursorShape.CrossCursor)
        layout = QVBoxLayout(video)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addWidget(self)
        self.lower()
        self.hide()

        self.banner = Banner("prompt", "Cancel", self.stop)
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
        self.show()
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
        self._highlight(
            next((n for n, face in enumerate(faces) if self._is_in_view(face)), 0), faces
        )
        self._search()

    def _cycle(self, direction: int) -> None:
        if faces := self.faces:
            self._highlight((self._current + direction) % len(faces), faces)

    def _choose_current(self) -> None:
        if faces := self.faces:
            if self._is_in_view(faces[self._current]):
                self._choose_face(faces[self._current])
            else:
                self._highlight(self._current, faces)

    def _choose_face(self, face: Square) -> None:
        self._choose(DriverChoice(round(face.x), round(face.y), frame=self._session.player.frame))

    def _choose(self, driver: DriverChoice | None) -> None:
        self.stop()
        self._analyser.choose_driver(driver)
