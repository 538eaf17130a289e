"""The page for one open review: it builds the controllers and panels, and lays them out."""

from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QLabel, QMainWindow, QTabWidget, QVBoxLayout, QWidget

from ...core.review import Review
from ...core.video import Recording
from ..dialogs import ReviewDialogs
from ..panels import ListTabs, NoticeBar
from ..panels.agreement import SecondReviewer
from ..panels.annotations import AnnotationPanels
from ..panels.queue import QueueController
from ..session import Analyser, Editor, PredictionController, Session, Viewport
from ..timeline import Overview, TimelineView
from ..viewer import DriverPicker, TransportBar, Viewer
from ..widgets import Banner, CappedScrollArea, Commands, Docks, Tasks, Toast
from .recent import remember_review

DEFAULT_DOCK_AREAS = {
    "Queue": Qt.DockWidgetArea.LeftDockWidgetArea,
    "Eyes": Qt.DockWidgetArea.RightDockWidgetArea,
    "Annotations": Qt.DockWidgetArea.LeftDockWidgetArea,
    "Timeline": Qt.DockWidgetArea.BottomDockWidgetArea,
}
MAX_LANES_HEIGHT = 235
"""Pixels that the lanes may demand before they scroll: what is left on a screen 768 high."""


class Workspace(QMainWindow):
    """Everything that exists only while a review is open.

    The panels are private: they communicate through the `session`, and are operated through
    commands. Call `start` once the page is shown, and `shut_down` before deleting it.
    """

    switch_requested = Signal(Review)
    """Another review of the same recording (the blind one, or the first) should replace this."""
    blind_stopped = Signal()
    """The user has agreed to stop labelling blind."""

    def __init__(
        self, review: Review, recording: Recording, tasks: Tasks, window_commands: Commands
    ) -> None:
        super().__init__()
        self._tasks = tasks
        self._commands = commands = window_commands.new_scope()

        self.session = session = Session(review, recording, self)
        self.editor = editor = Editor(session)
        self.predictions = PredictionController(session, tasks)
        self._analyser = analyser = Analyser(session, tasks)
        viewport = Viewport(session)

        self._notices = notices = NoticeBar(session, analyser, self.predictions, commands)
        viewer = Viewer(session, editor)
        self._video = viewer.video
        self._picker = DriverPicker(session, tasks, analyser, viewer.video)
        transport = TransportBar(session, commands)
        self.queue = QueueController(session, editor, viewport, commands)
        self._lists = lists = ListTabs(session, commands, self.queue.panel)
        timeline = TimelineView(session, viewport, editor)
        annotations = AnnotationPanels(session, self.predictions.quiet_tasks, self)
        second_reviewer = SecondReviewer(
            session, tasks, analyser, commands, notices, lists, timeline, viewport, self
        )
        dialogs = ReviewDialogs(session, editor, tasks, analyser, viewport, self)

        self.setCentralWidget(_stack(notices, self._picker.banner, viewer.video, transport))
        self._docks = Docks(self)
        self._add_docks(viewer, timeline, Overview(session, viewport), annotations)

        # A binding keeps its controller alive, so most need no attribute here.
        for controller in (
            *(session, session.player, editor, viewport, analyser, self.predictions),
            *(viewer, self._picker, transport, timeline, self.queue, lists),
            *(annotations, second_reviewer, dialogs, self._docks),
        ):
            controller.bind_commands(commands)
        self._bind_commands()

        analyser.compared.connect(lists.show_changes)
        second_reviewer.switched.connect(self.switch_requested)
        second_reviewer.leaving_blind.connect(self.blind_stopped)
        for changed in session.changed, analyser.changed, second_reviewer.changed:
            changed.connect(commands.refresh)

    @property
    def title(self) -> str:
        """The recording's name, marked if the review is synthetic, blind or read-only."""
        review, state = self.session.review, self.session.review.state
        marks = {"synthetic": state.synthetic, "blind": state.blind, "read-only": review.read_only}
        return state.name + "".join(f" ({mark})" for mark, applies in marks.items() if applies)

    def start(self) -> None:
        """Restore the layout and begin any unfinished analysis. The page must have its size."""
        self._reset_layout()
        self._docks.restore()
        self._docks.changed.connect(self._commands.refresh)
        remember_review(self.session.review.state, self.queue.cursor.queue)
        self._video.setFocus()
        if self._analyser.can_analyse:
            self._analyser.analyse()

    def shut_down(self) -> None:
        """Release the commands, save the layout and close the review."""
        self._commands.release()
        self._docks.save()
        remember_review(self.session.review.state, self.queue.cursor.queue)
        self.predictions.close()
        self.session.close()

    def add_banner(self, banner: Banner) -> None:
        """Show a banner above the video."""
        self._notices.add_banner(banner)

    def flash(self, toast: Toast, text: str) -> None:
        """Show a warning over the video, which is where the user is looking."""
        toast.flash(text, self._video)

    def _add_docks(
        self,
        viewer: Viewer,
        timeline: TimelineView,
        overview: Overview,
        annotations: AnnotationPanels,
    ) -> None:
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.setCorner(Qt.Corner.BottomLeftCorner, Qt.DockWidgetArea.LeftDockWidgetArea)
        lanes = CappedScrollArea(timeline, MAX_LANES_HEIGHT)
        timeline.lanes.opened.connect(
            lambda lane: lanes.bring_into_view(lambda: timeline.plots.rect_of(lane))
        )
        self._docks.add("Queue", self._lists)
        self._docks.add("Eyes", viewer.eyes)
        self._docks.add("Timeline", _stack(viewer.filmstrip, lanes, overview), focus=timeline)
        self._docks.add("Annotations", _make_tabs(annotations.panels), saved_as="Record")
        # No label may read a file name as markup, not even those that Qt makes for a form.
        for label in self.findChildren(QLabel):
            label.setTextFormat(Qt.TextFormat.PlainText)

    def _bind_commands(self) -> None:
        bind, review = self._commands.bind, self.session.review
        bind("clear_range", self._escape)
        bind("focus_video", self._focus_video)
        bind("reset_layout", self._reset_layout)
        for id, predictors in ("models", False), ("predictors", True):
            bind(id, partial(self._show_models, predictors), enabled=lambda: not review.state.blind)

    def _escape(self) -> None:
        if self._picker.isVisible():
            self._picker.stop()
        else:
            self.session.clear_range()

    def _focus_video(self) -> None:
        self.activateWindow()
        self._video.setFocus()

    def _show_models(self, predictors: bool) -> None:
        from ..dialogs import show_models  # Imported late, so that reviews open quickly.

        show_models(self, self._tasks, self._analyser, self.predictions, predictors=predictors)

    def _reset_layout(self) -> None:
        """Put the docks in their default places, sized in proportion to the window."""
        for title, area in DEFAULT_DOCK_AREAS.items():
            self._docks[title].setFloating(False)
            self.addDockWidget(area, self._docks[title])
            self._docks[title].show()
        horizontal, vertical = Qt.Orientation.Horizontal, Qt.Orientation.Vertical
        side, height = self.width() // 4, self.height()
        self._resize_docks(horizontal, Queue=max(side, self._lists.sizeHint().width()), Eyes=side)
        self._resize_docks(vertical, Queue=round(0.6 * height), Annotations=round(0.4 * height))
        # Half of a small screen. On a large one, the video gets more.
        self._resize_docks(vertical, Timeline=height // 4 + 150)

    def _resize_docks(self, direction: Qt.Orientation, **sizes: int) -> None:
        self.resizeDocks([self._docks[title] for title in sizes], list(sizes.values()), direction)


def _stack(*widgets: QWidget) -> QWidget:
    """Return a widget that holds the given ones from top to bottom, without gaps."""
    column = QWidget()
    layout = QVBoxLayout(column)
    layout.setContentsMargins(0, 0, 0, 0)
    layout.setSpacing(0)
    for widget in widgets:
        layout.addWidget(widget)
    return column


def _make_tabs(panels: dict[str, QWidget]) -> QTabWidget:
    tabs = QTabWidget(documentMode=True)
    tabs.tabBar().setFocusPolicy(Qt.FocusPolicy.NoFocus)
    tabs.tabBar().setDrawBase(False)
    for title, panel in panels.items():
        tabs.addTab(panel, title)
    return tabs
