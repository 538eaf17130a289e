"""The help dialog that lists every command with its keys, and can be searched."""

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

from ..widgets import Command, make_label
from .command_table import MENUS

COLUMN_COUNT = 3
MAX_SIZE = QSize(1500, 1000)
NO_MATCH = "No command matches. Try fewer words, or a key such as Ctrl+E."
Section = tuple[str, list[Command]]
"""A menu's title and its commands."""


class KeySheet(QDialog):
    """Lists the commands menu by menu, filtered by what is typed."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keys")
        self.search = QLineEdit(placeholderText="Type to find a command or a key")
        self.search.textChanged.connect(self._show_matches)
        self.area = QScrollArea(widgetResizable=True)
        self.area.setFrameShape(QScrollArea.Shape.NoFrame)
        self.area.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 12, 10)
        layout.addWidget(self.search)
        layout.addWidget(self.area)
        self._show_matches("")
        self.resize((parent.size() * 0.96).boundedTo(MAX_SIZE))

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_PageUp, Qt.Key.Key_PageDown):
            QApplication.sendEvent(self.area.verticalScrollBar(), event)
        else:
            super().keyPressEvent(event)

    def _show_matches(self, query: str) -> None:
        sections = _find_commands(query)
        page = QWidget()
        row = QHBoxLayout(page)
        row.setContentsMargins(0, 0, 8, 0)
        row.setSpacing(24)
        if sections:
            for column in _split_into_columns(sections):
                row.addLayout(_make_grid(column), stretch=1)
        else:
            row.addWidget(make_label(NO_MATCH, "dim"), alignment=Qt.AlignmentFlag.AlignCenter)
        self.area.setWidget(page)


def _find_commands(query: str) -> list[Section]:
    """Return the commands with a one-character query as a key, or else with all of its words."""
    words = query.casefold().split()

    def matches(menu: str, command: Command) -> bool:
        keys = command.key_label.casefold()
        if len(query) == 1 and words:
            return any(words[0] == key or key.endswith(f"+{words[0]}") for key in keys.split())
        return all(word in f"{menu} {command.text} {keys}".casefold() for word in words)

    sections = [
        (menu, [command for command in entries if command and matches(menu, command)])
        for menu, entries in MENUS.items()
    ]
    return [(menu, commands) for menu, commands in sections if commands]


def _split_into_columns(sections: list[Section]) -> list[list[Section]]:
    """Put each menu, whole, in the column that is shortest so far."""
    columns: list[list[Section]] = [[] for _ in range(COLUMN_COUNT)]
    for section in sections:
        min(columns, key=_count_lines).append(section)
    return columns


def _count_lines(sections: list[Section]) -> int:
    return sum(len(commands) + 2 for _, commands in sections)


def _make_grid(sections: list[Section]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(1)
    grid.setColumnStretch(1, 1)
    for menu, commands in sections:
        heading = make_label(menu, "heading")
        heading.setContentsMargins(0, 8, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for command in commands:
            row = grid.rowCount()
            grid.addWidget(make_label(command.key_label, "key"), row, 0, Qt.AlignmentFlag.AlignTop)
            grid.addWidget(make_label(command.plain_text, wrap=True), row, 1)
    grid.setRowStretch(grid.rowCount(), 1)
    return grid
