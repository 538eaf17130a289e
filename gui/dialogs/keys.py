"""The sheet of keys."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QHBoxLayout, QWidget

from ..actions.table import MENUS
from ..text import label

COLUMNS = [("Playback", "File"), ("Edit", "Timeline"), ("Analysis", "View")]


class KeySheet(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle("Keys")
        layout = QHBoxLayout(self)
        layout.setContentsMargins(22, 8, 22, 18)
        layout.setSpacing(36)
        for menus in COLUMNS:
            layout.addLayout(_grid(menus))


def _grid(menus: tuple[str, ...]) -> QGridLayout:
    grid = QGridLayout()
    grid.setHorizontalSpacing(16)
    grid.setVerticalSpacing(3)
    for menu in menus:
        heading = label(menu, "heading")
        heading.setContentsMargins(0, 10, 0, 2)
        grid.addWidget(heading, grid.rowCount(), 0)
        for action in filter(None, MENUS[menu]):
            row = grid.rowCount()
            grid.addWidget(label(action.keys_shown, "key"), row, 0)
            grid.addWidget(label(action.text.rstrip("…")), row, 1)
    grid.setRowStretch(grid.rowCount(), 1)
    return grid
