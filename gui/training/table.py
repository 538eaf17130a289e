"""The list of drives, in which typing on any row gives it a driver id."""

from PySide6.QtCore import QAbstractItemModel, Qt
from PySide6.QtGui import QKeyEvent, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QAbstractItemDelegate,
    QLineEdit,
    QStyledItemDelegate,
    QTableView,
    QWidget,
)

from ..panels.table import CELL_PADDING, Index
from ..theme import DIM
from .drives import DRIVER, WIDEST, Drives

Key = Qt.Key
Hint = QAbstractItemDelegate.EndEditHint
EMPTY = "Drop reviews here, or folders that hold them"


class DriveTable(QTableView):
    def __init__(self, drives: Drives) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self._drives = drives
        self.setAccessibleName("Drives")
        self.setModel(drives)
        self.setItemDelegate(_IdDelegate(self))
        self.setTabKeyNavigation(False)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.setEditTriggers(QTableView.EditTrigger.AnyKeyPressed)
        self.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.verticalHeader().hide()
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        header = self.horizontalHeader()
        header.setSectionsClickable(False)
        header.setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
        header.setStretchLastSection(True)
        for column, text in enumerate(WIDEST.values()):
            self.setColumnWidth(column, self.fontMetrics().horizontalAdvance(text) + CELL_PADDING)
        self.clicked.connect(self._edit_if_empty)
        self.doubleClicked.connect(lambda _: self.edit_id())
        drives.changed.connect(self.viewport().update)

    @property
    def chosen(self) -> list[int]:
        return sorted(index.row() for index in self.selectionModel().selectedRows())

    def remove_chosen(self) -> None:
        if rows := self.chosen:
            self._drives.remove(rows)
            self.selectRow(min(rows[0], len(self._drives.listed) - 1))

    def edit_id(self) -> None:
        index = self._at_id()
        editable = index.isValid() and index.flags() & Qt.ItemFlag.ItemIsEditable
        if editable and self.state() != QTableView.State.EditingState:
            self.edit(index)

    def store_id(self, row: int, driver: str) -> None:
        """For all the chosen rows, if it was typed in one of them."""
        self._drives.name(self.chosen if row in self.chosen else [row], driver)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if self.state() == QTableView.State.EditingState:
            event.accept()  # The editor's Enter, which must not start the study.
        elif event.key() in (Key.Key_Delete, Key.Key_Backspace):
            self.remove_chosen()
        elif event.key() in (Key.Key_Return, Key.Key_Enter, Key.Key_F2):
            self.edit_id()
        else:
            self._at_id()
            super().keyPressEvent(event)

    def keyboardSearch(self, search: str) -> None:
        """A letter on a row that takes no id must not move the selection instead."""

    def closeEditor(self, editor: QWidget, hint: Hint) -> None:
        """Enter or Tab goes on to the next drive that lacks an id."""
        super().closeEditor(editor, Hint.NoHint)
        if hint in (Hint.SubmitModelCache, Hint.EditNextItem):
            later = range(self.currentIndex().row() + 1, len(self._drives.listed))
            if (row := next(filter(self._drives.wants_id, later), None)) is not None:
                self.setCurrentIndex(self._drives.index(row, DRIVER))

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._drives.listed:
            with QPainter(self.viewport()) as painter:
                painter.setPen(DIM)
                painter.drawText(self.viewport().rect(), Qt.AlignmentFlag.AlignCenter, EMPTY)

    def _at_id(self) -> Index:
        index, choice = self.currentIndex().siblingAtColumn(DRIVER), self.selectionModel()
        choice.setCurrentIndex(index, choice.SelectionFlag.NoUpdate)
        return index

    def _edit_if_empty(self, index: Index) -> None:
        if index.column() == DRIVER and self._drives.wants_id(index.row()):
            self.edit_id()


class _IdDelegate(QStyledItemDelegate):
    def __init__(self, table: DriveTable) -> None:
        super().__init__(table)
        self._table = table

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, QLineEdit) and editor.isModified():
            editor.setModified(False)
            self._table.store_id(index.row(), editor.text())
