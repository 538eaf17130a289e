"""The main window: menus, the status bar, and the start page, a study or a review's workspace."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget, QWidget

from ..core.agreement.blind import is_blind
from ..core.errors import LidwatchError
from ..core.review.review import Review
from ..core.review.settings import Settings
from ..core.study.study import Study
from ..core.video.recording import Recording
from .actions.action import steerable
from .actions.table import ACTIONS, STUDY_TOOLBAR, TOOLBAR
from .analysis.models_dialog import ModelsDialog
from .analysis.settings import SettingsRow
from .bars import add_button, fill_menus, fill_toolbar
from .dialogs import choosers
from .dialogs.keys import KeySheet
from .dialogs.messages import ask
from .docks import as_text, from_text
from .panels.progress import TaskRow
from .preferences import recall, remember
from .sources.joining import JoinDialog
from .start.opener import Opener
from .start.page import StartPage
from .start.recent import note_review
from .tasks import Task, Tasks

if TYPE_CHECKING:
    from .study.queue import StudyQueue
    from .study.session import StudySession
    from .workspace import Workspace

LARGEST_FIRST_SIZE = QSize(1800, 1050)
MESSAGE_MS = 8000
GEOMETRY = "window"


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
        self._follow(self.tasks)

        self.commands = {name: action.build(self) for name, action in ACTIONS.items()}
        self.addActions(list(self.commands.values()))
        fill_menus(self.menuBar(), self.commands)
        self._toolbar, self._study_bar = self.addToolBar("Tools"), self.addToolBar("Study")
        for bar, names in (self._toolbar, TOOLBAR), (self._study_bar, STUDY_TOOLBAR):
            bar.setObjectName("main")
            fill_toolbar(bar, names, self.commands)
            bar.hide()
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.statusBar().setSizeGripEnabled(False)
        # Tall enough for a job's row, so that the panels stay put when one comes or goes.
        self.statusBar().setMinimumHeight(self.fontMetrics().height() + 12)
        self.settings_row = SettingsRow(self.commands)
        self.statusBar().addPermanentWidget(self.settings_row)

        self.start_page = StartPage(self.commands)
        self.start_page.recent.chosen.connect(self.open)
        self.opener = Opener(self)
        self._pages = QStackedWidget()
        self._pages.addWidget(self.start_page)
        self.start_page.needed.connect(lambda: self._show_page(self.start_page))
        self.setCentralWidget(self._pages)
        self.resize((self.screen().availableSize() * 0.94).boundedTo(LARGEST_FIRST_SIZE))
        self.restoreGeometry(from_text(recall(GEOMETRY, "")))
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

    desk = study_session  # The name that benchmarks/study_start.py uses.

    @property
    def on_study(self) -> bool:
        return (
            self._study_session is not None
            and self._pages.currentWidget() is self._study_session.page
        )

    @property
    def study_queue(self) -> "StudyQueue | None":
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

    def choose_recording(self) -> None:
        choosers.choose_recording(self, self._open_instead)

    def choose_study(self) -> None:
        choosers.choose_folder(self, "Open a folder of recordings", self._open_instead)

    def choose_review(self) -> None:
        choosers.choose_folder(self, "Open a review folder", self._open_instead)

    def choose_frames(self) -> None:
        choosers.choose_folder(self, "Open a folder of frames", self._open_instead)

    def choose_parts(self) -> None:
        JoinDialog(self, self._open_instead).open()

    def show_keys(self) -> None:
        KeySheet(self).open()

    def show_models(self, predictors: bool = False) -> None:
        shown = Settings.behind(self.workspace.review.model) if self.has_review else None
        use = self.workspace.analyser.use_classifier if steerable(self) else None
        in_use = shown.classifier if shown else None
        predictions = self.workspace.predictions if self.has_review else None
        ModelsDialog(self, self.tasks, in_use, use, predictions, predictors).open()

    def close_review(self) -> None:
        """Stop its jobs and go back to the study or the start page. There is nothing to save."""
        self._close_workspace()
        self.statusBar().clearMessage()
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
            workspace.docks.save()
            note_review(workspace.review, workspace.triage.cursor.queue)
            workspace.predictions.close()
            workspace.session.close()
            self._pages.removeWidget(workspace)
            workspace.deleteLater()

    def leave(self, then: Callable[[], object] = lambda: None) -> None:
        """Close the review and go on, after asking if that would drop unfinished work."""
        self._once_finished(self.tasks.running, self.close_review, then)

    def leave_study(self, then: Callable[[], object] = lambda: None) -> None:
        self._once_finished(self.jobs, self.close_study, then)

    def _once_finished(self, jobs: list[Task], *steps: Callable[[], object]) -> None:
        def go() -> None:
            for step in steps:
                step()

        if task := next((task for task in jobs if task.lost_if_stopped), None):
            ask(self, "Stop?", f"{task.title} has not finished. Stop it?", "Stop", go)
        elif cause := self._unstorable():
            question = f"The note that you were typing cannot be kept. {cause}\n\nDrop it?"
            ask(self, "Drop the note?", question, "Drop", go)
        else:
            go()

    def _unstorable(self) -> str:
        """Store a half-typed note, or give the reason why that cannot be done."""
        try:
            if self._workspace:
                self._workspace.review.store_work_in_hand()
        except LidwatchError as error:
            return str(error)
        return ""

    def closeEvent(self, event: QCloseEvent) -> None:
        if any(task.lost_if_stopped for task in self.jobs) or self._unstorable():
            event.ignore()
            self.leave_study(self.close)
        else:
            self.close_study()
            remember(GEOMETRY, as_text(self.saveGeometry()))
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
        (self.start_page.recording_found or self._open_instead)(path)

    def toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _open_instead(self, path: Path) -> None:
        self._once_finished(self.tasks.running, lambda: self.open(path))

    def enter_study(self, study: Study, blind: bool = False) -> None:
        from .study.session import StudySession  # Kept out of the window's start.

        self._study_session = study_session = StudySession(study, self)
        study_session.page.set_blind(blind)
        self._follow(study_session.tasks)
        study_session.page.changed.connect(self.refresh_actions)
        self._pages.addWidget(study_session.page)
        self.close_review()

    def enter(self, review: Review, recording: Recording) -> None:
        """Show a review that is already open, closing the one on show."""
        from .workspace import Workspace  # Kept out of the window's start.

        self._close_workspace()
        self.statusBar().clearMessage()
        if self._study_session:
            self._study_session.entered(review)
        self._workspace = workspace = Workspace(review, recording, self)
        workspace.session.told.connect(self.tell)
        workspace.session.changed.connect(self.refresh_actions)
        workspace.analyser.changed.connect(self.refresh_actions)
        marks = {
            "synthetic": review.synthetic,
            "blind": is_blind(review),
            "read-only": review.read_only,
        }
        self._pages.addWidget(workspace)
        self._show_page(workspace, review.name + "".join(f" ({m})" for m in marks if marks[m]))
        workspace.resize(self._pages.size())
        workspace.reset_layout()
        workspace.docks.restore()
        workspace.docks.changed.connect(self.refresh_actions)
        note_review(review, workspace.triage.cursor.queue)
        workspace.video.setFocus()
        self.refresh_actions()
        if workspace.analyser.can_analyse:
            workspace.analyser.analyse()

    def _show_page(self, page: QWidget, name: str | None = None) -> None:
        self._pages.setCurrentWidget(page)
        self._study_bar.setVisible(self.on_study)
        self._toolbar.setVisible(page is self._workspace)
        if self._study_session:
            self._study_session.watcher.watch(self.on_study)
            add_button(self._toolbar, "show_study", self.commands, self.commands["open"])
        else:
            self._toolbar.removeAction(self.commands["show_study"])
        self.refresh_actions()
        # Qt reads a lone [*] in a title as its mark for unsaved work.
        self.setWindowTitle(f"{name} — Lidwatch".replace("[*]", "[*][*]") if name else "Lidwatch")

    def tell(self, text: str) -> None:
        self.statusBar().showMessage(text, MESSAGE_MS)

    def _follow(self, tasks: Tasks) -> None:
        tasks.started.connect(self._show_task)
        tasks.changed.connect(self.refresh_actions)

    def _show_task(self, task: Task) -> None:
        self.statusBar().addPermanentWidget(TaskRow(task))

    def refresh_actions(self) -> None:
        for name, action in ACTIONS.items():
            self.commands[name].setEnabled(action.meant_in(self).when(self))
            if action.checked:
                asked = self.has_review or (self.on_study and action.in_study is not None)
                self.commands[name].setChecked(asked and action.checked(self))
        self.settings_row.show_for(self._workspace.review if self._workspace else None)
        self.refreshed.emit()
