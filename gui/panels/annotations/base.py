"""Keys that a field or a list keeps for itself.

The list in a panel of the record.

What the panels of the record have in common.
"""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ....core.eyes.states import Interval
from ...session.session import Session
from ...widgets.docks import reveal
from ...widgets.tables import Index, Role, TableModel, make_table_view, preserve_scroll
from ...widgets.text import short_time

Key = Qt.Key


class KeyOverrides(QObject):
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


class TextTableModel(TableModel):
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
        self.view = make_table_view(name, self, widest.values())
        self.view.clicked.connect(self.go_to_current)

    @property
    def current_row(self) -> int | None:
        index = self.view.currentIndex()
        return index.row() if index.isValid() else None

    def go_to_current(self) -> None:
        if self.current_row is not None:
            self._go_to(self.current_row)

    def keys(self) -> dict[Key, Callable[[], object]]:
        return {
            Key.Key_Up: lambda: self._step(-1),
            Key.Key_Down: lambda: self._step(1),
            Key.Key_Return: self.go_to_current,
        }

    def show_rows(self, count: int) -> None:
        if count != self.rowCount():
            with preserve_scroll(self.view):
                self.reset_rows(count)
        self.view.viewport().update()

    def set_title(self, column: int, title: str) -> None:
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
        row = 0 if self.current_row is None else self.current_row + direction
        if 0 <= row < self.rowCount():
            self.view.selectRow(row)
            self._go_to(row)


MARGINS = 8, 6, 8, 6


class AnnotationPanel(QWidget):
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
        reveal(self)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def _change(self, change: Callable[[], object], done: str) -> bool:
        if not self._session.try_change(change, "The change was not made."):
            return False
        self._session.announce_change(done)
        self.refresh()
        return True

    def _format_interval(self, span: Interval, decimals: int = 0) -> str:
        times = self._review.times
        start_s, end_s = float(times.starts[span[0]]), float(times.ends[span[1]])
        return f"{short_time(start_s, decimals)} to {short_time(end_s, decimals)}"
