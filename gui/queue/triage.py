"""The parts of the queue, put together."""

from ..bars import Commands
from ..editor import Editor
from ..panels.lists import Lists
from ..session import Session
from ..timeline.viewport import Viewport
from .judge import Judge
from .panel import QueuePanel
from .place import Place


class Triage:
    def __init__(
        self, session: Session, editor: Editor, viewport: Viewport, commands: Commands
    ) -> None:
        self.place = Place(session, viewport)
        self.judge = Judge(session, editor, self.place)
        queue = QueuePanel(session, self.place, self.judge, commands)
        self.panel = self.lists = Lists(session, commands, queue)

    def shown(self) -> Place:
        """The place, with the queue brought to the front: its keys never work out of sight."""
        self.lists.setCurrentWidget(self.lists.events)
        if dock := self.lists.parentWidget():
            dock.show()
            dock.raise_()
        return self.place

    def open_filters(self) -> None:
        self.shown()
        self.lists.events.open_menu()
