"""The page for one open review: it builds the controllers and panels, and connects them."""

from contextlib import ExitStack
from functools import partial

from PySide6.QtCore import QRect, QSize, Qt, Signal
from PySide6.QtWidgets import QLabel, QWidget

from ...core.review import Review
from ...core.video import Recording
from ..dialogs import ReviewDialogs
from ..panels import ListTabs, NamePrompt, NoticeBar, SidePanels
from ..panels.agreement import SecondReviewer
from ..panels.annotations import AnnotationPanels
from ..panels.attachments import AttachmentController
from ..panels.queue import QueueController
from ..panels.tags import TagController
from ..session import Analyser, Editor, Place, PredictionController, Session, Viewport
from ..timeline import Overview, TimelineView
from ..viewer import DriverPicker, TransportBar, Viewer
from ..widgets import Banner, Commands, Stage, Steps, Tasks, Toast, reveal
from .recent import remember_review
from .workspace_layout import WorkspaceLayout


class Workspace(Stage):
    """Everything that exists only while a review is open.

    The panels are private: they communicate through the `session`, and are operated through
    commands. Run `build` and `lay_out`, show the page, and call `start`. Call `shut_down` before
    deleting it, however far it has got.
    """

    switch_requested = Signal(Review)
    """Another review of the same recording (the blind one, or the first) should replace this."""
    blind_stopped = Signal()
    """The user has agreed to stop labelling blind."""

    def __init__(
        self,
        review: Review,
        recording: Recording,
        tasks: Tasks,
        window_commands: Commands,
        parent: QWidget,
    ) -> None:
        super().__init__()
        # While it is empty: Qt styles every widget within again for each new parent.
        self.setParent(parent)
        self._tasks = tasks
        self._started = False
        self._commands = window_commands.new_scope(active=lambda: self._started)
        self.session = Session(review, recording, self)
        self._to_close = ExitStack()
        self._to_close.callback(self.session.close)

    def build(self) -> Steps[None]:
        """Create the controllers and the panels."""
        session, tasks, commands = self.session, self._tasks, self._commands
        self.editor = editor = Editor(session)
        self.predictions = PredictionController(session, tasks)
        self._to_close.callback(self.predictions.close)
        self._analyser = analyser = Analyser(session, tasks)
        viewport = Viewport(session)
        self._place = Place(session, viewport)
        self._notices = notices = NoticeBar(session, analyser, self.predictions, commands)
        self._name_prompt = NamePrompt(session)
        notices.add_banner(self._name_prompt)
        yield
        viewer = Viewer(session, editor, commands)
        yield
        self._video = viewer.video
        self._picker = DriverPicker(session, tasks, analyser, viewer.video)
        transport = TransportBar(session, commands)
        yield
        self.queue = QueueController(session, editor, viewport, commands, viewer.display, self)
        yield
        lists = ListTabs(session, commands, self.queue.panel)
        yield
        overview = Overview(session, viewport, commands)
        yield
        self._timeline = timeline = TimelineView(session, viewport, editor, commands, overview)
        yield
        side_panels = SidePanels(commands)
        annotations = AnnotationPanels(session, self.predictions.quiet_tasks, self)
        for title, panel in annotations.build():
            side_panels.add(title, panel)
            yield
        self.attachments = AttachmentController(
            session, tasks, commands, viewer, timeline, notices, side_panels, self
        )
        self._to_close.callback(self.attachments.close)
        self.tags = tags = TagController(session, editor, timeline, commands, self)
        dialogs = ReviewDialogs(session, editor, tasks, analyser, viewport, self)
        yield
        centre = [notices, self._picker.banner, viewer.cameras, transport]
        self._layout = WorkspaceLayout(centre, lists, self)
        self.insertWidget(0, self._layout)
        self.setCurrentIndex(0)
        yield from self._layout.add_docks(viewer, timeline, side_panels)
        yield
        # In one step with the bindings, which it may override as soon as a job of its own ends.
        second_reviewer = SecondReviewer(
            session, tasks, analyser, commands, notices, lists, timeline, viewport, self
        )
        # No label may read a file name as markup, not even those that Qt makes for a form.
        for label in self.findChildren(QLabel):
            label.setTextFormat(Qt.TextFormat.PlainText)

        self._bind_commands()
        # A binding keeps its controller alive, so most need no attribute here.
        for controller in (
            *(session, session.player, editor, viewport, analyser, self.predictions),
            *(viewer, self._picker, transport, timeline, self.queue, lists),
            *(annotations, self._name_prompt, second_reviewer, dialogs, self._layout),
            *(self.attachments, tags, notices),
        ):
            controller.bind_commands(commands)

        analyser.compared.connect(lists.show_changes)
        second_reviewer.switched.connect(self.switch_requested)
        second_reviewer.leaving_blind.connect(self.blind_stopped)
        for changed in session.changed, analyser.changed, second_reviewer.changed, self.changed:
            changed.connect(commands.refresh)

    @property
    def title(self) -> str:
        """The recording's name, marked if the review is synthetic, blind or read-only."""
        review, state = self.session.review, self.session.review.state
        marks = {"synthetic": state.synthetic, "blind": state.blind, "read-only": review.read_only}
        return state.name + "".join(f" ({mark})" for mark, applies in marks.items() if applies)

    def lay_out(self, size: QSize) -> Steps[None]:
        """Restore the layout and the place, and draw the lanes, ahead of the first paint."""
        self.resize(size)
        self._layout.resize(size)
        self._layout.restore()
        if self.session.review.state.rater:
            self._layout.set_aside("Queue")
        self._place.restore()
        self._name_prompt.show_if_wanted()
        yield
        self.grab(QRect(0, 0, 1, 1))  # Has Qt lay out the widgets, although they are hidden.
        for view in self._timeline, self._timeline.overview:
            yield
            view.plots.pixmap()

    def start(self) -> None:
        """Take the keys, and begin any unfinished analysis."""
        self._started = True
        remember_review(self.session.review.state, self.queue.cursor.queue)
        self._video.setFocus()
        self._commands.refresh()
        self.session.announce_appeared()
        if self._analyser.can_analyse:
            self._analyser.analyse()

    def shut_down(self) -> None:
        """Save the layout and the place, release the commands and close the review."""
        if self._started:
            self._layout.save()
            self._place.save()
            remember_review(self.session.review.state, self.queue.cursor.queue)
        self._commands.release()
        self._to_close.close()

    def add_banner(self, banner: Banner) -> None:
        """Show a banner above the video."""
        self._notices.add_banner(banner)

    def flash(self, toast: Toast, text: str) -> None:
        """Show a warning over the video, which is where the user is looking."""
        toast.flash(text, self if self.covered else self._video)

    def _bind_commands(self) -> None:
        bind, review = self._commands.bind, self.session.review
        bind("clear_range", self._escape)
        bind("focus_queue_panel", self._focus_queue)
        for id, predictors in ("models", False), ("predictors", True):
            bind(id, partial(self._show_models, predictors), enabled=lambda: not review.state.blind)

    def _escape(self) -> None:
        if self._picker.isVisible():
            self._picker.stop()
        else:
            self.session.clear_range()

    def _focus_queue(self) -> None:
        table = self.queue.panel.table
        reveal(table)
        table.activateWindow()
        table.setFocus()

    def _show_models(self, predictors: bool) -> None:
        from ..dialogs import show_models  # Imported late, so that reviews open quickly.

        show_models(self, self._tasks, self._analyser, self.predictions, predictors=predictors)
