"""The sheet of keys."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import (
    QApplication,
    QDialog,
    QGridLayout,
    QHBoxLayout,
    QLineEdit,
    QScrollArea,
    QVBoxLayout,
    QWidget,
)

from ..actions.action import Action
from ..actions.table import MENUS
from ..widgets.text import make_label

COLUMNS = 3
LARGEST = QSize(1500, 1000)
NOTHING = "No action has those words. Try fewer, or a key such as Ctrl+E."
Section = tuple[str, list[Action]]


class KeySheet(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keys")
        self.search = QLineEdit(placeholderText="Type to find an action or a key")
        self.search.textChanged.connect(self._show)
        self.area = QScrollArea(widgetResizable=True)
        self.area.setFrameShape(QScrollArea.Shape.NoFrame)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 12, 10)
        layout.addWidget(self.search)
        layout.addWidget(self.area)
        self._show("")
        self.resize((parent.size() * 0.96).boundedTo(LARGEST))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QApplication.sendEvent(self.area.verticalScrollBar(), event)
        else:
            super().keyPressEvent(event)

    def _show(self, query: str) -> None:
        sections = _matching(query)
        page = QWidget()
        row = QHBoxLayout(page)
        row.setContentsMargins(0, 0, 8, 0)
        row.setSpacing(24)
        if sections:
            for column in _in_columns(sections):
                row.addLayout(_grid(column), stretch=1)
        else:
            row.addWidget(make_label(NOTHING, "dim"), alignment=Qt.AlignmentFlag.AlignCenter)
        self.area.setWidget(page)


def _matching(query: str) -> list[Section]:
    """One letter asks what that key does; longer words may be anywhere in a line."""
    words = query.casefold().split()

    def matches(menu: str, action: Action) -> bool:
        keys = action.keys_shown.casefold()
        if len(query) == 1 and words:
            return any(words[0] == key or key.endswith(f"+{words[0]}") for key in keys.split())
        return all(word in f"{menu} {action.text} {keys}".casefold() for word in words)

    sections = [
        (menu, [action for action in entries if action and matches(menu, action)])
        for menu, entries in MENUS.items()
    ]
    return [(menu, actions) for menu, actions in sections if actions]


def _in_columns(sections: list[Section]) -> list[list[Section]]:
    """Each menu stays whole, and goes to the column that is shortest so far."""
    columns: list[list[Section]] = [[] for _ in range(COLUMNS)]
    for section in sections:
        min(columns, key=lambda it: sum(len(actions) + 2 for _, actions in it)).append(section)
    return columns


def _grid(sections: list[Section]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(1)
    grid.setColumnStretch(1, 1)
    for menu, actions in sections:
        heading = make_label(menu, "heading")
        heading.setContentsMargins(0, 8, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for action in actions:
            row = grid.rowCount()
            grid.addWidget(make_label(action.keys_shown, "key"), row, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(make_label(action.text.rstrip("…"), wrap=True), row, 1)
    grid.setRowStretch(grid.rowCount(), 1)
    return grid
