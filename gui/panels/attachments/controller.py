"""Attach files to the open review, and keep its side views, lanes and panel up to date."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtWidgets import QMessageBox, QWidget

from ....core.attachments import Attachment, AttachmentChange, Attachments
from ....core.attachments.readers import LOG_SUFFIXES, may_be_drive
from ....core.review import (
    AttachOptions,
    detach,
    prepare_attachment,
    set_attachment_rules,
)
from ....core.review.storage import is_review_file
from ....core.utils import Job, LidwatchError
from ...session import Session
from ...timeline import TimelineView
from ...viewer import Viewer
from ...widgets import Banner, Commands, Steps, Task, Tasks, choose_file, file_choosers, reveal
from ..notices import NoticeBar
from ..side_panels import SidePanels
from .aligning import AlignmentControls
from .dialogs import AttachDialog, RulesDialog, name_fields
from .lanes import SHOWN_AT_FIRST, AttachedLanes, list_plotted
from .panel import AttachmentsPanel
from .side_views import SideViews

LOGS = " ".join(f"*{suffix}" for suffix in LOG_SUFFIXES)
FILTER = f"Videos, signals and warnings ({file_choosers.RECORDINGS} {LOGS});;All files (*)"
REFUSED = "The attachments were not changed."


class AttachmentController(QObject):
    """Call `close` before the session is closed."""

    open_requested = Signal(Path)
    """The user wants a dropped file opened as a drive of its own."""

    def __init__(
        self,
        session: Session,
        tasks: Tasks,
        commands: Commands,
        viewer: Viewer,
        timeline: TimelineView,
        notices: NoticeBar,
        side_panels: SidePanels,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self._session, self._tasks, self._parent = session, tasks, parent
        self._followed: Attachments | None = None
        # Opening cameras is not the user's job to watch or to cancel.
        self.quiet_tasks = Tasks(self)
        self.side_views = SideViews(session, self.quiet_tasks, commands)
        viewer.add_side_view(self.side_views)
        self.lanes = AttachedLanes(timeline)
        self._changing_lanes: Task | None = None
        aligning = AlignmentControls(session, tasks, self.side_views, self._store_alignment)
        self.panel = AttachmentsPanel(session, self.side_views, aligning)
        side_panels.add("Attachments", self.panel)
        self.missing = Banner("notice", "Dismiss", lambda: self.missing.hide())
        self.locate = self.missing.add_button("Locate…", self._choose_moved_file)
        notices.add_banner(self.missing)

        self.panel.attach_requested.connect(self.choose_file)
        self.panel.rules_requested.connect(self.ask_for_rules)
        self.panel.remove_requested.connect(self.remove)
        self.side_views.changed.connect(self._show_missing)
        session.changed.connect(self._follow_review)
        self._follow_review()

    def bind_commands(self, commands: Commands) -> None:
        commands.bind("attach", self.choose_file, enabled=self.can_attach)
        commands.bind("attachments", partial(reveal, self.panel))

    def close(self) -> None:
        self.quiet_tasks.abandon_all()
        self.side_views.close_cameras()

    def can_attach(self) -> bool:
        return self._session.is_editable() and not self._session.review.state.blind

    def offer(self, path: Path) -> bool:
        """Take a dropped file, unless it can only be opened. Ask if it may be a drive itself."""
        if not (self.can_attach() and path.is_file()) or is_review_file(path):
            return False
        if not may_be_drive(path):
            self.attach(path)
            return True
        box = QMessageBox(self._parent)
        box.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        box.setTextFormat(Qt.TextFormat.PlainText)
        box.setWindowTitle("Attach or open?")
        box.setText(f"Attach {path.name} to this drive, or open it as a drive of its own?")
        attach = box.addButton("Attach", QMessageBox.ButtonRole.AcceptRole)
        attach.clicked.connect(lambda: self.attach(path))
        open_it = box.addButton("Open", QMessageBox.ButtonRole.ActionRole)
        open_it.clicked.connect(lambda: self.open_requested.emit(path))
        box.addButton(QMessageBox.StandardButton.Cancel)
        box.setDefaultButton(attach)
        box.open()
        return True

    def choose_file(self) -> None:
        choose_file(self._parent, "Attach a camera, signals or warnings", FILTER, self.attach)

    def attach(self, path: Path, options: AttachOptions | None = None) -> None:
        """Attach a file. If it is refused, say why, and offer the settings that may help."""
        options = options or AttachOptions()
        job = prepare_attachment(self._session.review.state, path, options)
        task = self._store(f"Attaching {path.name}", job)
        task.failed.connect(
            lambda error: AttachDialog(
                self._parent, path, error, options, partial(self.attach, path)
            ).open()
        )
        task.succeeded.connect(lambda _: self.side_views.follow_review(retry=True))
        # After the change has been painted, since making room for the panel repaints everything.
        task.succeeded.connect(lambda _: self.quiet_tasks.start_steps("Showing", self._reveal()))

    def remove(self, attachment: Attachment) -> None:
        if self._session.try_change(
            partial(detach, self._session.review, attachment.name), REFUSED
        ):
            self._session.announce_change(f"Removed {attachment.name}; its file is left as it is")

    def ask_for_rules(self) -> None:
        session = self._session

        def submit(**changes: object) -> None:
            set_attachment_rules(session.review, **changes)
            session.announce_change(" ".join(session.review.state.attachments.describe_rules()))

        RulesDialog(self._parent, session.review.state.attachments, submit).open()

    def _reveal(self) -> Steps[None]:
        yield
        reveal(self.panel)

    def _store(self, title: str, job: Job[AttachmentChange]) -> Task:
        task = self._tasks.start(title, job)
        task.succeeded.connect(self._apply)
        return task

    def _store_alignment(self, title: str, job: Job[AttachmentChange]) -> None:
        self._store(title, job).failed.connect(self._refuse_alignment)

    def _refuse_alignment(self, error: LidwatchError) -> None:
        self._session.failed.emit(f"{REFUSED} {name_fields(error)}")
        self.panel.aligning.show_attachment(None)
        self.panel.refresh()

    def _apply(self, change: AttachmentChange) -> None:
        session = self._session
        if session.try_change(partial(session.review.change_attachments, change), REFUSED):
            assert change.put
            attached = session.review.state.attachments
            session.announce_change(f"{change.put.name}: {attached.describe(change.put)}")
            self.panel.refresh()

    def _follow_review(self) -> None:
        attached, before = self._session.review.state.attachments, self._followed
        if attached is before:
            return
        self._followed = attached
        self.side_views.follow_review()
        if attached.channels:
            task = self.quiet_tasks.call("Reading signals", partial(_read_ahead, attached))
            task.succeeded.connect(lambda _: self._show_lanes(attached))
        elif attached.items or (before and before.items):
            self._show_lanes(attached)

    def _show_lanes(self, attached: Attachments) -> None:
        if attached is self._followed:
            if self._changing_lanes:
                self._changing_lanes.cancel()
            steps = self.lanes.follow(attached)
            self._changing_lanes = self.quiet_tasks.start_steps("Adding lanes", steps)

    def _show_missing(self) -> None:
        text = " ".join(f"The camera {each}." for each in self.side_views.problems.values())
        if text != self.missing.message.text():
            self.missing.set_message(text)
            self.locate.setVisible(self.can_attach())

    def _choose_moved_file(self) -> None:
        items = self._session.review.state.attachments.items
        if lost := next((each for each in items if each.id in self.side_views.problems), None):
            options = AttachOptions(lost.kind, read=lost.options)
            chosen = partial(self.attach, options=options)
            choose_file(self._parent, f"Locate {lost.file_name}", FILTER, chosen)


def _read_ahead(attached: Attachments) -> None:
    """Load the readers and the indexes here, so that the first paint does not wait for them."""
    for channel in list_plotted(attached)[:SHOWN_AT_FIRST]:
        channel.values_at([0, attached.times.duration / 2])
