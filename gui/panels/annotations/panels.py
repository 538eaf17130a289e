"""Build the five annotation panels, and bind their commands."""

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
    """The ratings, explanation, notes, definitions and history. `panels` is by tab title."""

    def __init__(self, session: Session, quiet_tasks: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self.ratings = RatingsPanel(session)
        self.explanation = ExplanationPanel(session, quiet_tasks)
        self.notes = NotesPanel(session)
        self.definitions = DefinitionsPanel(session)
        self.history = HistoryPanel(session)
        self.panels: dict[str, QWidget] = {
            "Ratings": self.ratings,
            "Why this ORS": self.explanation,
            "Notes": self.notes,
            "Definitions": self.definitions,
            "History": self.history,
        }

    def bind_commands(self, commands: Commands) -> None:
        for panel in self.ratings, self.explanation, self.notes, self.definitions, self.history:
            panel.bind_commands(commands)
