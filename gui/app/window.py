"""The main window, which shows one page at a time: the start page, a study or a review."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from ...core.review.review import Review
from ...core.study.study import Study
from ...core.video.recording import Recording
from ..actions.table import ACTIONS
from ..dialogs.unsaved_work import UnsavedWork, confirm_discard, find_unsaved_work
from ..pages.start import StartPage
from ..widgets.banners import Toast
from ..widgets.commands import Toolbars, fill_menus
from ..widgets.docks import from_base64, to_base64
from ..widgets.preferences import read_preference, write_preference
from ..widgets.tasks import Task, Tasks
from .bars import StatusBar
from .opener import Opener

if TYPE_CHECKING:
    from ..pages.study.queue import StudyQueueController
    from ..pages.study.session import StudySession
    from ..pages.workspace import Workspace

LARGEST_FIRST_SIZE = QSize(1800, 1050)
GEOMETRY = "window"
TOO_SOON = "Key not taken: the row was not on screen yet. Check which row you are on."


class MainWindow(QMainWindow):
    refreshed = Signal()
    """The review, or what can be done with it, may be different."""
    closed = Signal()

    def __init__(self) -> None:
        super().__init__()
        self._workspace: Workspace | None = None
        self._study_session: StudySession | None = None
        self.tasks = Tasks(self)
        """Those of the open review, which end with it. A study has its own."""

        self.commands = {name: action.build(self) for name, action in ACTIONS.items()}
        self.addActions(list(self.commands.values()))
        fill_menus(self.menuBar(), self.commands)
        self._toolbars = Toolbars(self, self.commands)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.status = StatusBar(self.commands)
        self.setStatusBar(self.status)
        self._follow(self.tasks)

        self.start_page = StartPage(self.commands)
        self.start_page.recent.chosen.connect(self.open)
        self.opener = Opener(self)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self.start_page.needed.connect(lambda: self._show_page(self.start_page))
        self.setCentralWidget(self._pages)
        self.cue = Toast(self)
        self.resize((self.screen().availableSize() * 0.94).boundedTo(LARGEST_FIRST_SIZE))
        self.restoreGeometry(from_base64(read_preference(GEOMETRY, "")))
        self.setAcceptDrops(True)
        self.close_review()

    @property
    def has_review(self) -> bool:
        return self._workspace is not None

    @property
    def workspace(self) -> "Workspace":
        assert self._workspace, "only actions that need no review are enabled without one"
        return self._workspace

    @property
    def has_study(self) -> bool:
        return self._study_session is not None

    @property
    def study_session(self) -> "StudySession":
        assert self._study_session, "only actions that need no study are enabled without one"
        return self._study_session

    @property
    def on_study(self) -> bool:
        return (
            self._study_session is not None
            and self._pages.currentWidget() is self._study_session.page
        )

    @property
    def study_queue(self) -> "StudyQueueController | None":
        """The study's queue, while it is being worked through."""
        return self._study_session.queue if self._study_session else None

    @property
    def jobs(self) -> list[Task]:
        """The study's, then the review's."""
        return [
            *(self._study_session.tasks.running if self._study_session else ()),
            *self.tasks.running,
        ]

    def open(self, path: Path, out: Path | None = None, fps: float | None = None) -> None:
        """Open a recording, a review or a study. Reviews go under `out`, if it is given."""
        self.opener.open(path, out, fps)

    def open_demo(self, folder: Path | None = None) -> None:
        self.opener.open_demo(folder)

    def open_instead(self, path: Path) -> None:
        """Open it, after asking if that would drop unfinished work."""
        confirm_discard(self, self._loss(self.tasks.running), lambda: self.open(path))

    def enter_study(self, study: Study, blind: bool = False) -> None:
        from ..pages.study.session import StudySession  # Kept out of the window's start.

        self._study_session = study_session = StudySession(study, self)
        study_session.page.set_blind(blind)
        self._follow(study_session.tasks)
        study_session.page.changed.connect(self.refresh_actions)
        self._pages.addWidget(study_session.page)
        self.close_review()

    def enter(self, review: Review, recording: Recording) -> None:
        """Show a review that is already open, closing the one on show."""
        from ..pages.workspace import Workspace  # Kept out of the window's start.

        self._close_workspace()
        self.status.clearMessage()
        if self._study_session:
            self._study_session.entered(review)
        self._workspace = workspace = Workspace(review, recording, self)
        workspace.session.message.connect(self.tell)
        workspace.session.key_too_early.connect(self.say_too_soon)
        workspace.session.changed.connect(self.refresh_actions)
        workspace.analyser.changed.connect(self.refresh_actions)
        self._pages.addWidget(workspace)
        self._show_page(workspace, workspace.title)
        workspace.resize(self._pages.size())
        workspace.begin()
        workspace.docks.changed.connect(self.refresh_actions)
        self.refresh_actions()

    def close_review(self) -> None:
        """Stop its jobs and go back to the study or the start page. There is nothing to save."""
        self._close_workspace()
        self.status.clearMessage()
        if self._study_session:
            self._show_page(self._study_session.page, self._study_session.study.name)
            self._study_session.come_back()
        else:
            self.start_page.show_choices()

    def close_study(self) -> None:
        self._close_workspace()
        if study_session := self._study_session:
            study_session.close()
            self._study_session = None
            self._pages.removeWidget(study_session.page)
        self.close_review()

    def _close_workspace(self) -> None:
        self.tasks.abandon_all()
        if workspace := self._workspace:
            self._workspace = None
            workspace.end()
            self._pages.removeWidget(workspace)
            workspace.deleteLater()

    def leave(self, then: Callable[[], object] = lambda: None) -> None:
        """Close the review and go on, after asking if that would drop unfinished work."""
        confirm_discard(self, self._loss(self.tasks.running), self.close_review, then)

    def leave_study(self, then: Callable[[], object] = lambda: None) -> None:
        confirm_discard(self, self._loss(self.jobs), self.close_study, then)

    def _loss(self, jobs: list[Task]) -> UnsavedWork | None:
        return find_unsaved_work(jobs, self._workspace.review if self._workspace else None)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self._loss(self.jobs):
            event.ignore()
            self.leave_study(self.close)
        else:
            self.close_study()
            write_preference(GEOMETRY, to_base64(self.saveGeometry()))
            self.closed.emit()
            super().closeEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if len(urls) == 1 and urls[0].isLocalFile():
            # Never as a move, after which the file manager would delete the recording.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        path = Path(event.mimeData().urls()[0].toLocalFile())
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        (self.start_page.recording_found or self.open_instead)(path)

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _show_page(self, page: QWidget, name: str | None = None) -> None:
        self._pages.setCurrentWidget(page)
        self._toolbars.show_for(
            on_review=page is self._workspace, on_study=self.on_study, has_study=self.has_study
        )
        if self._study_session:
            self._study_session.watcher.watch(self.on_study)
        self.refresh_actions()
        # Qt reads a lone [*] in a title as its mark for unsaved work.
        self.setWindowTitle(f"{name} — Lidwatch".replace("[*]", "[*][*]") if name else "Lidwatch")

    def tell(self, text: str) -> None:
        self.status.tell(text)

    def say_too_soon(self) -> None:
        self.tell(TOO_SOON)
        self.cue.flash(TOO_SOON, self._workspace.video if self._workspace else self._pages)

    def _follow(self, tasks: Tasks) -> None:
        tasks.started.connect(self.status.show_task)
        tasks.changed.connect(self.refresh_actions)

    def refresh_actions(self) -> None:
        for name, action in ACTIONS.items():
            self.commands[name].setEnabled(action.meant_in(self).when(self))
            if action.checked:
                asked = self.has_review or (self.on_study and action.in_study is not None)
                self.commands[name].setChecked(asked and action.checked(self))
        self.status.settings_row.show_for(self._workspace.review if self._workspace else None)
        self.refreshed.emit()
