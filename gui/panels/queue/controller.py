"""The parts of the queue, put together."""

from ...session.editor import Editor
from ...session.session import Session
from ...session.viewport import Viewport
from ...widgets.commands import Commands
from ...widgets.docks import reveal
from ..list_tabs import ListTabs
from .cursor import QueueCursor
from .panel import QueuePanel
from .verdicts import VerdictController


class QueueController:
    def __init__(
        self, session: Session, editor: Editor, viewport: Viewport, commands: Commands
    ) -> None:
        self.cursor = QueueCursor(session, viewport)
        self.verdict_keys = VerdictController(session, editor, self.cursor)
        queue = QueuePanel(session, self.cursor, self.verdict_keys, commands)
        self.lists = ListTabs(session, commands, queue)

    def shown(self) -> QueueCursor:
        """The cursor, with the queue brought to the front: its keys never work out of sight."""
        reveal(self.lists.queue)
        return self.cursor

    def open_filters(self) -> None:
        self.shown()
        self.lists.queue.open_menu()
