"""Importing."""

from ..importing.importer import choose_import
from .action import Action, Menu, editable

# fmt: off
MENU: Menu = [
    Action("import_labels", "Import ratings or labels…", "Ctrl+I", choose_import, editable),
]
