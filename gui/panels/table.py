"""The look that the lists beside the video share."""

from collections.abc import Iterable

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QTableView

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
CELL_PADDING = 14


class _ListView(QTableView):
    def keyboardSearch(self, search: str) -> None:
        """Letters are commands. One that is switched off must not move the selection instead."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().height() != event.oldSize().height():
            self.scrollTo(self.currentIndex())


def list_view(name: str, model: QAbstractTableModel, widest: Iterable[str]) -> QTableView:
    """`widest` is the text that each column must have room for."""
    table = _ListView(showGrid=False, wordWrap=False)
    table.setTabKeyNavigation(False)
    table.setAccessibleName(name)
    table.setModel(model)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.verticalHeader().hide()
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 7)
    table.horizontalHeader().setSectionsClickable(False)
    for section, text in enumerate(widest):
        table.setColumnWidth(section, table.fontMetrics().horizontalAdvance(text) + CELL_PADDING)
    table.horizontalHeader().setStretchLastSection(True)
    return table
