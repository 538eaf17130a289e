"""Retrain the eye classifier on the reviewer's corrections, then accept or discard the result."""

from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import (
    QDialogButtonBox,
    QGridLayout,
    QLineEdit,
    QListWidget,
    QWidget,
)

from ...core.review import ModelStore
from ...core.training.corrections import (
    HEADINGS,
    HELD_OUT_NOTE,
    RetrainingComparison,
    RetrainingResult,
    retrain_classifier,
)
from ...core.utils import LidwatchError
from ..session import Analyser, Session
from ..widgets import FormDialog, Tasks, choose_folder, make_label

Role = QDialogButtonBox.ButtonRole
TITLE = "Retrain from my corrections"
EXPLANATION = (
    "Lidwatch learns from the frames that you corrected or confirmed in these reviews,"
    " and from what you rejected as looking down."
    " Nothing changes until you have seen the result and accepted it."
)


class RetrainDialog(FormDialog):
    """Asks which reviews to learn from."""

    def __init__(self, folder: Path, parent: QWidget) -> None:
        super().__init__(parent, TITLE)
        self.folders = [folder]
        self.list = QListWidget()
        self.list.setTextElideMode(Qt.TextElideMode.ElideLeft)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.addItem(f"This review ({folder.name})")
        add = self.buttons.addButton("Add a review…", Role.ResetRole)
        add.clicked.connect(lambda: choose_folder(self, "Add a review folder", self.add))
        self.remove_button = self.buttons.addButton("Remove", Role.ResetRole)
        self.remove_button.setEnabled(False)
        self.remove_button.clicked.connect(self._remove)
        self.list.currentRowChanged.connect(lambda row: self.remove_button.setEnabled(row > 0))
        self.column.addWidget(make_label(EXPLANATION, wrap=True))
        self.column.addWidget(self.list)
        self.retrain_button = self.add_buttons("Retrain")

    def add(self, folder: Path) -> None:
        if folder not in self.folders:
            self.folders.append(folder)
            self.list.addItem(str(folder))

    def _remove(self) -> None:
        del self.folders[self.list.currentRow()]
        self.list.takeItem(self.list.currentRow())


class RetrainResultDialog(FormDialog):
    """Compares the retrained classifier with the current one, and asks for a name.

    It opens by itself, perhaps while the user is typing, so Enter presses neither button.
    """

    def __init__(self, retraining: RetrainingResult, parent: QWidget) -> None:
        super().__init__(parent, TITLE)
        comparison = retraining.comparison
        role = "key" if comparison.better else "failure"
        self.verdict = make_label(comparison.verdict, role, wrap=True)
        self.column.addWidget(self.verdict)
        self.column.addLayout(_make_table(comparison))
        self.column.addWidget(make_label(HELD_OUT_NOTE, "dim", wrap=True))
        for remark in comparison.remarks:
            self.column.addWidget(make_label(remark, wrap=True))
        self._suggested = retraining.suggested_name
        self.name_field = QLineEdit(placeholderText=self._suggested)
        self.form.addRow("Name", self.name_field)
        self.column.addLayout(self.form)
        self.discard_button = self.buttons.addButton("Discard", Role.RejectRole)
        verb = "Accept" if comparison.safe else "Accept, though it may miss sleep"
        self.accept_button = self.buttons.addButton(verb, Role.ActionRole)
        self.accept_button.clicked.connect(self.accept)
        for button in self.discard_button, self.accept_button:
            button.setAutoDefault(False)
        self.column.addWidget(self.buttons)

    @property
    def name(self) -> str:
        return self.name_field.text().strip() or self._suggested


def _make_table(comparison: RetrainingComparison) -> QGridLayout:
    grid = QGridLayout()
    grid.setVerticalSpacing(6)
    rows = [(name, *(f"{count:,}" for count in counts)) for name, *counts in comparison.rows]
    for row, texts in enumerate([HEADINGS, *rows]):
        for column, text in enumerate(texts):
            side = Qt.AlignmentFlag.AlignRight if column else Qt.AlignmentFlag.AlignLeft
            grid.addWidget(make_label(text, "" if row else "heading"), row, column, side)
    return grid


class Retrainer:
    """Runs the two dialogs and the training between them, and switches to an accepted model."""

    def __init__(self, session: Session, tasks: Tasks, analyser: Analyser, parent: QWidget) -> None:
        self._session = session
        self._tasks = tasks
        self._analyser = analyser
        self._parent = parent

    def retrain(self) -> None:
        dialog = RetrainDialog(self._session.review.folder, self._parent)
        dialog.accepted.connect(lambda: self._start(dialog.folders))
        dialog.open()

    def _start(self, folders: list[Path]) -> None:
        task = self._tasks.start("Retraining", retrain_classifier(folders))
        task.succeeded.connect(lambda retraining: self._show_result(retraining))
        task.cancelled.connect(lambda: self._session.message.emit("Retraining cancelled"))
        task.failed.connect(lambda error: self._session.failed.emit(f"Not retrained. {error}"))

    def _show_result(self, retraining: RetrainingResult) -> None:
        dialog = RetrainResultDialog(retraining, self._parent)
        dialog.accepted.connect(lambda: self._accept(retraining, dialog.name))
        dialog.rejected.connect(lambda: self._session.message.emit("Retrained model discarded"))
        dialog.open()

    def _accept(self, retraining: RetrainingResult, name: str) -> None:
        try:
            key = ModelStore().add(retraining.to_model_file(name))
        except LidwatchError as error:
            self._session.failed.emit(f"The model was not saved. {error}")
            self._show_result(retraining)
            return
        self._analyser.use_classifier(key)
