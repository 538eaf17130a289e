"""Importing."""

from typing import TYPE_CHECKING

from .action import Action, Menu, editable

if TYPE_CHECKING:
    from ..app.window import MainWindow


def _import(window: "MainWindow") -> None:
    from ..dialogs.importing import choose_import  # Kept out of the window's start.

    choose_import(window)


# fmt: off
MENU: Menu = [
    Action("import_labels", "Import ratings or labels…", "Ctrl+I", _import, editable),
]
