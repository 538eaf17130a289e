"""The training dialog. It is not modal, and a study goes on when it is closed."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import QDialog, QHBoxLayout, QPushButton, QVBoxLayout, QWidget

from ...core.training import roster
from ..dialogs.choosers import choose_folder
from ..panels.progress import TaskRow
from ..tasks import Task
from ..text import label
from .drives import Drives
from .form import ChoicesForm
from .result import ResultPanel
from .runner import Runner
from .table import DriveTable

if TYPE_CHECKING:
    from ..window import MainWindow

SIZE = QSize(1080, 600)
RESUMES = "This study was stopped part-way. It goes on from the fits that it had finished."
RUNNING = "Close this and go on reviewing if you like: the study does not stop."


class TrainingDialog(QDialog):
    def __init__(self, window: "MainWindow") -> None:
        super().__init__(window)
        self.setWindowTitle("Train a model on my drivers")
        self.setAcceptDrops(True)
        self.resize(SIZE.boundedTo(window.size()))
        self._window = window
        self.drives, self.runner = Drives(window), Runner(self)
        self.table = DriveTable(self.drives)
        self.form = ChoicesForm()
        self.result_panel = ResultPanel()
        self.summary, self.status = label(role="dim"), label(wrap=True)
        self.failure = label(role="failure", wrap=True)
        self.failure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.add_button = _button("&Add a review or folder…", self._ask_for_folder)
        self.folder_button = _button("Add this review's &folder", self._add_neighbours)
        self.remove_button = _button("Remove", self.table.remove_chosen)
        self.stop_button = _button("Stop looking", self.drives.stop_reading)
        self.start_button = _button("&Train", self._start)
        self.start_button.setDefault(True)
        self.finished_button = _button("The study has ended: see how", self.bring_up)
        self.finished_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        window.statusBar().addPermanentWidget(self.finished_button)
        self.finished_button.hide()
        self._lay_out()

        for changed in self.drives.changed, self.form.changed, self.runner.changed:
            changed.connect(self._refresh)
        self.table.selectionModel().selectionChanged.connect(self._refresh)
        self.form.changed.connect(self._say)
        self.drives.refused.connect(self._say)
        self.runner.started.connect(self._show_task)
        self.runner.succeeded.connect(self._ended)
        self.runner.failed.connect(lambda error: self._ended(f"No model was made: {error}"))
        self.runner.cancelled.connect(lambda: self._say("The study was cancelled."))
        self.result_panel.use_button.clicked.connect(self._use)
        window.refreshed.connect(self._follow_window)
        window.closed.connect(self._end)
        self._say()

    def bring_up(self) -> None:
        self.show()
        self.raise_()
        self.activateWindow()

    def add(self, paths: list[Path]) -> None:
        self._say()
        self.drives.add(paths)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.finished_button.hide()
        if not event.spontaneous():
            self.drives.read_again()
            self.table.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.table.setFocus()  # An id that is half typed is stored as its field loses the focus.
        self.form.remember()
        super().hideEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls) and not self.runner.running:
            # Never as a move, after which the file manager would delete them.
            event.setDropAction(Qt.DropAction.CopyAction)
            event.accept()

    def dropEvent(self, event: QDropEvent) -> None:
        paths = [Path(url.toLocalFile()) for url in event.mimeData().urls()]
        event.setDropAction(Qt.DropAction.CopyAction)
        event.accept()
        if not (len(paths) == 1 and self.form.take_table(paths[0])):
            self.add(paths)

    def _lay_out(self) -> None:
        self._listing = QWidget()
        listing = QVBoxLayout(self._listing)
        listing.setContentsMargins(0, 0, 0, 0)
        listing.addLayout(_row(label("Drives", "heading"), None, self.summary))
        listing.addWidget(self.table)
        listing.addLayout(_row(self.add_button, self.folder_button, self.remove_button, None))
        panes = _row(self._listing, self.form)
        panes.setSpacing(20)
        close = _button("Close", self.reject)
        self._foot = _row(self.status, self.stop_button, close, self.start_button)
        self._foot.setStretchFactor(self.status, 1)
        column = QVBoxLayout(self)
        column.setContentsMargins(16, 14, 16, 12)
        column.setSpacing(10)
        column.addLayout(panes, stretch=1)
        column.addWidget(self.result_panel)
        column.addWidget(self.failure)
        column.addLayout(self._foot)

    @property
    def _paths(self) -> list[Path]:
        return self.form.choices.folders_of(self.drives.listed)

    def _refresh(self) -> None:
        choices, running, listed = self.form.choices, self.runner.running, self.drives.listed
        self.drives.scale = choices.scale
        self.table.viewport().update()
        wants, waiting = choices.lacking(), choices.needs_drives and self.drives.activity
        if not waiting:
            wants += choices.lacking_in(listed)
        counts = roster.summary(listed, choices.scale) if listed else ""
        self.summary.setText(counts if choices.needs_drives else "The table stands in for them")
        resumes = not (running or wants) and self.runner.can_resume(choices, self._paths)
        ready = RESUMES if resumes else ""
        self.status.setText(RUNNING if running else waiting or "\n".join(wants) or ready)
        self.start_button.setText("Resume &training" if resumes else "&Train")
        self.start_button.setEnabled(not (running or wants or waiting))
        self.start_button.setVisible(not running)
        self.stop_button.setVisible(bool(waiting) and self.drives.reading)
        self.form.setEnabled(not running)
        self._listing.setEnabled(choices.needs_drives and not running)
        self.remove_button.setEnabled(bool(self.table.chosen))
        folder = self.drives.open_folder
        self.folder_button.setVisible(folder is not None)
        self._show_result()

    def _show_result(self) -> None:
        outcome, panel, window = self.runner.outcome, self.result_panel, self._window
        panel.setVisible(outcome is not None)
        if not outcome:
            return
        panel.show_outcome(self.runner.title, outcome)
        predictions = window.workspace.predictions if window.has_review else None
        if predictions and outcome.key in predictions.in_use:
            state = "is in use in this review"
        elif not (predictions and predictions.can_choose):
            state = "can be used once a review is open for editing"
        else:
            state = ""
        panel.use_button.setEnabled(not state)
        about = f"The last study's model, {outcome.key}, {state or 'is among the predictors'}."
        panel.note.setText(about if outcome.key else "")

    def _follow_window(self) -> None:
        self.drives.follow_open_review()
        if self.isVisible():
            self._refresh()

    def _say(self, failure: str = "") -> None:
        self.failure.setText(failure)
        self.failure.setVisible(bool(failure))
        self._refresh()

    def _ask_for_folder(self) -> None:
        choose_folder(self, "Add a review, or a folder of them", lambda path: self.add([path]))

    def _add_neighbours(self) -> None:
        if folder := self.drives.open_folder:
            self.add([folder.parent])
            self.table.setFocus()

    def _start(self) -> None:
        self._say()
        self.form.remember()
        self.runner.start(self.form.choices, self._paths)

    def _show_task(self, task: Task) -> None:
        self.progress = TaskRow(task)
        self.progress.cancel.setAutoDefault(False)
        self.progress.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._foot.insertWidget(1, self.progress)
        self._window.statusBar().addPermanentWidget(TaskRow(task))

    def _ended(self, failure: str = "") -> None:
        """It does not come up by itself, since it would take the keys from a hand at work."""
        self._say(failure)
        self.finished_button.setVisible(not self.isVisible())

    def _use(self) -> None:
        if self.runner.outcome:
            self._window.workspace.predictions.choose(self.runner.outcome.key)
            self.reject()

    def _end(self) -> None:
        self.reject()
        self.drives.close()
        self.runner.close()


def _button(text: str, pressed: Callable[[], object]) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: pressed())
    return button


def _row(*widgets: QWidget | None) -> QHBoxLayout:
    """None takes up the slack."""
    row = QHBoxLayout()
    row.setSpacing(8)
    for widget in widgets:
        if widget:
            row.addWidget(widget)
        else:
            row.addStretch()
    return row
