"""Everything that exists only while a review is open: its session, and the panels on it."""

from typing import TYPE_CHECKING

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QMainWindow, QTabWidget, QVBoxLayout, QWidget

from ...core.review.blind import is_blind
from ...core.review.review import Review
from ...core.video.recording import Recording
from ..dialogs.exporting import FileExporter
from ..panels.agreement.second_reviewer import SecondReviewer
from ..panels.annotations.panels import AnnotationPanels
from ..panels.notices import NoticeBar
from ..panels.queue.controller import QueueController
from ..session.analyser import Analyser
from ..session.editor import Editor
from ..session.predictions import PredictionController
from ..session.session import Session
from ..session.viewport import Viewport
from ..timeline.lane_set import make_lanes
from ..timeline.overview import Overview
from ..timeline.view import TimelineView
from ..viewer.driver_picker import DriverPicker
from ..viewer.transport import TransportBar
from ..viewer.viewer import Viewer
from ..widgets.docks import CappedScrollArea, Docks
from ..widgets.messages import ask_to_confirm
from .recent import remember_review

if TYPE_CHECKING:
    from ..app.window import MainWindow

Area = Qt.DockWidgetArea
FIRST_AREAS = {
    "Queue": Area.LeftDockWidgetArea,
    "Eyes": Area.RightDockWidgetArea,
    "Record": Area.LeftDockWidgetArea,
    "Timeline": Area.BottomDockWidgetArea,
}
LANES_BEFORE_SCROLLING = 235
"""Pixels: what is left for them on a screen 768 high."""


class Workspace(QMainWindow):
    def __init__(self, review: Review, recording: Recording, window: "MainWindow") -> None:
        super().__init__()
        tasks, commands = window.tasks, window.commands
        self.review = review
        self.session = session = Session(review, recording, self)
        self.player = session.player
        self.editor = Editor(session)
        self.analyser = Analyser(session, tasks)
        self.exporter = FileExporter(session, tasks, self)
        self.predictions = PredictionController(session, tasks)
        self.viewport = Viewport(session)

        self.notices = NoticeBar(session, self.analyser, self.predictions, commands)
        self.pictures = Viewer(session, self.editor)
        self.video, self.eyes = self.pictures.video, self.pictures.eyes
        self.picker = DriverPicker(session, tasks, self.analyser, self.video)
        self.transport = TransportBar(session, commands)
        self.triage = QueueController(session, self.editor, self.viewport, commands)
        self.lists = self.triage.lists
        self.analyser.compared.connect(self.lists.show_changes)
        self.timeline = TimelineView(session, self.viewport, self.editor, make_lanes())
        self.overview = Overview(session, self.viewport)
        self.record = AnnotationPanels(session, self.predictions.quiet_tasks, self)
        self.second_reviewer = SecondReviewer(self, window)

        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCentralWidget(_column(self.notices, self.picker.banner, self.video, self.transport))
        self.setCorner(Qt.Corner.BottomLeftCorner, Area.LeftDockWidgetArea)
        self.docks = Docks(self)
        self.docks.add("Queue", self.lists)
        self.docks.add("Eyes", self.eyes)
        lanes = CappedScrollArea(self.timeline, LANES_BEFORE_SCROLLING)
        self.timeline.lanes.opened.connect(
            lambda lane: lanes.bring_into_view(lambda: self.timeline.plots.rect_of(lane))
        )
        timeline = _column(self.pictures.filmstrip, lanes, self.overview)
        self.docks.add("Timeline", timeline, self.timeline)
        self.docks.add("Record", _tabs(self.record.panels))
        # Also those that Qt makes by itself, as for the rows of a form.
        for text in self.findChildren(QLabel):
            text.setTextFormat(Qt.TextFormat.PlainText)

    @property
    def title(self) -> str:
        review = self.review
        marks = {
            "synthetic": review.synthetic,
            "blind": is_blind(review),
            "read-only": review.read_only,
        }
        return review.name + "".join(f" ({mark})" for mark, holds in marks.items() if holds)

    def begin(self) -> None:
        """Call it once this is on show and has its size."""
        self.reset_layout()
        self.docks.restore()
        remember_review(self.review, self.triage.cursor.queue)
        self.video.setFocus()
        if self.analyser.can_analyse:
            self.analyser.analyse()

    def end(self) -> None:
        self.docks.save()
        remember_review(self.review, self.triage.cursor.queue)
        self.predictions.close()
        self.session.close()

    def reset_layout(self) -> None:
        """Put the panels in their first places, in proportion to the room there is."""
        for name, area in FIRST_AREAS.items():
            self.docks[name].setFloating(False)
            self.addDockWidget(area, self.docks[name])
            self.docks[name].show()
        across, down = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        side, height = self.width() // 4, self.height()
        self._resize(across, Queue=max(side, self.lists.sizeHint().width()), Eyes=side)
        self._resize(down, Queue=round(0.6 * height), Record=round(0.4 * height))
        # Half of a small screen; of a large one, the video gets more.
        self._resize(down, Timeline=height // 4 + 150)

    def focus_video(self) -> None:
        self.activateWindow()
        self.video.setFocus()

    def escape(self) -> None:
        if self.picker.isVisible():
            self.picker.stop()
        else:
            self.session.clear_range()

    def go_back(self) -> None:
        before = self.review.previous_settings
        if before and not before.matches_driver(self.review.signals):
            question = "Go back to the former driver? The measurements of this one are dropped."
            ask_to_confirm(self, "Go back?", question, "Go back", self.analyser.go_back)
        else:
            self.analyser.go_back()

    def _resize(self, direction: Qt.Orientation, **sizes: int) -> None:
        self.resizeDocks([self.docks[name] for name in sizes], list(sizes.values()), direction)


def _column(*widgets: QWidget) -> QWidget:
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget)
    return column


def _tabs(panels: dict[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
    tabs.tabBar().setDrawBase(False)
    for title, panel in panels.items():
        tabs.addTab(panel, title)
    return tabs
