"""The list in a panel of the record."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from ..panels.table import Index, Role, TableModel, keeping_scroll, list_view
from .own_keys import Key


class Rows(TableModel):
    """A table whose rows are put into words only as they come into view."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        widest: Mapping[str, str],
        cells: Callable[[int], Sequence[str]],
        go_to: Callable[[int], None],
    ) -> None:
        super().__init__(widest, parent)
        self._cells, self._go_to = cells, go_to
        self.view = list_view(name, self, widest.values())
        self.view.clicked.connect(self.go_to_chosen)

    @property
    def chosen(self) -> int | None:
        index = self.view.currentIndex()
        return index.row() if index.isValid() else None

    def go_to_chosen(self) -> None:
        if self.chosen is not None:
            self._go_to(self.chosen)

    def keys(self) -> dict[Key, Callable[[], object]]:
        return {
            Key.Key_Up: lambda: self._step(-1),
            Key.Key_Down: lambda: self._step(1),
            Key.Key_Return: self.go_to_chosen,
        }

    def show_rows(self, count: int) -> None:
        if count != self.rowCount():
            with keeping_scroll(self.view):
                self.reset_rows(count)
        self.view.viewport().update()

    def retitle(self, column: int, title: str) -> None:
        self.titles[column] = title
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, column, column)

    def data(self, index: Index, role: int = 0) -> Any:
        if role == Role.DisplayRole:
            return " ".join(self._cells(index.row())[index.column()].splitlines())
        if role == Role.ToolTipRole:
            # Qt reads a tooltip as markup, so what was typed is escaped.
            text = html.escape("\n".join(filter(None, self._cells(index.row()))))
            return f'<p style="white-space: pre-wrap">{text}</p>'
        return None

    def _step(self, direction: int) -> None:
        row = 0 if self.chosen is None else self.chosen + direction
        if 0 <= row < self.rowCount():
            self.view.selectRow(row)
            self._go_to(row)
