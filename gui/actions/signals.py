"""Signals that another tool measured."""

from ..dialogs.signal_table import choose_table
from .action import Action, Menu, always

MENU: Menu = [
    Action("open_signals", "Open signals with a mapping…", "Ctrl+Alt+M", choose_table, always),
]
