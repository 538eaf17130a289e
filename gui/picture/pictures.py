"""The three views of the footage, under one look."""

from ..editor import Editor
from ..session import Session
from .eyes import EyesPanel
from .filmstrip import Filmstrip
from .look import Look
from .video import VideoView


class Pictures:
    def __init__(self, session: Session, editor: Editor) -> None:
        self.look = Look(session)
        self.video = VideoView(session, self.look)
        self.eyes = EyesPanel(session, self.look)
        self.filmstrip = Filmstrip(session, editor, self.look)
