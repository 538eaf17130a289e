"""Working through the queue."""

from ..bars import Commands
from ..editor import Editor
from ..panels.lists import Lists
from ..session import Session
from ..timeline.viewport import Viewport


class Triage:
    def __init__(
        self, session: Session, editor: Editor, viewport: Viewport, commands: Commands
    ) -> None:
        self.panel = self.lists = Lists(session, commands)
