"""The training dialog. It is not modal, and an experiment goes on when it is closed."""

from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices, QDragEnterEvent, QDropEvent, QHideEvent, QShowEvent
from PySide6.QtWidgets import (
    QDialog,
    QFrame,
    QHBoxLayout,
    QMainWindow,
    QPushButton,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ....core.training import drive_list
from ....core.training.experiment import ExperimentResult
from ....core.utils import format_count
from ...session import Analyser, PredictionController, Session
from ...widgets import Steps, Task, TaskProgress, choose_folder, find_dialog_room, make_label
from .drives import TrainingDrivesModel, TrainingDrivesView
from .form import TrainingForm
from .runner import ExperimentRunner

BETTER = "beats the baseline"
NO_BETTER = "does not beat the baseline, so do not rely on it"
EYES_BETTER, EYES_NO_BETTER = "beats the default classifier", "is no better than the default"
SIZE = QSize(1080, 600)
RESUMES = "This experiment was stopped part-way. It resumes from the fits that it had finished."
RUNNING = "You can close this and go on reviewing: the experiment keeps running."


class ResultPanel(QFrame):
    """The last experiment's headline, with buttons for its report and its model."""

    def __init__(self) -> None:
        super().__init__()
        self._report = Path()
        self.verdict = make_label(role="large")
        self.headline = make_label(wrap=True)
        self.note = make_label(role="dim", wrap=True)
        for text in self.headline, self.note:
            text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.report_button = QPushButton("Open the &report", autoDefault=False)
        self.folder_button = QPushButton("Show its folder", autoDefault=False)
        self.folder_button.setToolTip(
            "It holds the tables as CSV. Earlier experiments are beside it."
        )
        self.use_button = QPushButton(autoDefault=False)
        self.report_button.clicked.connect(lambda: self._open(self._report))
        self.folder_button.clicked.connect(lambda: self._open(self._report.parent))

        buttons = QHBoxLayout()
        buttons.addWidget(self.note, stretch=1)
        for button in self.folder_button, self.report_button, self.use_button:
            buttons.addWidget(button)
        column = QVBoxLayout(self)
        column.setContentsMargins(12, 8, 12, 10)
        column.addWidget(self.verdict)
        column.addWidget(self.headline)
        column.addLayout(buttons)

    def show_outcome(self, title: str, outcome: ExperimentResult, eyes: bool) -> None:
        """Show the result of an eye classifier if `eyes`, and else that of a predictor."""
        if outcome.report == self._report:
            return
        self._report = outcome.report
        self.setObjectName("prompt" if outcome.beats_baseline else "notice")
        self.style().unpolish(self)
        self.style().polish(self)
        better, no_better = (EYES_BETTER, EYES_NO_BETTER) if eyes else (BETTER, NO_BETTER)
        self.verdict.setText(f"{title}: {better if outcome.beats_baseline else no_better}")
        count = format_count(len(outcome.warnings), "warning")
        self.headline.setText(
            f"{outcome.headline} The report has {count}." if outcome.warnings else outcome.headline
        )
        use = "&Use it and re-run" if eyes else "&Use it in the plots"
        self.use_button.setText(use if outcome.beats_baseline else f"{use} anyway")
        self.use_button.setVisible(bool(outcome.key))

    def _open(self, path: Path) -> None:
        if not (path.exists() and QDesktopServices.openUrl(QUrl.fromLocalFile(path))):
            self.note.setText(f"Could not open {path}")


class TrainingDialog(QDialog):
    """The drives, the options, the progress and the result of an experiment."""

    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self.setWindowTitle("Train a model on my drivers")
        self.setAcceptDrops(True)
        self.resize(SIZE.boundedTo(window.size()).boundedTo(find_dialog_room(self)))
        self._status_bar = window.statusBar()
        self._predictions: PredictionController | None = None
        self._analyser: Analyser | None = None

    def build(self) -> Steps[None]:
        """Create the contents. Nothing else may be called before this has ended."""
        self.drives, self.runner = TrainingDrivesModel(self), ExperimentRunner(self)
        self.table = TrainingDrivesView(self.drives)
        yield
        self.form = TrainingForm()
        yield
        self.result_panel = ResultPanel()
        self.summary, self.status = make_label(role="dim"), make_label(wrap=True)
        self.failure = make_label(role="failure", wrap=True)
        self.failure.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.add_button = _make_button("&Add a review or folder…", self._ask_for_folder)
        self.folder_button = _make_button("Add this review's &folder", self._add_neighbours)
        self.remove_button = _make_button("Remove", self.table.remove_selected)
        self.stop_button = _make_button("Stop searching", self.drives.stop_reading)
        self.start_button = _make_button("&Train", self._start)
        self.start_button.setDefault(True)
        self.finished_button = _make_button("Training has ended: show the result", self.bring_up)
        self.finished_button.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self._status_bar.addPermanentWidget(self.finished_button)
        self.finished_button.hide()
        self._lay_out()
        yield

        for changed in self.drives.changed, self.form.changed, self.runner.changed:
            changed.connect(self._refresh)
        self.table.selectionModel().selectionChanged.connect(self._refresh)
        self.form.changed.connect(self._show_failure)
        self.drives.failed.connect(self._show_failure)
        self.runner.started.connect(self._show_task)
        self.runner.succeeded.connect(self._ended)
        self.runner.failed.connect(lambda error: self._ended(f"No model was made: {error}"))
        self.runner.cancelled.connect(lambda: self._show_failure("The experiment was cancelled."))
        self.result_panel.use_button.clicked.connect(self._use)
        self._show_failure()

    def bring_up(self) -> None:
        """Show the dialog in front of the window."""
        self.show()
        self.raise_()
        self.activateWindow()

    def add(self, paths: list[Path]) -> None:
        """Add reviews, or folders that hold them, to the list of drives."""
        self._show_failure()
        self.drives.add(paths)

    def set_open_review(
        self, session: Session | None, predictions: PredictionController | None
    ) -> None:
        """Follow the review in the window. Call this whenever it is opened, changed or closed."""
        self._predictions = predictions
        self._analyser = session.findChild(Analyser) if session else None
        self.drives.set_open_review(session)
        if self.isVisible():
            self._refresh()

    def shut_down(self) -> None:
        """Stop the experiment and store any typed ids, as the window closes."""
        self.reject()
        self.drives.close()
        self.runner.close()

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.finished_button.hide()
        if not event.spontaneous():
            self.drives.read_again()
            self.table.setFocus()

    def hideEvent(self, event: QHideEvent) -> None:
        self.table.setFocus()  # An id that is half typed is stored as its field loses the focus.
        self.form.save()
        super().hideEvent(event)

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        urls = event.mimeData().urls()
        if urls and all(url.isLocalFile() for url in urls) and not self.runner.running:
            # Never accept a move, after which the file manager would delete the originals.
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
        listing.addLayout(_make_row(make_label("Drives", "heading"), None, self.summary))
        listing.addWidget(self.table)
        listing.addLayout(_make_row(self.add_button, self.folder_button, self.remove_button, None))
        # On a small screen there is no room for both the advanced options and a result.
        options = QScrollArea(widgetResizable=True)
        options.setFrameShape(QFrame.Shape.NoFrame)
        options.setWidget(self.form)
        options.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        options.setFixedWidth(self.form.width() + options.verticalScrollBar().sizeHint().width())
        options.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        panes = _make_row(self._listing, options)
        panes.setSpacing(20)
        close = _make_button("Close", self.reject)
        self._foot = _make_row(self.status, self.stop_button, close, self.start_button)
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
        return self.form.choices.select_folders(self.drives.listed)

    def _refresh(self) -> None:
        choices, running, listed = self.form.choices, self.runner.running, self.drives.listed
        self.drives.labels = choices.needed_labels
        self.table.viewport().update()
        problems, waiting = (
            choices.check_requirements(),
            choices.needs_drives and self.drives.activity,
        )
        if not waiting:
            problems += choices.check_drives(listed)
        counts = drive_list.summarise_drives(listed, choices.needed_labels) if listed else ""
        self.summary.setText(counts if choices.needs_drives else "The table is used instead")
        resumes = not (running or problems) and self.runner.can_resume(choices, self._paths)
        ready = RESUMES if resumes else ""
        self.status.setText(RUNNING if running else waiting or "\n".join(problems) or ready)
        self.start_button.setText("Resume &training" if resumes else "&Train")
        self.start_button.setEnabled(not (running or problems or waiting))
        self.start_button.setVisible(not running)
        self.stop_button.setVisible(bool(waiting) and self.drives.reading)
        self.form.setEnabled(not running)
        self._listing.setEnabled(choices.needs_drives and not running)
        self.remove_button.setEnabled(bool(self.table.selected_rows))
        folder = self.drives.open_folder
        self.folder_button.setVisible(folder is not None)
        self._show_result()

    def _show_result(self) -> None:
        outcome, panel, predictions = self.runner.outcome, self.result_panel, self._predictions
        panel.setVisible(outcome is not None)
        if not outcome:
            return
        eyes, analyser = self.runner.trained_eyes, self._analyser
        panel.show_outcome(self.runner.title, outcome, eyes)
        if eyes:
            in_use = analyser and analyser.classifier_key == outcome.key
            can_use = analyser and analyser.configurable
        else:
            in_use = predictions and outcome.key in predictions.in_use
            can_use = predictions and predictions.can_choose
        if in_use:
            state = "is in use in this review"
        elif not can_use:
            state = "can be used once a review is open for editing"
        else:
            state = ""
        panel.use_button.setEnabled(not state)
        state = state or f"is among the {'eye classifiers' if eyes else 'sleepiness models'}"
        about = f"The last experiment's model, {outcome.key}, {state}."
        panel.note.setText(about if outcome.key else "")

    def _show_failure(self, failure: str = "") -> None:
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
        self._show_failure()
        self.form.save()
        self.runner.start(self.form.choices, self._paths)

    def _show_task(self, task: Task) -> None:
        self.progress = TaskProgress(task)
        self.progress.cancel.setAutoDefault(False)
        self.progress.cancel.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._foot.insertWidget(1, self.progress)
        self._status_bar.addPermanentWidget(TaskProgress(task))

    def _ended(self, failure: str = "") -> None:
        """Show the result, or else offer a button: popping up would steal the keyboard."""
        self._show_failure(failure)
        self.finished_button.setVisible(not self.isVisible())

    def _use(self) -> None:
        if not (outcome := self.runner.outcome):
            return
        if self.runner.trained_eyes and self._analyser:
            self._analyser.use_classifier(outcome.key)
        elif self._predictions:
            self._predictions.choose(outcome.key)
        self.reject()


def _make_button(text: str, pressed: Callable[[], object]) -> QPushButton:
    button = QPushButton(text, autoDefault=False)
    button.clicked.connect(lambda: pressed())
    return button


def _make_row(*widgets: QWidget | None) -> QHBoxLayout:
    """Lay widgets out in a row, where None is a stretch."""
    row = QHBoxLayout()
    row.setSpacing(8)
    for widget in widgets:
        if widget:
            row.addWidget(widget)
        else:
            row.addStretch()
    return row
