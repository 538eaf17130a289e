"""Build the five annotation panels, and bind their commands."""

from collections.abc import Iterator

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ...session import Session
from ...widgets import Commands, Tasks
from .definitions import DefinitionsPanel
from .explanation import ExplanationPanel
from .history import HistoryPanel
from .notes import NotesPanel
from .ratings import RatingsPanel


class AnnotationPanels(QObject):
    """The ratings, explanation, notes, definitions and history, once `build` has made them."""

    def __init__(self, session: Session, quiet_tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self._session, self._quiet_tasks = session, quiet_tasks

    def build(self) -> Iterator[tuple[str, QWidget]]:
        """Make the panels one at a time, and yield each with its title."""
        session = self._session
        self.ratings = RatingsPanel(session)
        yield "Ratings", self.ratings
        self.explanation = ExplanationPanel(session, self._quiet_tasks)
        yield "Why this ORS", self.explanation
        self.notes = NotesPanel(session)
        yield "Notes", self.notes
        self.definitions = DefinitionsPanel(session)
        yield "Definitions", self.definitions
        self.history = HistoryPanel(session)
        yield "History", self.history

    def bind_commands(self, commands: Commands) -> None:
        for panel in self.ratings, self.explanation, self.notes, self.definitions, self.history:
            panel.bind_commands(commands)
