"""Show the other cameras in a column beside the driver's view."""

from functools import partial

from PySide6.QtCore import QPointF, QRectF, QSize, QSizeF, Qt, Signal
from PySide6.QtGui import QHideEvent, QPainter, QPaintEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ....core.attachments import Attachment, AttachmentKind, CameraView
from ....core.review import load_camera
from ....core.utils import LidwatchError
from ....core.video import Recording
from ...session import CameraPlayer, Session
from ...viewer import draw_badge
from ...widgets import ACCENT, DIM, TEXT, Command, Commands, Tasks

INSET = 6
STALE_OPACITY = 0.25


class SideView(QWidget):
    """One camera's picture, with its name."""

    def __init__(self, camera: CameraPlayer) -> None:
        super().__init__()
        self.camera = camera
        self.setAccessibleName(camera.view.name)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(QSize(96, 40))
        camera.shown.connect(self.update)

    def showEvent(self, event: QShowEvent) -> None:
        self.camera.set_active(True)

    def hideEvent(self, event: QHideEvent) -> None:
        self.camera.set_active(False)

    def paintEvent(self, event: QPaintEvent) -> None:
        camera, view, whole = self.camera, self.camera.view, QRectF(self.rect())
        size = QSizeF(*view.size).scaled(whole.size(), Qt.AspectRatioMode.KeepAspectRatio)
        target = QRectF(QPointF(), size)
        target.moveCenter(whole.center())
        with QPainter(self) as painter:
            painter.fillRect(whole, Qt.GlobalColor.black)
            if camera.decoded:
                painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
                painter.setOpacity(STALE_OPACITY if camera.is_stale else 1)
                part = QRectF(*(view.tile or (0, 0, *view.size)))
                painter.drawImage(target, camera.decoded.image, part)
                painter.setOpacity(1)
            elif camera.error or camera.due is None:
                painter.setPen(DIM)
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(whole, flags, camera.error or "No picture at this time")
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            held = camera.held_s is not None
            text = view.name + " · SYNTHETIC" * view.recording.synthetic + " · held" * held
            corner = target.topLeft() + QPointF(INSET, INSET)
            draw_badge(painter, corner, target.width() - 2 * INSET, text, ACCENT if held else TEXT)


class SideViews(QWidget):
    """A view of each attached camera that is found. It is hidden while it has none to show."""

    changed = Signal()
    """A camera has been opened, has gone, or has proved to be missing."""

    def __init__(self, session: Session, tasks: Tasks, commands: Commands) -> None:
        super().__init__()
        self._session, self._tasks, self._commands = session, tasks, commands
        self.views: dict[str, SideView] = {}
        """By the attachment's id."""
        self.problems: dict[str, str] = {}
        """Why a camera could not be opened, by its id."""
        self._files: dict[str, object] = {}
        self._scopes: dict[str, Commands] = {}
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(2)
        self.hide()

    def follow_review(self, *, retry: bool = False) -> None:
        """Open the new cameras and close the removed ones. `retry` looks for the missing again."""
        cameras = {each.id: each for each in self._list_cameras()}
        for id in list(self._files):
            is_same = id in cameras and self._files[id] == _identify_file(cameras[id])
            if not is_same or (retry and id in self.problems):
                self._drop(id)
        for id, camera in cameras.items():
            if view := self.views.get(id):
                view.camera.set_view(CameraView.of(camera, view.camera.view.recording))
                view.update()
            elif id not in self._files:
                self._files[id] = file = _identify_file(camera)
                review = self._session.review
                job = load_camera(review.state, camera, cache=not review.read_only)
                task = self._tasks.start(f"Opening {camera.name}", job)
                task.succeeded.connect(partial(self._add, id, file))
                task.failed.connect(partial(self._report, id, file))
        self._update_visibility()

    def close_cameras(self) -> None:
        """Stop the decoders' threads."""
        for id in list(self._files):
            self._drop(id)

    def _list_cameras(self) -> list[Attachment]:
        return self._session.review.state.attachments.of_kind(AttachmentKind.CAMERA)

    def _add(self, id: str, file: object, recording: Recording) -> None:
        if self._files.get(id) != file or id in self.views:
            return
        cameras = self._list_cameras()
        camera = next(each for each in cameras if each.id == id)
        player = CameraPlayer(CameraView.of(camera, recording), self._session.player, self)
        self.views[id] = view = SideView(player)
        above = sum(each.id in self.views for each in cameras[: cameras.index(camera)])
        self._column.insertWidget(above, view, stretch=1)
        view.show()
        self._scopes[id] = scope = self._commands.new_scope()
        command = Command(f"camera_{id}", camera.name, checkable=True)
        toggle = partial(self._toggle, view)
        scope.add(command, toggle, group="cameras", checked=lambda: not view.isHidden())
        self._update_visibility()

    def _report(self, id: str, file: object, error: LidwatchError) -> None:
        if self._files.get(id) == file:
            self.problems[id] = str(error)
            self.changed.emit()

    def _drop(self, id: str) -> None:
        del self._files[id]
        self.problems.pop(id, None)
        if view := self.views.pop(id, None):
            self._scopes.pop(id).release()
            view.hide()
            view.camera.close()
            view.camera.deleteLater()
            view.deleteLater()

    def _toggle(self, view: SideView) -> None:
        view.setVisible(view.isHidden())
        self._update_visibility()

    def _update_visibility(self) -> None:
        self.setVisible(any(not view.isHidden() for view in self.views.values()))
        self.changed.emit()


def _identify_file(camera: Attachment) -> object:
    return camera.path, camera.fingerprint, camera.options
