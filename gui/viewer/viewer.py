"""Build the three views of the footage, and bind the commands that adjust them."""

from functools import partial

from PySide6.QtCore import QObject

from ..session import Editor, Session
from ..widgets import Commands
from .display import DisplaySettings
from .eye_view import EyesPanel
from .filmstrip import Filmstrip
from .video_view import VideoView


class Viewer(QObject):
    """The video, the enlarged eyes and the filmstrip, which share one set of display settings."""

    def __init__(self, session: Session, editor: Editor) -> None:
        super().__init__(session)
        self._session = session
        self.display = DisplaySettings(session)
        self.video = VideoView(session, self.display)
        self.eyes = EyesPanel(session, self.display)
        self.filmstrip = Filmstrip(session, editor, self.display)

    def bind_commands(self, commands: Commands) -> None:
        video, display, brush = self.video, self.display, self.filmstrip.brush
        commands.bind("zoom_face", video.toggle_face)
        commands.bind("zoom_video_in", partial(video.zoom, 1))
        commands.bind("zoom_video_out", partial(video.zoom, -1))
        commands.bind("fit_video", video.fit)
        commands.bind("pan_left", partial(video.pan, -1, 0))
        commands.bind("pan_right", partial(video.pan, 1, 0))
        commands.bind("pan_up", partial(video.pan, 0, -1))
        commands.bind("pan_down", partial(video.pan, 0, 1))
        commands.bind("darker", partial(display.step_adjustment, "brightness", -1))
        commands.bind("brighter", partial(display.step_adjustment, "brightness", 1))
        commands.bind("less_gamma", partial(display.step_adjustment, "gamma", -1))
        commands.bind("more_gamma", partial(display.step_adjustment, "gamma", 1))
        commands.bind("local_contrast", display.cycle_contrast)
        commands.bind("reset_tone", display.reset_tone)
        commands.bind("overlays", display.toggle_overlays)
        commands.bind("next_brush", brush.select_next, enabled=self._session.is_editable)
        commands.bind("no_brush", partial(brush.select, None))
