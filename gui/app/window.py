"""The main window: the menus and bars around the pages, file drops, and quitting."""

from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QCloseEvent, QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QMainWindow

from ..widgets import (
    CommandRegistry,
    Commands,
    Steps,
    Tasks,
    Toast,
    from_base64,
    read_preference,
    show_unexpected_error,
    to_base64,
    write_preference,
)
from .bars import StatusBar, Toolbars, fill_menu_bar
from .command_search import CommandSearch
from .command_table import MENUS
from .key_sheet import KeySheet
from .late_imports import import_training
from .navigator import Navigator
from .opener import Opener

if TYPE_CHECKING:
    from ..dialogs.training import TrainingDialog

MAX_DEFAULT_SIZE = QSize(1800, 1050)
GEOMETRY_KEY = "window"
KEY_IGNORED = "Key ignored: the row was not on screen yet. Check which row you are on."


class MainWindow(QMainWindow):
    """Connects the pages to the menus, the toolbars and the status bar."""

    def __init__(self) -> None:
        super().__init__()
        registry = CommandRegistry(MENUS, self)
        self.commands = commands = Commands(registry)
        self.tasks = Tasks(self)
        """The background jobs of the open review, and of opening one."""
        self._training: TrainingDialog | None = None
        self._building = Tasks(self)

        fill_menu_bar(self.menuBar(), commands)
        self._toolbars = Toolbars(self, commands)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        self.status = StatusBar(commands)
        self.setStatusBar(self.status)
        self.navigator = navigator = Navigator(self.tasks, commands)
        self.setCentralWidget(navigator)
        self.opener = Opener(navigator, self.tasks, self)
        self.toast = Toast(self)

        self._bind_commands()
        registry.refreshed.connect(self._follow_review)
        navigator.page_changed.connect(self._follow_page)
        navigator.open_requested.connect(self.opener.confirm_and_open)
        navigator.message.connect(self.status.show_message)
        navigator.task_started.connect(self.status.show_task)
        navigator.key_too_early.connect(self._warn_key_ignored)

        self.resize((self.screen().availableSize() * 0.94).boundedTo(MAX_DEFAULT_SIZE))
        self.restoreGeometry(from_base64(read_preference(GEOMETRY_KEY, "")))
        self.setAcceptDrops(True)
        navigator.start_page.show_choices()

    def open(self, path: Path, out: Path | None = None, fps: float | None = None) -> None:
        """Open a recording, a review or a study in the background, as `Opener.open` does."""
        self.opener.open(path, out, fps)

    def closeEvent(self, event: QCloseEvent) -> None:
        if self.navigator.find_unsaved_work():
            event.ignore()
            self.navigator.leave_study(self.close)
            return
        self.navigator.close_study()
        write_preference(GEOMETRY_KEY, to_base64(self.saveGeometry()))
        self._building.abandon_all()
        if self._training:
            self._training.shut_down()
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
        workspace = self.navigator.workspace
        if found := self.navigator.start_page.recording_found:
            found(path)
        elif not (workspace and workspace.attachments.offer(path)):
            self.opener.confirm_and_open(path)

    def _bind_commands(self) -> None:
        bind = self.commands.bind
        self.opener.bind_commands(self.commands)
        bind("quit", self.close)
        bind("full_screen", self._toggle_full_screen)
        bind("keys", lambda: KeySheet(self.commands, self).open())
        bind("search", lambda: CommandSearch(self.commands, self).open())
        bind("train", self._show_training, enabled=lambda: not self.navigator.blind)
        # An open review overrides these two, so that a model can be chosen for it.
        bind("models", partial(self._show_models, predictors=False))
        bind("predictors", partial(self._show_models, predictors=True))

    def _toggle_full_screen(self) -> None:
        self.setWindowState(self.windowState() ^ Qt.WindowState.WindowFullScreen)

    def _show_models(self, *, predictors: bool) -> None:
        from ..dialogs import show_models  # Imported late, to keep start-up fast.

        show_models(self, self.tasks, None, None, predictors=predictors)

    def _show_training(self) -> None:
        # There is one for the window's lifetime, because training goes on while it is closed.
        if self._training:
            self._bring_up_training(self._training)
        elif not self._building.running:
            task = self._building.start_steps("Opening", self._build_training())
            task.succeeded.connect(self._bring_up_training)
            task.failed.connect(show_unexpected_error)

    def _build_training(self) -> Steps["TrainingDialog"]:
        yield from import_training()
        from ..dialogs.training import TrainingDialog

        dialog = TrainingDialog(self)
        yield from dialog.build()
        return dialog

    def _bring_up_training(self, dialog: "TrainingDialog") -> None:
        self._training = dialog
        self._follow_review()
        study_session = self.navigator.study_session
        if study_session and not dialog.drives.listed:
            dialog.add([study_session.study.home])
        dialog.bring_up()

    def _follow_page(self, title: str) -> None:
        navigator = self.navigator
        self._toolbars.show_for(
            on_review=navigator.on_review,
            on_study=navigator.on_study,
            has_study=navigator.has_study,
        )
        title = title.replace("[*]", "[*][*]")  # Qt reads a lone [*] as its mark for unsaved work.
        self.setWindowTitle(f"{title} — Lidwatch" if title else "Lidwatch")

    def _follow_review(self) -> None:
        """Update the parts that show the open review but outlive it."""
        workspace = self.navigator.workspace
        self.status.settings_row.show_for(workspace.session.review.state if workspace else None)
        if self._training and workspace:
            self._training.set_open_review(workspace.session, workspace.predictions)
        elif self._training:
            self._training.set_open_review(None, None)

    def _warn_key_ignored(self) -> None:
        self.status.show_message(KEY_IGNORED)
        if workspace := self.navigator.workspace:
            workspace.flash(self.toast, KEY_IGNORED)
        else:
            self.toast.flash(KEY_IGNORED, self.navigator)
