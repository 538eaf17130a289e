"""The help dialog that lists the commands that have keys."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QHBoxLayout, QScrollArea, QVBoxLayout, QWidget

from ..widgets import Command, Commands, make_label

COLUMN_WIDTH, MAX_COLUMNS = 420, 3
Section = tuple[str, list[Command]]
"""A menu's title and its commands."""


class KeySheet(QDialog):
    """Lists the keys menu by menu, with those of the open review's tags."""

    def __init__(self, commands: Commands, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keys")
        page = QWidget()
        row = QHBoxLayout(page)
        row.setContentsMargins(0, 0, 8, 0)
        row.setSpacing(28)
        count = min(max(parent.width() // COLUMN_WIDTH, 1), MAX_COLUMNS)
        for column in _split_into_columns(_list_sections(commands), count):
            row.addLayout(_make_grid(column))
        self.area = QScrollArea(widgetResizable=True)
        self.area.setFrameShape(QScrollArea.Shape.NoFrame)
        self.area.setWidget(page)
        rest = f"Everything else is in the menus. {commands.key_of('search')} searches them."
        layout = QVBoxLayout(self)
        layout.setContentsMargins(16, 12, 12, 10)
        layout.addWidget(make_label(rest, "dim"))
        layout.addWidget(self.area)
        needed = page.sizeHint().grownBy(layout.contentsMargins() * 3)
        self.resize(needed.boundedTo(parent.size() * 0.98))


def _list_sections(commands: Commands) -> list[Section]:
    sections: dict[str, list[Command]] = {}
    for id in commands:
        if (command := commands.get_command(id)).keys:
            sections.setdefault(commands.get_path(id).partition(" > ")[0], []).append(command)
    return list(sections.items())


def _split_into_columns(sections: list[Section], count: int) -> list[list[Section]]:
    """Put each menu, whole and the longest first, in the column that is shortest so far."""
    columns: list[list[Section]] = [[] for _ in range(count)]
    for section in sorted(sections, key=lambda section: -len(section[1])):
        min(columns, key=_count_lines).append(section)
    return columns


def _count_lines(sections: list[Section]) -> int:
    return sum(len(commands) + 2 for _, commands in sections)


def _make_grid(sections: list[Section]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(12)
    grid.setVerticalSpacing(2)
    grid.setColumnStretch(1, 1)
    for menu, commands in sections:
        heading = make_label(menu, "heading")
        heading.setContentsMargins(0, 8, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0, 1, 2)
        for command in commands:
            row = grid.rowCount()
            grid.addWidget(make_label(command.key_label.replace("  or  ", "  "), "key"), row, 0)
            grid.addWidget(make_label(command.plain_text), row, 1)
    grid.setRowStretch(grid.rowCount(), 1)
    return grid
