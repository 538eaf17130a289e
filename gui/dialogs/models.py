"""List the classifiers and sleepiness models; use, import, export or remove them."""

from collections import Counter
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QDialog,
    QHBoxLayout,
    QListWidget,
    QListWidgetItem,
    QPlainTextEdit,
    QPushButton,
    QTabBar,
    QVBoxLayout,
    QWidget,
)

from ...core.review import ORS_ESTIMATE, ModelEntry, ModelSource, ModelStore
from ...core.review.model_store import SHIPPED
from ...core.utils import MODEL_SUFFIX, LidwatchError, ModelCard
from ..session import Analyser, PredictionController
from ..widgets import FAILURE, Tasks, ask_to_confirm, file_choosers, find_dialog_room, make_label

FILTER = f"Lidwatch models (*{MODEL_SUFFIX});;All files (*)"
MISSING_MODEL = (
    "This review uses the model, but it is not on this machine. Import it, or stop using it."
)

Listing = tuple[list[ModelEntry], str | None, str]
"""The entries, the key to select, and a message that says what was done."""


class ModelsDialog(QDialog):
    """The model store in two tabs, with the selected model's card."""

    def __init__(
        self,
        parent: QWidget,
        tasks: Tasks,
        analyser: Analyser | None,
        predictions: PredictionController | None,
        predictors: bool,
    ) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Models")
        self.resize(find_dialog_room(self).boundedTo(QSize(880, 500)))
        self._store, self._tasks = ModelStore(), tasks
        self._analyser = analyser if analyser and analyser.configurable else None
        self._predictions = predictions
        self._all: list[ModelEntry] = []
        self.entries: list[ModelEntry] = []
        """The entries of the current tab."""
        self._columns = predictions.in_use if predictions else {}
        self._missing = {each.key: each for each in predictions.missing} if predictions else {}
        self._used = {analyser.classifier_key if analyser else None, *self._columns}
        if predictions and predictions.estimating:
            self._used.add(ORS_ESTIMATE.key)

        self.tabs = QTabBar(drawBase=False, expanding=False)
        self.tabs.addTab("&Classifiers")
        self.tabs.addTab("&Sleepiness models")
        self.tabs.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.tabs.setCurrentIndex(predictors)
        self.list = QListWidget()
        self.list.setAccessibleName("Models")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setWordWrap(True)
        self.list.setTextElideMode(Qt.TextElideMode.ElideNone)
        self.advanced = QCheckBox("Advanced: show the classifiers for research")
        self.advanced.setChecked(not self._used.isdisjoint(SHIPPED))
        self.advanced.toggled.connect(lambda: self._list(None))
        self.card = QPlainTextEdit(readOnly=True, tabChangesFocus=True)
        self.card.setAccessibleName("Card")
        self.card.setPlaceholderText("Loading…")
        self.note = make_label(role="dim", wrap=True)
        self.failure = make_label(role="failure", wrap=True)
        self.failure.hide()
        self._buttons = QHBoxLayout()
        self.import_button = self._add_button("Import…", self._ask_to_import)
        self.export_button = self._add_button("Export…", self._ask_to_export)
        self.remove_button = self._add_button("Remove…", self._ask_to_remove)
        self._buttons.addWidget(self.note, stretch=1)
        self._add_button("Close", self.reject)
        self.use_button = self._add_button("Use", self._use_selected)
        self.use_button.setDefault(True)

        panes = QHBoxLayout()
        listing = QVBoxLayout()
        listing.addWidget(self.list)
        listing.addWidget(self.advanced)
        panes.addLayout(listing, stretch=1)
        panes.addWidget(self.card, stretch=1)
        layout = QVBoxLayout(self)
        layout.addWidget(self.tabs)
        layout.addLayout(panes)
        layout.addWidget(self.failure)
        layout.addLayout(self._buttons)

        self.list.currentRowChanged.connect(self._show_card)
        self.list.itemDoubleClicked.connect(lambda _: self.use_button.click())
        self.tabs.currentChanged.connect(lambda _: self._list(None))
        self._show_card()
        self._update_store(lambda: None)

    @property
    def selected(self) -> ModelEntry:
        return self.entries[self.list.currentRow()]

    def import_file(self, path: Path) -> None:
        self._update_store(lambda: self._store.import_file(path), f"Imported {path.name}")

    def export_to(self, path: Path) -> None:
        key = self.selected.key
        self._update_store(lambda: self._store.export(key, path) or key, f"Exported to {path.name}")

    def _ask_to_import(self) -> None:
        file_choosers.choose_file(self, "Import a model", FILTER, self.import_file)

    def _ask_to_export(self) -> None:
        name = f"{self.selected.key}{MODEL_SUFFIX}"
        file_choosers.choose_new_file(self, "Export the model", name, FILTER, self.export_to)

    def _ask_to_remove(self) -> None:
        key = self.selected.key
        consequence = "The states that it made stay in their reviews."
        if self.selected.target:
            consequence = "Reviews that use it will have no predictions from it."
        question = f"Remove {key} permanently? {consequence}"

        def remove() -> None:
            self._update_store(lambda: self._store.remove(key), f"Removed {key}")

        ask_to_confirm(self, "Remove the model?", question, "Remove", remove)

    def _use_selected(self) -> None:
        entry = self.selected
        if entry.target is None and self._analyser:
            self._analyser.use_classifier(entry.key)
        elif self._predictions and entry is ORS_ESTIMATE:
            self._predictions.drop()
        elif self._predictions and (column := self._column_of(entry)):
            self._predictions.drop(column)
        elif self._predictions:
            self._predictions.choose(entry.key)
        self.accept()

    def _column_of(self, entry: ModelEntry) -> str | None:
        """Return the column that a predictor fills, if the review uses it."""
        if entry.error and entry.target:
            return self._missing[entry.key].column
        return self._columns.get(entry.key)

    def _update_store(self, change: Callable[[], str | None], done: str = "") -> None:
        """Change the store and list it again, in the background."""
        store = self._store

        def listing() -> Listing:
            key = change()
            return store.entries(), key, done

        task = self._tasks.call("Loading the models", listing)
        task.succeeded.connect(self._fill)
        task.failed.connect(self._fail)

    def _fill(self, listing: Listing) -> None:
        stored, key, done = listing
        self.card.setPlaceholderText("")
        usable = {entry.key for entry in stored if not entry.error}
        self._all = [ORS_ESTIMATE, *stored] + [
            ModelEntry(
                each.key,
                ModelCard(each.name, "", "", date=""),
                ModelSource.MISSING,
                MISSING_MODEL,
                each.target,
            )
            for each in self._missing.values()
            if each.key not in usable
        ]
        for entry in stored:
            if entry.key == key:
                self.tabs.setCurrentIndex(entry.target is not None)
        self._list(key)
        self.note.setText(done)
        self.failure.hide()

    def _list(self, key: str | None) -> None:
        self.list.clear()
        predictors = bool(self.tabs.currentIndex())
        self.entries = [each for each in self._all if (each.target is not None) == predictors]
        self.advanced.setVisible(not predictors)
        if not self.advanced.isChecked():
            self.entries = [each for each in self.entries if each.key not in SHIPPED]
        namesakes = Counter((each.card.name, each.source) for each in self.entries)
        for entry in self.entries:
            status = "unusable" if entry.error else "in use" if entry.key in self._used else ""
            role = entry.role if entry.target and not entry.error else ""
            about = " · ".join(filter(None, (entry.source, role, status)))
            lines = [f"{entry.card.name}  ({about})", entry.advice]
            if namesakes[entry.card.name, entry.source] > 1:
                lines.insert(1, f"{entry.key} {entry.card.date}")
            item = QListWidgetItem("\n".join(lines).strip(), self.list)
            if entry.error:
                item.setForeground(FAILURE)
        keys = [entry.key for entry in self.entries]
        preferred = [key] if key in keys else [each for each in keys if each in self._used]
        self.list.setCurrentRow(keys.index(preferred[0]) if preferred else 0)

    def _fail(self, error: LidwatchError) -> None:
        self.note.clear()
        self.card.setPlaceholderText("")
        self.failure.setText(str(error))
        self.failure.show()

    def _show_card(self) -> None:
        entry = self.selected if self.list.currentRow() >= 0 else None
        usable = entry is not None and not entry.error
        source = entry.source if entry else None
        self.card.setPlainText(entry.description if entry else "")
        stops = bool(entry and self._column_of(entry))
        self.use_button.setText("Stop using" if stops else "Use")
        if entry and entry.target:
            can_choose = bool(self._predictions and self._predictions.can_choose)
            self.use_button.setEnabled(can_choose)
        else:
            self.use_button.setEnabled(usable and self._analyser is not None)
        self.export_button.setEnabled(usable and source is not ModelSource.BUILT_IN)
        self.remove_button.setEnabled(source is ModelSource.USER)

    def _add_button(self, text: str, pressed: Callable[[], object]) -> QPushButton:
        button = QPushButton(text, autoDefault=False)
        button.clicked.connect(lambda: pressed())
        self._buttons.addWidget(button)
        return button


def show_models(
    parent: QWidget,
    tasks: Tasks,
    analyser: Analyser | None,
    predictions: PredictionController | None,
    *,
    predictors: bool = False,
) -> None:
    """Open the dialog, on the predictors' tab if asked. The controllers are None with no review."""
    ModelsDialog(parent, tasks, analyser, predictions, predictors).open()
