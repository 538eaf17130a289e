"""What is kept with a review besides its corrections, as five panels."""

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from ...session.session import Session
from ...widgets.tasks import Tasks
from .definitions import DefinitionsPanel
from .explanation import ExplanationPanel
from .history import HistoryPanel
from .notes import NotesPanel
from .ratings import RatingsPanel


class AnnotationPanels(QObject):
    def __init__(self, session: Session, quiet: Tasks, parent: QObject) -> None:
        super().__init__(parent)
        self.ratings = RatingsPanel(session)
        self.explanation = ExplanationPanel(session, quiet)
        self.notes = NotesPanel(session)
        self.definitions = DefinitionsPanel(session)
        self.history = HistoryPanel(session)
        self.panels: dict[str, QWidget] = {
            "Ratings": self.ratings,
            "Why": self.explanation,
            "Notes": self.notes,
            "Definitions": self.definitions,
            "History": self.history,
        }
