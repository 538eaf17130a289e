"""The base class, table model and key handling that the annotation panels share."""

import html
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QKeyEvent, QShowEvent
from PySide6.QtWidgets import QVBoxLayout, QWidget

from ....core.signals import Interval
from ...session import Session
from ...widgets import (
    Index,
    Role,
    TableModel,
    make_table_view,
    preserve_scroll,
    reveal,
)

Key = Qt.Key


class KeyOverrides(QObject):
    """Keeps some keys for a widget while it has the focus, ahead of the window's shortcuts.

    A key mapped to None has its usual effect in the widget. Esc gives up the focus.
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
    """A table model, with its `view`, that formats rows only as they come into view."""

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
        """Return the handlers of Up, Down and Return, for `KeyOverrides`."""
        return {
            Key.Key_Up: lambda: self._step(-1),
            Key.Key_Down: lambda: self._step(1),
            Key.Key_Return: self.go_to_current,
        }

    def show_rows(self, count: int) -> None:
        """Set the number of rows, and repaint them."""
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
    """A panel that refreshes after each change to the review, but only while visible."""

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._review = session, session.review
        self._column = QVBoxLayout(self)
        self._column.setContentsMargins(0, 0, 0, 0)
        self._column.setSpacing(0)
        session.settled.connect(self._follow)
        session.time_display_changed.connect(self._follow)

    def refresh(self) -> None:
        """Show the review's current state."""
        raise NotImplementedError

    def reveal(self) -> None:
        """Bring this panel to the front."""
        reveal(self)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()

    def _follow(self) -> None:
        if self.isVisible():
            self.refresh()

    def _change(self, change: Callable[[], object], done: str) -> bool:
        """Make a change, announce `done`, and return whether it succeeded."""
        if not self._session.try_change(change, "The change was not made."):
            return False
        self._session.announce_change(done)
        self.refresh()
        return True

    def _format_interval(self, interval: Interval) -> str:
        times = self._session.times
        return self._session.format_time_range(
            times.starts.item(interval[0]), times.ends.item(interval[1])
        )
