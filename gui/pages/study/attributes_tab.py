"""The study's tab of attributes: a row for each driver, with that driver's drives under it."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QHBoxLayout, QPushButton, QTableView, QVBoxLayout, QWidget

from ....core.study import AttributeTable, Drive, DriveAttributes, Subject, get_metric
from ....core.study.groups import DRIVER, Grouping
from ....core.utils import LidwatchError
from ...widgets import (
    DIM,
    FAINT,
    TEXT,
    Index,
    InputDialog,
    Role,
    TableModel,
    ask_to_confirm,
    make_label,
    preserve_scroll,
)

TITLES = "Driver", "Drive"
EXPLANATION = (
    "Attributes such as shift, route, vehicle, glasses or hours awake group and filter the whole"
    " study. A driver's value holds for each drive that has none of its own."
)
Change = Callable[[AttributeTable], AttributeTable]


class _Row(NamedTuple):
    subject: Subject
    drive: int | None
    """An index into the attributes' drives, or None in a driver's own row."""


class AttributesModel(TableModel):
    edited = Signal(int, int, str)

    def __init__(self, parent: QWidget) -> None:
        super().__init__(TITLES, parent)
        self.attributes = DriveAttributes(AttributeTable(), [])
        self.rows: list[_Row] = []

    def set_drives(self, attributes: DriveAttributes, listed: Sequence[Drive]) -> None:
        drives, kept, rows = attributes.drives, set(listed), []
        drivers = Grouping.from_texts(DRIVER, [get_metric(d, "driver_id") or "" for d in drives])
        for drive in drivers.of_drive.argsort(kind="stable").tolist():
            if drives[drive] in kept:
                driver_id = drivers.labels[drivers.of_drive[drive]]
                if driver_id and not (rows and rows[-1].subject.driver_id == driver_id):
                    rows.append(_Row(Subject(driver_id), None))
                rows.append(_Row(Subject(driver_id, drives[drive].name), drive))
        self.attributes, self.rows = attributes, rows
        self.titles = [*TITLES, *attributes.table.names]
        self.reset_rows(len(rows))

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() >= len(TITLES) else flags

    def data(self, index: Index, role: int = 0) -> Any:
        (subject, drive), column = self.rows[index.row()], index.column()
        name, attributes = self.titles[column], self.attributes
        if column < len(TITLES):
            text = subject[column] or ("all drives" if column else "")
            colour = TEXT if (drive is None) != bool(column) else DIM
        elif drive is None:
            text, colour = attributes.of_drivers.get(subject.key[0], {}).get(name, ""), TEXT
        else:
            text = attributes.values[name][drive]
            colour = TEXT if name in attributes.own[drive] else FAINT
        values = {Role.DisplayRole: text, Role.EditRole: text, Role.ForegroundRole: colour}
        return values.get(Role(role))

    def setData(self, index: Index, value: Any, role: int = 0) -> bool:
        self.edited.emit(index.row(), index.column(), " ".join(str(value).split()))
        return True


class _CellTable(QTableView):
    cleared = Signal()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        editing = self.state() == QTableView.State.EditingState
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and not editing:
            self.edit(self.currentIndex())
        elif event.key() in (Qt.Key.Key_Delete, Qt.Key.Key_Backspace):
            self.cleared.emit()
        else:
            super().keyPressEvent(event)


class AttributesTab(QWidget):
    """Shows the listed drives' attributes, and asks for changes to them."""

    def __init__(self, change: Callable[[Change], object], parent: QWidget) -> None:
        """`change` applies a function to the stored table. It may raise `LidwatchError`."""
        super().__init__(parent)
        self._change = change
        self.model = AttributesModel(self)
        self.table = table = _CellTable(wordWrap=False)
        table.setObjectName("study")
        table.setAccessibleName("Attributes")
        table.setModel(self.model)
        table.setTabKeyNavigation(False)
        table.verticalHeader().hide()
        table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 10)
        table.horizontalHeader().setDefaultSectionSize(140)
        table.horizontalHeader().setHighlightSections(False)
        self.message = make_label(EXPLANATION, "dim", wrap=True)
        self.import_button = QPushButton("Import a table…")
        self.add_button = QPushButton("Add an attribute…")
        self.remove_button = QPushButton("Remove the attribute…")
        top = QHBoxLayout()
        top.setContentsMargins(14, 6, 14, 2)
        top.addWidget(self.message, stretch=1)
        for button in self.import_button, self.add_button, self.remove_button:
            top.addWidget(button)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(0, 0, 0, 0)
        layout.addLayout(top)
        layout.addWidget(table)
        self._waiting: tuple[DriveAttributes, Sequence[Drive]] | None = None
        self.model.edited.connect(self._set_value)
        table.cleared.connect(self._clear)
        table.itemDelegate().closeEditor.connect(self._catch_up, Qt.ConnectionType.QueuedConnection)
        table.selectionModel().currentChanged.connect(self._enable_removing)
        self.add_button.clicked.connect(self._ask_to_add)
        self.remove_button.clicked.connect(self._ask_to_remove)

    def set_drives(self, attributes: DriveAttributes, listed: Sequence[Drive]) -> None:
        """Refill the table or, while a cell is being typed in, do so when that ends."""
        self._waiting = attributes, listed
        if self.table.state() != QTableView.State.EditingState:
            self._catch_up()

    def _catch_up(self) -> None:
        if not self._waiting:
            return
        (attributes, listed), self._waiting = self._waiting, None
        current = self.table.currentIndex()
        row, column = max(current.row(), 0), max(current.column(), len(TITLES))
        with preserve_scroll(self.table):
            self.model.set_drives(attributes, listed)
            self.table.setCurrentIndex(self.model.index(row, column))
        longest = max((drive.name for drive in listed), key=len, default="")
        self.table.setColumnWidth(1, max(self.fontMetrics().horizontalAdvance(longest) + 30, 200))
        self.message.setText(" ".join(attributes.notices) or EXPLANATION)
        self._enable_removing()

    def _enable_removing(self) -> None:
        self.remove_button.setEnabled(self.table.currentIndex().column() >= len(TITLES))

    def _clear(self) -> None:
        if (current := self.table.currentIndex()).column() >= len(TITLES):
            self._set_value(current.row(), current.column(), "")

    def _set_value(self, row: int, column: int, value: str) -> None:
        """Give a value to a cell, and to the other selected cells of its column."""
        rows = {
            row,
            *(each.row() for each in self.table.selectedIndexes() if each.column() == column),
        }
        name, attributes = self.model.titles[column], self.model.attributes
        subjects = [s for at in rows for s in attributes.list_subjects(*self.model.rows[at])]
        edit = AttributeTable((name,), {subject: {name: value} for subject in subjects})
        self._try(lambda table: table.merged(edit))

    def _try(self, change: Change) -> None:
        try:
            self._change(change)
        except LidwatchError as error:
            self.message.setText(f"Nothing was changed. {error}")

    def _ask_to_add(self) -> None:
        def add(name: str) -> None:
            self._change(lambda table: table.with_attribute(name))
            self.table.setCurrentIndex(self.model.index(0, self.model.columnCount() - 1))
            self.table.setFocus()

        dialog = InputDialog(self, "Add an attribute", "What is it called?", "Add", add)
        dialog.add_field("Name", hint="shift")
        dialog.open()

    def _ask_to_remove(self) -> None:
        name = self.model.titles[self.table.currentIndex().column()]
        ask_to_confirm(
            self,
            "Remove the attribute?",
            f"Remove {name}, with its value for every driver and drive? This cannot be undone.",
            "Remove",
            lambda: self._try(lambda table: table.without_attribute(name)),
        )
