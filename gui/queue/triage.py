"""The parts of the queue, put together."""

from ..bars import Commands
from ..docks import reveal
from ..editor import Editor
from ..panels.lists import Lists
from ..session import Session
from ..timeline.viewport import Viewport
from .cursor import QueueCursor
from .panel import QueuePanel
from .verdict_keys import VerdictKeys


class Triage:
    def __init__(
        self, session: Session, editor: Editor, viewport: Viewport, commands: Commands
    ) -> None:
        self.cursor = QueueCursor(session, viewport)
        self.verdict_keys = VerdictKeys(session, editor, self.cursor)
        queue = QueuePanel(session, self.cursor, self.verdict_keys, commands)
        self.lists = Lists(session, commands, queue)

    def shown(self) -> QueueCursor:
        """The cursor, with the queue brought to the front: its keys never work out of sight."""
        reveal(self.lists.queue)
        return self.cursor

    def open_filters(self) -> None:
        self.shown()
        self.lists.queue.open_menu()
