"""Build the three views of the footage, and bind the commands that adjust them."""

from functools import partial

from PySide6.QtCore import QObject, QPoint, Qt
from PySide6.QtWidgets import QSplitter, QWidget

from ..session import Editor, Session
from ..widgets import Commands
from .display import DisplaySettings
from .eye_view import EyesPanel
from .filmstrip import Filmstrip
from .video_view import VideoView

VIDEO_MENU = (
    *("play", None, "zoom_face", "fit_video", "adjust_picture", "overlays", None),
    *("choose_driver", "rotate_right", "rotate_left", None, "attach", "export_still"),
)
DRIVER_WIDTH, SIDE_WIDTH = 3000, 2000
"""Only their ratio matters."""


class Viewer(QObject):
    """The video, the enlarged eyes and the filmstrip, which share one set of display settings."""

    def __init__(self, session: Session, editor: Editor, commands: Commands) -> None:
        super().__init__(session)
        self._commands = commands
        self.display = DisplaySettings(session)
        self.video = VideoView(session, self.display)
        self.video.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.video.customContextMenuRequested.connect(self._show_menu)
        self.cameras = QSplitter(childrenCollapsible=False)
        """The driver's video, and the side views to its right."""
        self.cameras.addWidget(self.video)
        self.cameras.setSizePolicy(self.video.sizePolicy())
        self.eyes = EyesPanel(session, self.display)
        self.filmstrip = Filmstrip(session, editor, self.display, commands)

    def bind_commands(self, commands: Commands) -> None:
        video, display, adjust = self.video, self.display, self.video.controls.adjust_button
        commands.bind("zoom_face", video.toggle_face)
        commands.bind("zoom_video_in", partial(video.zoom, 1))
        commands.bind("zoom_video_out", partial(video.zoom, -1))
        commands.bind("fit_video", video.fit)
        commands.bind("adjust_picture", adjust.toggle, checked=adjust.isChecked)
        commands.bind("reset_tone", display.reset_tone)
        commands.bind("overlays", display.toggle_overlays, checked=lambda: display.overlays)

    def add_side_view(self, view: QWidget) -> None:
        """Put a widget beside the driver's video. It takes no room while it is hidden."""
        self.cameras.addWidget(view)
        self.cameras.setSizes([DRIVER_WIDTH, *[SIDE_WIDTH] * (self.cameras.count() - 1)])

    def _show_menu(self, point: QPoint) -> None:
        cameras = self._commands.make_menu("Cameras", group="cameras")
        self._commands.show_menu([*VIDEO_MENU, cameras], self.video.mapToGlobal(point), self.video)
