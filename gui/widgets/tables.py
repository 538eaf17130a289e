"""The base model, look and selection helpers that the window's tables share."""

from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelection,
    QItemSelectionModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    Qt,
)
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QHeaderView, QLabel, QTableView, QVBoxLayout

from ...core.signals import Intervals, Mask
from .text import make_label

Index = QModelIndex | QPersistentModelIndex
Role = Qt.ItemDataRole
ROOT = QModelIndex()
CELL_PADDING = 14


@cache
def get_alignment(numeric: bool) -> int:
    """Return a cell's alignment flags: right for numbers, left for text."""
    side = Qt.AlignmentFlag.AlignRight if numeric else Qt.AlignmentFlag.AlignLeft
    return (side | Qt.AlignmentFlag.AlignVCenter).value


class TableModel(QAbstractTableModel):
    """Rows under titled columns. A subclass implements `data` and calls `reset_rows`."""

    def __init__(
        self, titles: Iterable[str], parent: QObject, numeric: Container[int] = ()
    ) -> None:
        """`numeric` holds the indices of the right-aligned columns."""
        super().__init__(parent)
        self.titles, self._numeric, self._count = list(titles), numeric, 0

    def reset_rows(self, count: int) -> None:
        """Tell the views that there are now `count` rows, all of them new."""
        self.beginResetModel()
        self._count = count
        self.endResetModel()

    def title(self, column: int) -> str:
        return self.titles[column]

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        if orientation != Qt.Orientation.Horizontal:
            return None
        if role == Role.DisplayRole:
            return self.title(section)
        return get_alignment(section in self._numeric) if role == Role.TextAlignmentRole else None


class ListView(QTableView):
    """A table whose rows are the items of a list."""

    def keyboardSearch(self, search: str) -> None:
        """Ignore typing: letters are commands, and must not move the selection."""

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().height() != event.oldSize().height():
            self.scrollTo(self.currentIndex())


def make_table_view(
    name: str,
    model: QAbstractTableModel,
    widest: Iterable[str],
    *,
    multi_select: bool = False,
    view_class: type[ListView] = ListView,
) -> QTableView:
    """Return a table that selects whole rows, each column wide enough for `widest`."""
    table = view_class(showGrid=False, wordWrap=False)
    table.setTabKeyNavigation(False)
    table.setAccessibleName(name)
    table.setModel(model)
    table.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
    if not multi_select:
        table.setSelectionMode(QTableView.SelectionMode.SingleSelection)
    table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
    table.verticalHeader().hide()
    table.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
    table.verticalHeader().setDefaultSectionSize(table.fontMetrics().height() + 7)
    table.horizontalHeader().setSectionsClickable(False)
    for section, text in enumerate(widest):
        table.setColumnWidth(section, table.fontMetrics().horizontalAdvance(text) + CELL_PADDING)
    table.horizontalHeader().setStretchLastSection(True)
    return table


def sort_on_click(table: QTableView, sort_by: Callable[[int], object]) -> None:
    """Call `sort_by` with the column whose heading is clicked, instead of selecting it."""
    header = table.horizontalHeader()
    header.setSectionsClickable(True)
    header.setHighlightSections(False)
    header.sectionPressed.disconnect()
    header.sectionEntered.disconnect()
    header.sectionClicked.connect(sort_by)


def add_placeholder(table: QTableView) -> QLabel:
    """Add a label over the table, for saying why it is empty."""
    placeholder = make_label(role="dim", wrap=True)
    placeholder.setAlignment(Qt.AlignmentFlag.AlignCenter)
    QVBoxLayout(table.viewport()).addWidget(placeholder)
    return placeholder


@contextmanager
def preserve_scroll(table: QTableView) -> Iterator[None]:
    """Restore the table's scroll position at the end of the block."""
    scrolled = table.verticalScrollBar().value()
    yield
    table.verticalScrollBar().setValue(scrolled)


def get_selected_rows(table: QTableView) -> Mask:
    """Return a mask of the selected rows. Qt's own list is slow for thousands of rows."""
    selection = table.selectionModel().selection()
    selected = np.zeros(table.model().rowCount(), bool)
    for part in map(selection.at, range(selection.count())):
        selected[part.top() : part.bottom() + 1] = True
    return selected


def select_rows(table: QTableView, selected: Mask, current: int | None) -> None:
    """Select the rows of a mask, and move the cursor to row `current` if it is given."""
    model, selection, flags = table.model(), QItemSelection(), QItemSelectionModel.SelectionFlag
    for top, bottom in Intervals.from_mask(selected):
        selection.select(model.index(top, 0), model.index(bottom, model.columnCount() - 1))
    table.selectionModel().select(selection, flags.ClearAndSelect)
    if current is not None:
        table.selectionModel().setCurrentIndex(model.index(current, 0), flags.NoUpdate)
