"""The three views of the footage, under one look."""

from ..session.editor import Editor
from ..session.session import Session
from .display import DisplaySettings
from .eye_view import EyesPanel
from .filmstrip import Filmstrip
from .video_view import VideoView


class Viewer:
    def __init__(self, session: Session, editor: Editor) -> None:
        self.display = DisplaySettings(session)
        self.video = VideoView(session, self.display)
        self.eyes = EyesPanel(session, self.display)
        self.filmstrip = Filmstrip(session, editor, self.display)
