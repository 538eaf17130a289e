"""The main window: menus, the status bar, and either the start page or a review's workspace."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow, QStackedWidget

from ..core.agreement.blind import is_blind
from ..core.review.review import Review
from ..core.review.settings import Settings
from ..core.video.recording import Recording
from .actions.action import steerable
from .actions.table import ACTIONS, TOOLBAR
from .bars import fill_menus, fill_toolbar
from .dialogs import choosers
from .dialogs.keys import KeySheet
from .dialogs.messages import ask
from .dialogs.models import ModelsDialog
from .docks import as_text, from_text
from .opener import Opener
from .panels.progress import TaskRow
from .panels.settings import SettingsRow
from .panels.start import StartPage
from .preferences import recall, remember
from .recent import note_review
from .sources.joining import JoinDialog
from .tasks import Task, Tasks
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
        self.tasks = Tasks(self)
        self.tasks.started.connect(self._show_task)
        self.tasks.changed.connect(self.refresh_actions)

        self.commands = {name: action.build(self) for name, action in ACTIONS.items()}
        self.addActions(list(self.commands.values()))
        fill_menus(self.menuBar(), self.commands)
        self._toolbar = self.addToolBar("Tools")
        self._toolbar.setObjectName("main")
        fill_toolbar(self._toolbar, TOOLBAR, self.commands)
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
        self.setCentralWidget(self._pages)
        self.resize((self.screen().availableSize() * 0.94).boundedTo(LARGEST_FIRST_SIZE))
        self.restoreGeometry(from_text(recall(GEOMETRY, "")))
        self.setAcceptDrops(True)
        self.close_review()

    @property
    def has_review(self) -> bool:
        return self._workspace is not None

    @property
    def workspace(self) -> Workspace:
        assert self._workspace, "only actions that need no review are enabled without one"
        return self._workspace

    def open(self, path: Path, out: Path | None = None, fps: float | None = None) -> None:
        """Open a recording or a review folder. A recording's review goes under `out`, if given."""
        self.opener.open(path, out, fps)

    def open_demo(self, folder: Path | None = None) -> None:
        self.opener.open_demo(folder)

    def choose_recording(self) -> None:
        choosers.choose_recording(self, self._open_instead)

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
        """Stop every job and go back to the start page. There is nothing to save."""
        self.tasks.abandon_all()
        if workspace := self._workspace:
            self._workspace = None
            workspace.docks.save()
            note_review(workspace.review, workspace.triage.place.queue)
            workspace.predictions.close()
            workspace.session.close()
            self._pages.removeWidget(workspace)
            workspace.deleteLater()
        self._toolbar.hide()
        self._name(None)
        self.statusBar().clearMessage()
        self.start_page.show_choices()
        self.refresh_actions()

    def leave(self, then: Callable[[], object] = lambda: None) -> None:
        """Close the review and go on, after asking if that would drop unfinished work."""

        def go() -> None:
            self.close_review()
            then()

        if task := self.tasks.unresumable:
            ask(self, "Stop?", f"{task.title} has not finished. Stop it?", "Stop", go)
        else:
            go()

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.tasks.unresumable:
            event.ignore()
            self.leave(self.close)
        else:
            self.close_review()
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
        self.leave(lambda: self.open(path))

    def enter(self, review: Review, recording: Recording) -> None:
        """Show a review that is already open, closing the one on show."""
        self.close_review()
        self._workspace = workspace = Workspace(review, recording, self)
        workspace.session.told.connect(self._tell)
        workspace.session.changed.connect(self.refresh_actions)
        workspace.analyser.changed.connect(self.refresh_actions)
        marks = {
            "synthetic": review.synthetic,
            "blind": is_blind(review),
            "read-only": review.read_only,
        }
        self._name(review.name + "".join(f" ({mark})" for mark in marks if marks[mark]))
        self._toolbar.show()
        self._pages.addWidget(workspace)
        self._pages.setCurrentWidget(workspace)
        workspace.resize(self._pages.size())
        workspace.reset_layout()
        workspace.docks.restore()
        workspace.docks.changed.connect(self.refresh_actions)
        note_review(review, workspace.triage.place.queue)
        workspace.video.setFocus()
        self.refresh_actions()
        if workspace.analyser.can_analyse:
            workspace.analyser.analyse()

    def _name(self, name: str | None) -> None:
        # Qt reads a lone [*] in a title as its mark for unsaved work.
        self.setWindowTitle(f"{name} — Lidwatch".replace("[*]", "[*][*]") if name else "Lidwatch")

    def _tell(self, text: str) -> None:
        self.statusBar().showMessage(text, MESSAGE_MS)

    def _show_task(self, task: Task) -> None:
        self.statusBar().addPermanentWidget(TaskRow(task))

    def refresh_actions(self) -> None:
        for name, action in ACTIONS.items():
            self.commands[name].setEnabled(action.when(self))
            if action.checked:
                self.commands[name].setChecked(self.has_review and action.checked(self))
        self.settings_row.show_for(self._workspace.review if self._workspace else None)
        self.refreshed.emit()
