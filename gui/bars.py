"""Menus and toolbars, filled from the table of actions."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenuBar, QToolBar, QToolButton

from .actions.table import ACTIONS, MENUS

Commands = Mapping[str, QAction]
"""A window's Qt actions, by their names in the table."""


def fill_menus(bar: QMenuBar, commands: Commands) -> None:
    for title, entries in MENUS.items():
        menu = bar.addMenu(title)
        for entry in entries:
            if entry:
                menu.addAction(commands[entry.name])
            else:
                menu.addSeparator()


def fill_toolbar(bar: QToolBar, names: Sequence[str | None], commands: Commands) -> None:
    bar.setMovable(False)
    bar.setIconSize(QSize(18, 18))
    for name in names:
        if name is None:
            bar.addSeparator()
        else:
            add_button(bar, name, commands)


def add_button(bar: QToolBar, name: str, commands: Commands, before: QAction | None = None) -> None:
    bar.insertAction(before, commands[name])  # pyright: ignore[reportArgumentType]
    button = bar.widgetForAction(commands[name])
    if ACTIONS[name].caption and isinstance(button, QToolButton):
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
