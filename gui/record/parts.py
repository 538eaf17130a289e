"""What the panels of the record have in common."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QDockWidget, QTabWidget, QVBoxLayout, QWidget

from ...core.errors import LidwatchError
from ...core.eyes.states import Span
from ..panels.table import ROOT, Index, Role, list_view
from ..session import Session
from ..text import short_time

Key = Qt.Key
MARGINS = 8, 6, 8, 6


class Panel(QWidget):
    """Follows the review only while it can be seen."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._review = session, session.review
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        session.settled.connect(self._follow)

    def refresh(self) -> None:
        raise NotImplementedError

    def reveal(self) -> None:
        """Bring it to the front of whichever tabs and docks hold it."""
        holder = self.parentWidget()
        while holder:
            if isinstance(holder, QTabWidget):
                for page in filter(None, map(holder.widget, range(holder.count()))):
                    if page.isAncestorOf(self):
                        holder.setCurrentWidget(page)
            elif isinstance(holder, QDockWidget):
                holder.show()
                holder.raise_()
            holder = holder.parentWidget()

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def _change(self, change: Callable[[], object], done: str) -> bool:
        try:
            change()
        except LidwatchError as error:
            self._session.failed.emit(f"The change was not made. {error}")
            return False
        self._session.succeeded.emit()
        self._session.changed.emit()
        self.refresh()
        self._session.told.emit(done)
        return True

    def _time_of(self, span: Span, decimals: int = 0) -> str:
        times = self._review.times
        start_s, end_s = float(times.starts[span[0]]), float(times.ends[span[1]])
        return f"{short_time(start_s, decimals)} to {short_time(end_s, decimals)}"


class OwnKeys(QObject):
    """Keeps some keys for a widget while it has the focus, ahead of the window's shortcuts.

    A key with None does what it does in any such widget. Esc gives the keyboard back.
    """

    def __init__(self, widget: QWidget, keys: Mapping[Key, Callable[[], object] | None]) -> None:
        super().__init__(widget)
        own = {Key.Key_Up: None, Key.Key_Down: None, Key.Key_Escape: widget.clearFocus, **keys}
        self._keys = {**own, Key.Key_Enter: own.get(Key.Key_Return)}
        widget.installEventFilter(self)

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if not isinstance(event, QKeyEvent) or event.key() not in self._keys:
            return False
        if event.modifiers() & ~Qt.KeyboardModifier.KeypadModifier:
            return False
        if event.type() == QEvent.Type.ShortcutOverride:
            event.accept()
            return True
        if event.type() == QEvent.Type.KeyPress and (run := self._keys[Key(event.key())]):
            run()
            return True
        return False


class Rows(QAbstractTableModel):
    """A table whose rows are put into words only as they come into view."""

    def __init__(
        self,
        parent: QWidget,
        name: str,
        widest: Mapping[str, str],
        cells: Callable[[int], Sequence[str]],
        go_to: Callable[[int], None],
    ) -> None:
        super().__init__(parent)
        self._titles, self._cells, self._go_to, self._count = list(widest), cells, go_to, 0
        self.view = list_view(name, self, widest.values())
        self.view.setSelectionMode(self.view.SelectionMode.SingleSelection)
        self.view.horizontalHeader().setDefaultAlignment(Qt.AlignmentFlag.AlignLeft)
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
        if count != self._count:
            scrolled = self.view.verticalScrollBar().value()
            self.beginResetModel()
            self._count = count
            self.endResetModel()
            self.view.verticalScrollBar().setValue(scrolled)
        self.view.viewport().update()

    def retitle(self, column: int, title: str) -> None:
        self._titles[column] = title
        self.headerDataChanged.emit(Qt.Orientation.Horizontal, column, column)

    def rowCount(self, parent: Index = ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._titles)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = 0) -> Any:
        titled = role == Role.DisplayRole and orientation == Qt.Orientation.Horizontal
        return self._titles[section] if titled else None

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
        if 0 <= row < self._count:
            self.view.selectRow(row)
            self._go_to(row)
