"""Menus and toolbars, filled from the table of actions."""

from collections.abc import Mapping, Sequence

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMainWindow, QMenuBar, QToolBar, QToolButton

from ..actions.table import ACTIONS, MENUS, STUDY_TOOLBAR, TOOLBAR

Commands = Mapping[str, QAction]
"""A window's Qt actions, by their names in the table."""


class Toolbars:
    """One for a review and one for a study's page. The start page has none."""

    def __init__(self, window: QMainWindow, commands: Commands) -> None:
        self._commands = commands
        self._review, self._study = window.addToolBar("Tools"), window.addToolBar("Study")
        for bar, names in (self._review, TOOLBAR), (self._study, STUDY_TOOLBAR):
            bar.setObjectName("main")
            fill_toolbar(bar, names, commands)
            bar.hide()

    def show_for(self, *, on_review: bool, on_study: bool, has_study: bool) -> None:
        self._study.setVisible(on_study)
        self._review.setVisible(on_review)
        if has_study:
            _add_button(self._review, "show_study", self._commands, before=self._commands["open"])
        else:
            self._review.removeAction(self._commands["show_study"])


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
            _add_button(bar, name, commands)


def _add_button(
    bar: QToolBar, name: str, commands: Commands, before: QAction | None = None
) -> None:
    bar.insertAction(before, commands[name])  # pyright: ignore[reportArgumentType]
    button = bar.widgetForAction(commands[name])
    if ACTIONS[name].caption and isinstance(button, QToolButton):
        button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
