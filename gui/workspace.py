"""Everything that exists only while a review is open: its session, and the panels on it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDockWidget, QMainWindow, QVBoxLayout, QWidget

from ..core.review.review import Review
from ..core.video.recording import Recording
from .analyser import Analyser
from .bars import Commands
from .dialogs.messages import ask
from .editor import Editor
from .exporter import Exporter
from .panels.driver import DriverPicker
from .panels.eyes import EyesPanel
from .panels.lists import Lists
from .panels.notices import NoticeBar
from .panels.transport import TransportBar
from .panels.video import VideoView
from .retrainer import Retrainer
from .session import Session
from .tasks import Tasks
from .timeline.lanes import default_lanes
from .timeline.overview import Overview
from .timeline.view import TimelineView
from .timeline.viewport import Viewport

Area = Qt.DockWidgetArea


class Workspace(QMainWindow):
    def __init__(
        self, review: Review, recording: Recording, tasks: Tasks, commands: Commands
    ) -> None:
        super().__init__()
        self.review = review
        self.session = session = Session(review, recording, self)
        self.player = session.player
        self.editor = Editor(session)
        self.analyser = Analyser(session, tasks)
        self.retrainer = Retrainer(session, tasks, self.analyser, self)
        self.exporter = Exporter(session, tasks, self)
        self.viewport = Viewport(session)

        self.notices = NoticeBar(session, self.analyser)
        self.video = VideoView(session)
        self.picker = DriverPicker(session, tasks, self.analyser, self.video)
        self.transport = TransportBar(session, commands)
        self.eyes = EyesPanel(session)
        self.lists = Lists(session, commands)
        self.events, self.changes = self.lists.events, self.lists.changes
        self.analyser.compared.connect(self.lists.show_changes)
        self.timeline = TimelineView(session, self.viewport, self.editor, default_lanes())
        self.overview = Overview(session, self.viewport)

        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCentralWidget(_column(self.notices, self.picker.strip, self.video, self.transport))
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self._left = self._dock("Events", self.lists, Area.LeftDockWidgetArea)
        self._right = self._dock("Eyes", self.eyes, Area.RightDockWidgetArea)
        lanes = _column(self.timeline, self.overview)
        self._bottom = self._dock("Timeline", lanes, Area.BottomDockWidgetArea)

    def share_out(self, width: int, height: int) -> None:
        """Give the panels their first sizes, in proportion to the room there is."""
        sides = [self.events.sizeHint().width(), round(0.25 * width)]
        self.resizeDocks([self._left, self._right], sides, Qt.Orientation.Horizontal)
        self.resizeDocks([self._bottom], [round(0.42 * height)], Qt.Orientation.Vertical)

    def escape(self) -> None:
        if self.picker.isVisible():
            self.picker.stop()
        else:
            self.session.clear_range()

    def go_back(self) -> None:
        before = self.review.settings_before
        if before and not before.tracked(self.review.signals):
            question = "Go back to the former driver? The measurements of this one are dropped."
            ask(self, "Go back?", question, "Go back", self.analyser.go_back)
        else:
            self.analyser.go_back()

    def _dock(self, name: str, panel: QWidget, area: Area) -> QDockWidget:
        dock = QDockWidget(name, self)
        dock.setObjectName(name)
        dock.setFeatures(QDockWidget.DockWidgetFeature.NoDockWidgetFeatures)
        dock.setTitleBarWidget(QWidget())
        dock.setWidget(panel)
        self.addDockWidget(area, dock)
        return dock


def _column(*widgets: QWidget) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget)
    return column
